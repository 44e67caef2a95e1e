package page

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
)

// These are the cases of TestPage that take a run back, or find a file in one.

// step reports a step of the run "r" around its work. Like an edit that raises no prompt, it leaves no record.
func (p project) step(step checkpoint.Step, work func()) string {
	p.tb.Helper()
	store, ctx := p.options.Checkpoints, p.tb.Context()
	run := checkpoint.Run{ID: "r", Conversation: "r", Agent: agent.Claude, Asked: "Tidy the shop", Workspace: p.dir, Wait: time.Minute}
	step.Key = step.Text
	id := store.StepBegins(ctx, run, step).ID
	work()
	store.StepEnds(run, step, true)
	_, err := store.Changes(ctx, checkpoint.Selection{ID: id}) // This waits for the state after it.
	p.must(err)
	return id
}

func (p project) edit(name, content string) {
	p.tb.Helper()
	path := filepath.Join(p.dir, name)
	p.step(checkpoint.Step{Kind: checkpoint.KindEdit, Text: path, Edits: []string{path}}, func() { p.write(files{name: content}) })
}

// git runs git in the project, with none of the person's settings.
func (p project) git(arguments ...string) string {
	p.tb.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		p.tb.Skip("no git on PATH")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, arguments...)...)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.tb.Fatalf("git %q: %v: %s", arguments, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p project) commitAll() {
	p.tb.Helper()
	p.git("init", "--initial-branch=main")
	p.git("add", ".")
	p.git("commit", "--message=Start")
}

func showsEditsAndTakesTheRunBack(browser context.Context, t *testing.T) {
	cart := filepath.FromSlash("src/cart.ts")
	start := files{"src/cart.ts": "mine\n", "notes": "mine\n"}
	p := newFixture(t).newProject(start)
	p.edit("src/cart.ts", "rewritten\n")
	p.play("./clean.sh", files{"notes": gone})
	p.edit("new.ts", "new\n")
	b := openTab(browser, t, p.fixture)
	b.waitTexts(".run .name bdi:first-child", "Tidy the shop")
	b.click(".run summary")
	b.waitTexts(".timeline .line", "Edit: "+cart+"|./clean.sh|Edit: new.ts")
	b.click(".timeline li:first-child .step-changes")
	b.waitTexts("#changes-title", "The edit of "+cart)
	b.waitText(".file ins", "rewritten")
	b.press(kb.Escape)
	b.waitFor(noDialog)

	b.click(".run-undo")
	b.waitTexts("#question h2", "Undo the run “Tidy the shop”?")
	b.want(texts("#question :is(h3, code)"), "Brings back 1 file|notes|Reverts 1 file|src/cart.ts|Removes 1 file|new.ts")
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Undone")
	p.wantFiles(start)
	b.waitTexts(".timeline li:last-child .line", "Undo of the run “Tidy the shop”")
	b.click("#question .cancel")
	b.waitFor("document.activeElement === " + query(".run-undo"))
}

func listsARunOfEditsAlone(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"a": "mine\n"})
	p.edit("a", "the agent's\n")
	b := openTab(browser, t, p.fixture)
	b.waitText(runIn("unfinished"), "Tidy the shop")
	b.click(".run summary")
	b.click(".run-undo")
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Undone")
	p.wantFiles(files{"a": "mine\n"})
}

func namesWhatAnUndoDoesInGit(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"a": "1\n", "diary": "1\n"})
	p.commitAll()
	p.git("branch", "old-idea")
	p.write(files{"a": "stashed\n"})
	p.git("stash", "push", "--message=half done")
	before := p.git("for-each-ref")
	p.edit("a", "2\n")
	id := p.step(checkpoint.Step{Kind: checkpoint.KindCommand, Text: "./release.sh", Beyond: []string{"pushes to a remote"}}, func() {
		p.git("commit", "--all", "--message=Break the cart")
		p.git("branch", "--delete", "old-idea")
		p.git("stash", "drop")
	})
	p.write(files{"diary": "the person's\n"})
	b := openTabAt(browser, t, p.address+"#checkpoint="+id)
	b.click(".scopes :last-child")
	b.waitTexts("#changes .undo", "Back to before this run")
	b.click("#changes .undo")
	for _, named := range []string{"Reverts 1 file", "Break the cart", "old-idea", "half done", "pushes to a remote", "stays, in diary"} {
		b.waitText("#question", named)
	}
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Undone")
	if after := p.git("for-each-ref"); after != before {
		t.Errorf("the refs are\n%s\nwant\n%s", after, before)
	}
}

