package page

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
)

// These are the cases of TestPage in which a click must do what the person expects, and no more.

const noDialog = `!document.querySelector("dialog[open]")`

func settingRow(id string) string { return ".setting[data-id='" + id + "']" }

func asksBeforeReleasing(browser context.Context, t *testing.T) {
	f := newFixture(t, heldCommand("a", "npm publish"))
	f.options.Service.WouldRelease = func(_ context.Context, after config.Settings) []api.Pending {
		if after.Guard.Policy.Applies(guard.Publish) && !after.Accept.MCP {
			return nil
		}
		return f.engine.Status().Pending
	}
	b := openTabAt(browser, t, f.address+"#settings")
	b.click(settingRow("accept.mcp") + " .switch")
	b.waitText("#question", "npm publish")
	b.press(kb.Enter) // The focus is on Cancel.
	b.waitFor(noDialog)

	b.click(settingRow("publish") + " .switch")
	b.waitText("#question", "Release 1 waiting prompt?")
	f.engine.Update(func(s *api.Status) { s.Pending = append(s.Pending, heldCommand("b", "cargo publish")) })
	b.click("#question .confirm")
	b.waitText("#question", "cargo publish")
	if text := f.settingsText(); text != "" {
		t.Fatalf("saved before the person had seen all:\n%s", text)
	}
	b.click("#question .confirm")
	b.waitFor(query(settingRow("publish") + " .switch[aria-checked=false]"))
}

func asksBeforeAwayReleases(browser context.Context, t *testing.T) {
	f := newFixture(t, plan("p", "Rewrite it all"))
	b := openTabAt(browser, t, f.oneTimeURL()+string(api.AtAway))
	b.waitText("#question", "Rewrite it all")
	b.press(kb.Escape)
	b.click("#away")
	b.waitText("#question", "will be told to proceed")
	f.wantCalls()
	b.click("#question .confirm")
	b.waitTexts("#away-state", "On")

	quiet := newFixture(t)
	b = openTabAt(browser, t, quiet.address+string(api.AtAway))
	b.waitText("#question", "Switch Away on?")
	quiet.wantCalls() // An address switches nothing.
}

func dropsNoTypedText(browser context.Context, t *testing.T) {
	f := newFixture(t, plan("p", "Rewrite it all"), heldCommand("a", "git clean -f"))
	b := openTab(browser, t, f)
	b.click(card("p") + " .reason")
	b.press("only the cart")
	b.waitTexts(card("p")+" .accept", "Send the change")
	b.click(card("p") + " .accept")
	b.waitText(card("p")+" .outcome", "Sent")
	b.click(card("a") + " .reason")
	b.press("not the logs")
	b.click(card("a") + " .accept")
	b.waitText("#question", "“not the logs” would reach nobody")
	f.wantCalls(reject("p", "only the cart"))
}

func warnsOfADangerousReadOrEdit(browser context.Context, t *testing.T) {
	read, edit := heldCommand("r", "~/.ssh/id_rsa"), heldCommand("e", "~/.bashrc")
	read.Kind, read.Rule = agent.KindFileRead, string(guard.ReadCredentials)
	edit.Kind, edit.Rule = agent.KindFileEdit, string(guard.EditOutside)
	edit.Diff = agent.CutDiff(slices.Repeat([]agent.DiffLine{{Change: agent.Added, Text: "x"}}, 3000))
	paused := heldCommand("p", "cat ../private/.env")
	paused.Rule = string(policy.RulePaused)
	b := openTab(browser, t, newFixture(t, read, edit, paused))
	b.waitTexts(".card .primary", "Reject|Reject|Reject")
	b.want(texts(".card[data-tone=bad] .badge"), "Reads secrets|Outside the workspace|In a paused folder")
	b.waitText(card("e")+" .facts", "3,000 added")
}

func noticesMendedSettings(browser context.Context, t *testing.T) {
	const group = ".group[data-id=allowed] .panel"
	f := newFixture(t)
	f.writeSettings(allowsLs)
	inForce := f.options.Service.Settings()
	f.options.Service.Settings = func() config.Settings { return inForce } // The app keeps the last good ones.
	f.writeSettings(allowsLs + "[guard")
	b := openTabAt(browser, t, f.address+"#settings")
	b.waitText("#settings-notices", "line 2")
	b.want(`getComputedStyle(`+query(group)+`, "::before").content.includes("Unknown")`, "true")
	f.writeSettings(allowsLs)
	b.waitTexts("#settings-notices", "")
	b.waitText(group, "ls")
}

