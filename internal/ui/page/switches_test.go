package page

import (
	"context"
	"strings"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/api/control"
	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/history"
)

// These are the cases of TestPage that are about switches and settings.

const siteRow = ".workspace:nth-child(2)"

func flipsSwitches(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	b.click(siteRow + " .switch")
	b.waitFor(query(siteRow + " .switch[aria-checked=false]"))
	b.press(" ")
	b.waitFor(query(siteRow + " .switch[aria-checked=true]"))
	b.click("#resume-all") // There is nothing to take back yet.
	b.click("#pause-all")
	b.waitText("#all-paused", "takes back only Pause all")
	b.waitCount(".workspace .switch[aria-checked=false]", 3)
	b.click("#resume-all")
	b.waitCount(".workspace .switch[aria-checked=true]", 3)
	f.wantCalls(api.Request{Action: api.Pause, Workspace: site}, api.Request{Action: api.Resume, Workspace: site},
		api.Request{Action: api.PauseAll}, api.Request{Action: api.EndPauseAll})

	f.engine.Update(func(s *api.Status) {
		s.Workspaces[0].Undo, s.Workspaces[0].Accepted = api.UndoReady, 4
		s.Workspaces[1].Undo, s.Workspaces[1].UndoReason, s.Workspaces[1].Unasked = api.UndoUnavailable, "it has too many files", 2
		s.Workspaces[1].UnaskedAdvice = "Add an Ask rule."
	})
	b.waitTexts(".workspace summary > .meta", "4 accepted · Undo ready|2 ran unasked · Undo is unavailable|0 accepted")
	b.click(siteRow + " summary")
	b.waitText(siteRow+" .about", "too many files")
	b.waitText(siteRow+" .about", "Add an Ask rule.")
}

func keepsASwitchStill(browser context.Context, t *testing.T) {
	const places = `[...document.querySelectorAll("aside .switch, #all button")].map((e) => e.getBoundingClientRect().top).join()`
	for _, width := range []int64{1280, 390} {
		f := newFixture(t, threeCommands()...)
		f.engine.Update(func(s *api.Status) { s.Workspaces[0].Pending = 3 })
		b := openTab(browser, t, f)
		b.resize(width, 700)
		if width < 900 {
			b.show("workspaces")
		}
		b.waitText(".workspace", "3 waiting")
		before := b.eval(places)
		b.doubleClick(".workspace .switch")
		f.engine.Update(func(s *api.Status) { s.Pending, s.Workspaces[0].Pending, s.Problems = nil, 0, []string{"a problem"} })
		b.waitText(".workspace", "Paused")
		b.waitTexts("#waiting-count", "0")
		b.eval(`document.querySelectorAll(".close").forEach((button) => button.click())`)
		b.waitCount(".card", 0)
		b.want(places, before)
		f.wantCalls(api.Request{Action: api.Pause, Workspace: shop})
	}
}

func switchesForATime(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	b.waitText("#away-line", control.DescribeAway(config.Defaults()))
	b.click("#away")
	b.waitTexts("#away-state", "On")
	b.press(" ")
	b.waitTexts("#away-state", "Off")
	b.click("#away-times :last-child")
	b.waitText("#away-state", "On until")
	b.click(siteRow + " summary")
	b.click(siteRow + " .options :first-child")
	b.waitText(siteRow, "Paused until")
	b.click(".workspace:first-child .switch")
	b.click(".workspace:first-child summary")
	b.click(".workspace:first-child .options :first-child[aria-disabled=true]") // It would end a pause that was meant to last.
	b.click("#all [title='Pause all for 2 h']")
	b.waitText(".workspace", "Paused until")
	f.wantCalls(api.Request{Action: api.SetAway, On: true}, api.Request{Action: api.SetAway}, api.Request{Action: api.SetAway, On: true, For: 8 * time.Hour},
		api.Request{Action: api.Pause, Workspace: site, For: 30 * time.Minute}, api.Request{Action: api.Pause, Workspace: shop},
		api.Request{Action: api.PauseAll, For: 2 * time.Hour})
}

func changesSettings(browser context.Context, t *testing.T) {
	f := newFixture(t)
	f.writeSettings("# my own note\nstall_after = '7m'\n" + allowsLs)
	allowed := acceptedCommand("c1", "ls", 0)
	allowed.Allowed = true
	f.record(allowed, history.Record{Kind: history.KindProblem, Text: "disk full", Outcome: history.Failed})
	b := openTabAt(browser, t, f.address+"#history")
	b.waitText(".record:has(code)", "Always allowed")

	b.show("settings")
	setting := func(id string) string { return ".setting[data-id='" + id + "']" }
	b.waitFor(query("select[name=stall_after]") + `?.value === "7m"`)
	for _, everyday := range config.Defaults().Everyday() {
		b.waitFor(query(setting(everyday.Key)))
	}
	b.choose("notifications", "Only when needed")
	for id, want := range map[string]string{"away.plans": "false", "accept.file_edits": "true", "publish": "false", "kill-by-name": "true", idOf(site): "true"} {
		b.click(setting(id) + " .switch")
		b.waitFor(query(setting(id) + " .switch[aria-checked=" + want + "]"))
	}
	b.click(".group[data-id=allowed] button")
	b.waitCount(".group[data-id=allowed] .setting", 0)
	got := f.options.Service.Settings()
	if policy := got.Guard.Policy; got.Notifications != config.NotifyAttention || got.Away.Plans || !got.Accept.FileEdits || got.StallAfter != 7*time.Minute ||
		policy.Applies(guard.Publish) || !policy.Applies(guard.KillByName) || len(policy.AllowExact) > 0 ||
		!got.For(site).StartPaused || got.For(shop).StartPaused || !strings.Contains(f.settingsText(), "# my own note") {
		t.Errorf("the settings are now:\n%s", f.settingsText())
	}

	f.writeSettings("guard.enabled = false")
	b.waitText("#settings-notices", "The guard is off")
	b.waitText("#warning-count", "1")
	f.writeSettings("[guard")
	b.waitText("#settings-notices", "line 1")
	b.choose("notifications", "Off")
	b.waitText("#toast", "line 1")
	b.waitFor(query("select[name=notifications]") + `.value === "each"`)
}
