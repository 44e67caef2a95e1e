package review

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"yesman/internal/history"
	"yesman/lsclient"
	"yesman/watcher"
)

// TestPage drives the page in one Chromium, with a tab and an engine for each case.
func TestPage(t *testing.T) {
	browser := startChromium(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"markup stays text":         markupStaysText,
		"states":                    showsStates,
		"many windows":              worksInManyWindows,
		"switches":                  flipsSwitches,
		"quota":                     showsQuota,
		"runs":                      showsRuns,
		"history":                   searchesHistory,
		"long history":              pagesThroughHistory,
		"caveats":                   tellsCaveats,
		"answers":                   sendsAnswers,
		"failed answers":            tellsOfFailedAnswers,
		"keyboard":                  worksByKeyboard,
		"typing outlives an update": keepsTyping,
		"a moved button is inert":   ignoresClickOnMovedButton,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func markupStaysText(browser context.Context, t *testing.T) {
	const markup = `"><img src=x onerror=alert(1)><i>&amp;`
	command := heldCommand("a", "echo "+markup+" \u202e; ls")
	command.Part, command.Title, command.WorkspaceName, command.Cwd, command.Reason = markup, markup, markup, markup, markup
	edit := heldCommand("b", "/src/"+markup)
	edit.Kind, edit.Diff = lsclient.KindFileEdit, []lsclient.DiffLine{{Change: lsclient.Removed, Text: markup}, {Change: lsclient.Added, Text: markup}}
	f := newFixture(t, command, edit)
	f.engine.change(func(s *watcher.Snapshot) {
		s.Workspaces = []watcher.Workspace{{Name: markup, Path: markup, Accepted: 1, LastAccepted: markup}}
		s.Problems, s.Quota = []watcher.Problem{{Text: markup}}, []lsclient.Quota{{Name: markup}}
		s.DeadRuns = []watcher.DeadRun{{WorkspaceName: markup, Title: markup, Error: markup, Ended: time.Now()}}
	})
	run := finishedRun(markup, markup)
	run.Workspace, run.Cwd = "/"+markup, markup
	f.record(run)

	b := openTab(browser, t, f)
	b.click(".record summary")
	for _, place := range []string{
		"mark", ".why", ".facts", ".card h3 bdi", ".card .title", card("b") + " .text", ".diff ins", ".diff del", "#problems", ".dead-run strong",
		".dead-run p", "#workspaces .name", "#workspaces code", "#quota", "#runs .name", "#runs .error", ".conversation .name", ".record .line", ".record dl",
	} {
		b.waitText(place, markup)
	}
	b.want(texts(card("a")+" .text"), "echo "+markup+" <U+202E>; ls")
	b.want(texts("[name=workspace] option"), "All workspaces|"+markup)
	b.want(`document.querySelectorAll("main img, i").length`, "0")
	b.want(`try { document.body.innerHTML = ""; "allowed" } catch (error) { error.name }`, "TypeError")
	b.waitFor("faults.pop()") // The browser reports that refusal.
}

func showsStates(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	b.do(chromedp.Reload())
	b.waitText("#status", "3 of 3 workspaces on")
	b.waitText("#nothing-waits", "Nothing waits")
	b.want(`document.cookie + `+query("#simulated")+`.checkVisibility()`, "false")
	for _, step := range []struct {
		headline string
		edit     func(*watcher.Snapshot)
	}{
		{"Waiting for Antigravity", func(s *watcher.Snapshot) { s.Servers = 0 }},
		{"Partly paused", func(s *watcher.Snapshot) { s.Workspaces[0].Paused = true }},
		{"1 prompt needs you", func(s *watcher.Snapshot) { s.Pending = append(s.Pending, heldCommand("a", "git clean -f")) }},
		{"Prompts are going unanswered", func(s *watcher.Snapshot) { s.Problems = []watcher.Problem{{Text: "bad settings", Blocking: true}} }},
	} {
		f.engine.change(step.edit)
		b.waitTexts("#headline", step.headline)
	}
	b.waitText("#problems", "Bad settings")
	f.Close()
	b.waitTexts("#headline", "YesMan is not running")
	b.waitText("#offline", "Nothing is being accepted")
	b.want("document.title", "YesMan is not running – YesMan")
}

func flipsSwitches(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	const second = "#workspaces li:nth-child(2) .switch"
	b.click(second)
	b.waitFor(query(second + "[aria-checked=false]"))
	b.press(" ")
	b.waitFor(query(second + "[aria-checked=true]"))
	b.click("#pause-all")
	b.waitTexts("#headline", "Paused")
	b.click("#resume-all")
	b.waitTexts("#headline", "On")
	f.wantCalls(`paused "/home/dev/site" true`, `paused "/home/dev/site" false`, "all paused true", "all paused false")
}

func worksInManyWindows(browser context.Context, t *testing.T) {
	const connectionsPerHost = 6
	f := newFixture(t)
	for range connectionsPerHost {
		openTab(browser, t, f)
	}
	b := openTab(browser, t, f)
	b.click("#pause-all")
	b.waitTexts("#headline", "Paused")
}

func showsQuota(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	b.waitText("#no-quota", "Unknown")
	b.click("#refresh-quota")
	b.waitText("#quota-failure", "No quota came")
	f.engine.change(func(*watcher.Snapshot) {
		f.engine.freshQuota = []lsclient.Quota{
			{Name: "A", Remaining: new(0.25), Resets: new(time.Now().Add(50*time.Hour + time.Minute))}, {Name: "B", Remaining: new(0.0)}, {Name: "C"},
		}
	})
	b.click("#refresh-quota")
	b.waitTexts("#quota .badge", "25% left|Used up|Unknown")
	b.want(texts("#quota time, #quota-failure"), "Resets in 2 d 2 h|")
}

func showsRuns(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	f.record(finishedRun("Went well", ""), finishedRun("Died", "Out of quota."))
	f.engine.change(func(s *watcher.Snapshot) {
		s.DeadRuns = []watcher.DeadRun{{Title: "Died", Error: "Out of quota.", Ended: time.Now()}}
	})
	b.waitTexts("#headline", "1 run ended on an error")
	b.waitText("#runs li.dead", "Out of quota.")
	b.waitText("#runs li:not(.dead)", "12 accepted · 1 held · 3 files changed · 25 min (2 min waiting)")
	b.waitTexts("#headline", "On")
	f.wantCalls("seen")
	b.waitText(".dead-run", "Out of quota.")
	b.click(".dead-run button")
	b.waitTexts(".dead-run", "")
}

func searchesHistory(browser context.Context, t *testing.T) {
	f := newFixture(t)
	held := acceptedCommand("c2", "git clean", 2*time.Minute)
	held.Outcome, held.Workspace = history.Held, site
	f.record(acceptedCommand("c1", "npm ci", 3*time.Hour), held, acceptedCommand("c1", "npm test", time.Minute))
	b := openTab(browser, t, f)
	const commands = ".record code"
	b.waitTexts(commands, "npm test|npm ci|git clean")
	b.want(texts(".conversation .name bdi"), "About c1|shop|About c2|site")

	b.press("/npm")
	b.waitTexts(commands, "npm test|npm ci")
	b.choose("since", "Last hour")
	b.waitTexts(commands, "npm test")
	f.record(acceptedCommand("c1", "npm run build", 0), history.Record{Kind: watcher.KindProblem, Text: "disk full", Outcome: history.Failed})
	b.waitTexts(commands, "npm run build|npm test")
	b.wantFocus("[name=text]")
	b.choose("outcome", "Held")
	b.waitText("#history .empty", "Nothing matches")
	b.press(strings.Repeat(kb.Backspace, len("npm")))
	b.waitTexts(commands, "git clean")
	b.choose("outcome", "Any outcome")
	b.waitText(".conversation", "Problems and quota")
	b.choose("workspace", "site")
	b.waitTexts(commands, "git clean")
}

func pagesThroughHistory(browser context.Context, t *testing.T) {
	f := newFixture(t)
	f.record(acceptedCommands(300)...)
	b := openTab(browser, t, f)
	count := func(selector string, n int) {
		t.Helper()
		b.waitFor(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
	}
	count(".conversation", 4)
	b.click("#history > .more")
	count(".conversation", 6)
	count("#history > .more[hidden]", 1)
	b.click(".conversation:first-child .more")
	count(".conversation:first-child .record", 50)

	b.click(".conversation:nth-child(2) .record:last-child summary")
	focused := b.eval("document.activeElement.textContent")
	f.record(acceptedCommand("c4", "pushes the focused record out", 0))
	b.waitText(".conversation:nth-child(2)", "pushes")
	b.want("document.activeElement.textContent", focused)
}