func tellsOfALateConfirmation(browser context.Context, t *testing.T) {
	prompt := heldCommand("a", "git clean -f")
	prompt.Rule = string(guard.GitDiscard)
	f := newFixture(t, prompt)
	b := openTab(browser, t, f)
	b.click(".allow")
	f.engine.Update(func(s *api.Status) { s.Pending = nil })
	b.waitTexts("#waiting-count", "0")
	b.click("#question .confirm")
	b.waitText("#toast", "nothing was sent or saved")
	f.wantAllowed(shop)
}

func goesOnFromASettledCard(browser context.Context, t *testing.T) {
	b := openTab(browser, t, newFixture(t, append(threeCommands(), heldCommand("d", "git clean -d"))...))
	b.press("jjrno" + kb.Enter)
	b.waitTexts("#waiting-count", "3")
	b.press("j")
	b.wantFocus(card("c"))
	b.press("r" + kb.Enter)
	b.waitCount(".card", 2)
	b.press("j")
	b.wantFocus(card("d"))
}

func keepsTheFocusAroundASheet(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"kept": ""})
	p.play("make", files{".env": "A=1\n", "long": strings.Repeat("x\n", 400)})
	p.play("make data", manyFiles(150))
	b := openTab(browser, t, p.fixture)
	b.click(".run summary")
	b.click(".timeline li:first-child .step-changes")
	b.click(".reveal")
	b.waitFor("document.activeElement === " + query(".file ins"))
	b.click(".file .more")
	b.waitFor("document.activeElement === " + query(".file ins:nth-child(301)"))
	b.press(kb.Escape)
	b.waitFor("document.activeElement === " + query(".step-changes"))

	b.click(".timeline li:last-child .step-changes")
	b.click("#changes .body > .more:not([hidden])")
	b.waitFor("document.activeElement === " + query(".file:nth-child(101) summary"))
	b.eval(query(".timeline li:last-child .step-changes") + ".remove()") // as an update may
	b.press(kb.Escape)
	b.waitFor(query(".timeline li:last-child") + ".contains(document.activeElement)")
}

func closesDialogsOnBack(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"a": "1"})
	p.play("make", files{"a": "2"})
	b := openTabAt(browser, t, p.address+"#history")
	b.show("overview")
	b.click(".run summary")
	b.click(".step-changes")
	b.click("#changes .undo[aria-disabled=false]")
	b.waitCount("dialog[open]", 2)
	for open := 1; open >= 0; open-- {
		b.eval("history.back()")
		b.waitCount("dialog[open]", open)
	}
	b.want("document.body.dataset.shown", "overview")

	b.click(".step-changes")
	b.press(kb.Escape)
	b.waitFor("!history.state") // A sheet that was closed leaves no step for Back.
	b.eval("history.back()")
	b.waitFor(`document.body.dataset.shown === "history"`)
}

func saysWhenAndThatAHoldIsRejected(browser context.Context, t *testing.T) {
	prompt := heldCommand("a", "git clean -f")
	prompt.RejectsAt = time.Now().Add(2 * time.Minute)
	f := newFixture(t, prompt)
	b := openTab(browser, t, f)
	b.waitText(card("a"), "It will be rejected at")
	b.click(card("a") + " .why") // Under the pointer, cards stay.
	f.engine.Update(func(s *api.Status) { s.Pending = nil })
	f.record(history.Record{ID: "a", Time: time.Now(), Outcome: history.Rejected, By: history.ByYesMan, Reason: "nobody answered"})
	b.waitTexts(card("a")+" .outcome", "No longer waiting. Rejected by YesMan. Nobody answered")
}

func cutsNothingOff(browser context.Context, t *testing.T) {
	p := newFixture(t).newProject(files{"a": "1", "b": "1"})
	p.play("make", files{"a": gone, "b": "2", "c": "1"}, func(r *history.Record) { r.ExitCode = new(127) })
	b := openTab(browser, t, p.fixture)
	b.want(box("#resume-all")+".top === "+box("#pause-all")+".top", "true")
	b.resize(390, 800)
	b.click(".run summary")
	b.waitCount(".step-changes .toned", 3)
	b.want(box(".step-changes .toned:last-child")+".right < "+box(".timeline")+".right", "true")
}

func findsTheFailedCommands(browser context.Context, t *testing.T) {
	f := newFixture(t)
	f.record(ranCommand("r", "npm test", 1, 3*time.Second), ranCommand("r", "ls", 0, 2*time.Second), ranCommand("r", "make", 2, time.Second))
	b := openTab(browser, t, f)
	b.waitTexts("#night-figures a", "2 failed")
	b.click("#night-figures a")
	b.waitTexts(commands, "make|npm test")
	b.want(texts("[name=outcome] :checked"), "Failed")
}
