package page

import (
	"context"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// These are the cases of TestPage that are about changes and undo.

const fileNames = ".file summary code"

func undoesACommandAndTheUndo(browser context.Context, t *testing.T) {
	start := files{"src/a.go": "a\n", "src/b.go": "b\n", "notes": "old\n"}
	p := newFixture(t).newProject(start)
	p.play("ls", nil)
	p.play("./clean.sh", files{"src": gone, "notes": "new\n", "added": "x\n"})
	after := files{"notes": "new\n", "added": "x\n"}
	b := openTab(browser, t, p.fixture)
	b.click(".run summary")
	b.waitTexts(".step-changes .toned", "2 deleted|1 changed|1 added")
	b.doubleClick(".step-changes")
	b.waitTexts(fileNames, "src/a.go|src/b.go|notes|added")

	b.doubleClick("#changes .undo")
	b.waitTexts("#question h3", "Brings back 2 files|Reverts 1 file|Removes 1 file")
	p.wantFiles(after)
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Undone")
	p.wantFiles(start)
	b.waitText("#changes .notes", "All of this is back as it was before. You used Undo on this")
	b.waitTexts(".undo-file", "Back|Back|Back|Gone")
	b.waitText(".timeline li:last-child", "Undo of ./clean.sh")
	b.waitText(".timeline", "Undone by you")

	b.click("#question .redo")
	b.click("#question .confirm")
	b.waitText("#question", "Removed 2 files")
	p.wantFiles(after)
	b.waitTexts("#changes .notes", "")
	b.waitText(".timeline li:last-child", "Redo of ./clean.sh")

	b.click("#question .cancel")
	b.click(".file:nth-child(2) .undo-file")
	b.click("#question .confirm")
	b.waitText("#question", "Brought back 1 file")
	p.wantFiles(files{"notes": "new\n", "added": "x\n", "src/b.go": "b\n"})
	b.click("#question .cancel")
	b.waitTexts(".undo-file", "Undo|Back|Undo|Undo")
	b.waitText("#changes .notes", "1 of 4 changes is taken back.")
}

func showsConflictsBeforeAnUndo(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"a": "1", "b": "1"})
	p.play("first", files{"a": "2"})
	p.play("second", files{"b": "2"})
	p.write(files{"b": "the person's work"})
	b := openTab(browser, t, p.fixture)
	b.click(".run summary")
	b.click(".run-changes")
	b.waitTexts(fileNames, "a|b")
	b.click("#changes .undo")
	b.waitTexts("#question .conflicts code", "b")
	b.resize(390, 800)
	b.wantFit()
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Partly undone")
	p.wantFiles(files{"a": "1", "b": "the person's work"})

	b.click("#question .cancel")
	b.click("#changes .undo")
	b.click("#question .confirm[aria-disabled=true]")
	b.click("#question .choice")
	p.wantFiles(files{"a": "1", "b": "the person's work"})
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Undone")
	p.wantFiles(files{"a": "1", "b": "1"})
}

func drawsDiffsAsText(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{".env": "A=old-secret\n", "page.html": "<p>\n"})
	id := p.play(markup, files{".env": "A=new-secret\n", "page.html": markup + "\n", "z &amp; long": strings.Repeat("x\n", 400)})
	b := openTabAt(browser, t, p.address+"#checkpoint="+id)
	b.waitText("#changes-title", markup)
	b.waitText(".file:nth-child(2) ins", markup)
	b.waitText(".file:nth-child(3)", "z &amp; long")
	b.waitCount(".file:nth-child(3) ins", 300)
	b.click(".file .more")
	b.waitCount(".file:nth-child(3) ins", 400)
	b.waitText(".file .withheld", "may hold secrets")
	b.want(`/-secret/.test(document.body.textContent) + " " + document.querySelectorAll("dialog img, i").length`, "false 0")
	b.click(".reveal")
	b.waitText(".file ins", "A=new-secret")
	b.press(kb.Escape)
	b.waitFor(`!document.body.textContent.includes("-secret")`)
}

func listsThousandsOfFiles(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(manyFiles(2100))
	b := openTabAt(browser, t, p.address+"#checkpoint="+p.play("rm -rf data", files{"data": gone}))
	b.waitText("#changes footer", "2,100 deleted")
	b.waitCount(".file", 100)
	b.click("#changes .body > .more")
	b.waitCount(".file", 200)
	b.click("#changes input")
	b.press(`FILE-2099 data\20 `)
	b.waitTexts(fileNames, "data/20/file-2099.txt")
	b.click("#changes .undo")
	b.waitText("#question", "Brings back 2,100 files")
	b.waitText("#question .paths", "and 100 more")
}

func opensAtAChange(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"a": "1", "b": "1"})
	p.play("first", files{"a": "2"})
	p.play("second", files{"b": "2"})
	p.play("ls", nil)
	b := openTabAt(browser, t, p.address+"#undo="+url.QueryEscape(p.dir))
	b.waitTexts("#changes-title", "second")
	b.waitTexts(fileNames, "b")
	b.click(".scopes :last-child")
	b.waitTexts(fileNames, "a|b")
	b.want("location.hash", "#overview")
	b.press(kb.Escape)
	b.waitFor("!history.state") // Closing takes a step back, which would take the next fragment with it.
	b.eval(`location.hash = "undo=%2Felsewhere"`)
	b.waitText("#changes .failure", "No checkpoint of this workspace")
	p.wantFiles(files{"a": "2", "b": "2"})
}
