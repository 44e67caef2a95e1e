package page

import (
	"context"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
)

// These are the cases of TestPage that are about which agent it is.

func namesTerminalAgents(browser context.Context, t *testing.T) {
	prompt, grant := heldCommand("a", "git clean -f"), heldCommand("g", "every command")
	prompt.Agent = agent.Gemini
	grant.Agent, grant.Answerable, grant.RejectOnly = agent.Gemini, false, true
	f := newFixture(t, prompt, grant)
	runs := []api.Run{liveRun("c1", api.RunWaiting), liveRun("s", api.RunStalled), liveRun("d", api.RunDead)}
	for i := range runs {
		runs[i].Agent, runs[i].Can = agent.Gemini, agent.Abilities{}
	}
	f.showRuns(runs...)
	f.engine.Update(func(s *api.Status) {
		s.Servers, s.Serving = 0, true
		s.Workspaces[0].Undo, s.Workspaces[0].UndoReason = api.UndoPartial, "film.mov has no copy"
	})
	b := openTab(browser, t, f)
	b.waitText(card("a")+" h3", "Gemini CLI")
	b.waitText(card("a"), "Gemini CLI may still ask")
	b.want(texts(".answers button"), "Accept|Always allow here|Reject|Reject|Dismiss")
	b.click(runIn("waiting") + " summary")
	b.waitText(runIn("waiting"), "No commands or edits so far")
	b.waitText(runIn("waiting")+" .figures", "Gemini CLI")
	b.click(".workspace summary")
	b.waitText(".workspace .about", "Undo is partial: film.mov has no copy")
	b.want(`document.querySelectorAll(".stop").length + " " + document.body.innerText.includes("Antigravity")`, "0 false")
}

func advisesOnUnaskedCommands(browser context.Context, t *testing.T) {
	f := newFixture(t)
	f.engine.Update(func(s *api.Status) {
		s.Unasked = []api.UnaskedCard{{ID: "advice", Agent: agent.Antigravity, Advice: "Add an Ask rule.", Since: time.Now()}}
	})
	b := openTab(browser, t, f)
	b.waitText(card("advice"), "Add an Ask rule.")
	b.click(card("advice") + " .dismiss")
	b.waitText(card("advice")+" .outcome", "Dismissed.")
	f.wantCalls(api.Request{Action: api.Dismiss, ID: "advice"})
}

func connectsAnAgent(browser context.Context, t *testing.T) {
	f := newFixture(t)
	f.engine.Update(func(s *api.Status) { s.Agents = []api.TerminalAgent{{Name: agent.Codex, Installed: true}} })
	f.options.Service.Connect = func(name agent.Name, on bool) (string, error) {
		f.engine.Update(func(s *api.Status) { s.Agents = []api.TerminalAgent{{Name: name, Installed: true, Connected: on}} })
		return map[bool]string{true: "Review the hook once.", false: "Removed."}[on], nil
	}
	b := openTabAt(browser, t, f.address+"#settings")
	row := settingRow("codex")
	b.click(row + " .switch")
	b.waitTexts(row+" p", "Codex|Connected, not heard from yet|Review the hook once.")
	b.press(" ")
	b.waitTexts(row+" p", "Codex|Not connected|Removed.")
}