func asksAgainAfterLaterEdits(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"a": "1", "b": "1"})
	id := p.play("make", files{"a": "2", "b": "2"})
	p.write(files{"a": "seen in the preview"})
	b := openTabAt(browser, t, p.address+"#checkpoint="+id)
	b.click("#changes .undo[aria-disabled=false]")
	b.waitTexts("#question .conflicts code", "a")
	p.write(files{"b": "written after the preview"})
	b.click("#question .choice")
	b.waitText("#question .conflicts", "1 conflict, taken back too")
	b.click("#question .confirm")
	b.waitText("#question", "The files have changed since the preview")
	b.want(texts("#question .conflicts code")+" + "+query(".force")+".checked", "a|bfalse")
	p.wantFiles(files{"a": "seen in the preview", "b": "written after the preview"})

	b.click("#question .choice")
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Undone")
	p.wantFiles(files{"a": "1", "b": "1"})
}

func keepsThePlaceAfterAnUndo(browser context.Context, t *testing.T) {
	const undo = ".file:nth-child(130) .undo-file"
	p := newFixture(t).newProject(manyFiles(150))
	b := openTabAt(browser, t, p.address+"#checkpoint="+p.play("rm -rf data", files{"data": gone}))
	b.click("#changes .body > .more:not([hidden])")
	b.click(undo)
	top := b.number(box(undo) + ".top")
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Undone")
	b.click("#question .cancel")
	b.waitTexts(".back .undo-file", "Back")
	b.waitCount(".file", 150)
	b.wantFocus(undo)
	if now := b.number(box(undo) + ".top"); now < top-2 || now > top+2 {
		t.Errorf("the file has moved from %v to %v", top, now)
	}
}

func findsAFileByItsName(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"docs/Launch plan.md": "mine\n", "other": "1"})
	p.edit("docs/Launch plan.md", "edited\n")
	p.play("./clean.sh", files{"docs": gone, "other": "2"})
	b := openTab(browser, t, p.fixture)
	b.click("a[href='#search']")
	b.waitFor(`document.activeElement.name === "text"`)
	b.press("launch PLAN")
	b.waitTexts("#found .badge", "Deleted|Changed")
	b.waitText("#found li", "./clean.sh")
	b.click("#found .open")
	b.waitTexts(fileNames, "docs/Launch plan.md")
	b.press(kb.Escape)
	b.waitFor(noDialog)
	b.resize(390, 800)
	b.wantFit()
	b.click("#found .undo-file")
	b.click("#question .confirm")
	b.waitTexts("#question h2", "Undone")
	p.wantFiles(files{"docs/Launch plan.md": "edited\n", "other": "2"})
}

func TestTheSearchFindsWhatNoAgentDeleted(t *testing.T) {
	p := newFixture(t).newProject(files{"diary": "mine", "a": "1"})
	p.play("first", files{"a": "2"})
	p.options.Checkpoints.RunEnds(t.Context(), checkpoint.Run{ID: "r", Workspace: p.dir})
	p.write(files{"diary": gone})
	p.play("second", files{"a": "3"})
	found := decoded[searchReply](t, p.get("files?last=9&text=diary")).Files
	if len(found) != 1 || found[0].Step.Kind != checkpoint.KindOther {
		t.Fatalf("found %+v", found)
	}
	selected := fmt.Sprintf(`"checkpoint":%q,"file":%q`, found[0].Step.ID, found[0].ID)
	preview := decoded[previewReply](t, p.post("preview", "{"+selected+"}"))
	p.post("undo", fmt.Sprintf(`{%s,"shown":%q}`, selected, preview.Plan.Fingerprint))
	p.wantFiles(files{"diary": "mine", "a": "3"})
}

func TestAPastedPathFindsItsFile(t *testing.T) {
	p := New(Options{Home: "/home/dev"})
	for _, test := range [][3]string{
		{shop, ` "docs/a b.md" `, "docs/a b.md"},
		{shop, "./docs/a.md", "docs/a.md"},
		{shop, "~/shop/docs/a.md", "docs/a.md"},
		{shop, "/home/dev/shop-api/a.md", "/home/dev/shop-api/a.md"},
		{`C:\work\shop`, `"c:\Work\shop\docs\a.md"`, "docs/a.md"},
	} {
		if got := p.pathWords(test[1], test[0]); got != test[2] {
			t.Errorf("%s in %s: got %q, want %q", test[1], test[0], got, test[2])
		}
	}
}
