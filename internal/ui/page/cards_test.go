package page

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/guard"
)

// These are the cases of TestPage that are about waiting prompts.

func threeCommands() []api.Pending {
	return []api.Pending{heldCommand("a", "git clean -a"), heldCommand("b", "git clean -b"), heldCommand("c", "git clean -c")}
}

func tellsCaveats(browser context.Context, t *testing.T) {
	prompts := threeCommands()
	prompts[0].LeavesSandbox, prompts[0].Part = true, "git clean in a script"
	prompts[1].Kind, prompts[1].Allowable, prompts[1].CarriesReason = agent.KindFileEdit, false, false
	prompts[2].Kind, prompts[2].Answerable = agent.KindQuestion, false
	f := newFixture(t, prompts...)
	f.options.Service.Simulated = true
	b := openTab(browser, t, f)
	b.waitText("#simulated", "simulated")
	b.want(texts(card("a")+" .facts li"), "Held for git clean in a script|In ~/shop|Rule hold|Runs outside the sandbox.")
	b.waitText(card("b"), "No diff came with this edit")
	b.waitText(card("b"), "will not reach the agent")
	b.waitText(card("c"), "Answer this in Antigravity")
	b.want(`[...document.querySelectorAll(".card")].map((card) =>
		[...card.querySelectorAll("button")].filter((e) => e.checkVisibility()).map((e) => e.textContent)).join("|")`,
		"Accept,Always allow here,Reject|Accept,Reject|")
}

func sendsAnswers(browser context.Context, t *testing.T) {
	f := newFixture(t, threeCommands()...)
	b := openTab(browser, t, f)
	b.click(card("a") + " .accept")
	b.waitText(card("a")+" .outcome", "Accepted.")
	b.click(card("a") + " .accept")
	b.click(card("b") + " .reason")
	b.press("keep <b>these</b>")
	b.click(card("b") + " .reject")
	b.waitText(card("b")+" .outcome", "Rejected.")
	b.click(card("c") + " .allow")
	b.waitText(card("c")+" .outcome", "always allowed")
	f.wantCalls(accept("a"), reject("b", "keep <b>these</b>"), accept("c"))
	f.wantAllowed(shop, "git clean -c")
	b.click("h1")
	b.waitCount(".card", 0)
	b.waitTexts("#night-sentence", "Nothing needs you.")
}

func tellsOfFailedAnswers(browser context.Context, t *testing.T) {
	f := newFixture(t, heldCommand("a", "git clean -f"))
	f.refuse(errors.New("its workspace is paused"))
	f.writeSettings("[guard")
	b := openTab(browser, t, f)
	b.click(".accept")
	b.waitText(".card .failure", "Its workspace is paused")
	f.refuse(nil)
	b.click(".allow")
	b.waitText(".settled .failure", "accepted, but not saved")
	f.wantCalls(accept("a"), accept("a"))
}

func worksByKeyboard(browser context.Context, t *testing.T) {
	f := newFixture(t, threeCommands()...)
	b := openTab(browser, t, f)
	b.press("a" + kb.Enter + "jjjka")
	b.wantFocus(card("b") + " .accept")
	f.wantCalls()
	b.press(kb.Enter)
	b.waitTexts("#waiting-count", "2")
	b.press(kb.Enter + "jrjar/k" + kb.Enter)
	b.waitTexts("#waiting-count", "1")
	b.wantFocus(card("c"))
	b.waitTexts(".card .text", "git clean -a")
	b.wantFocus("#waiting-title")
	b.press(kb.Enter + kb.Tab + kb.Tab)
	b.wantFocus(card("a") + " .allow")
	f.wantCalls(accept("b"), reject("c", "jar/k"))
}

func keepsTyping(browser context.Context, t *testing.T) {
	prompts := threeCommands()
	f := newFixture(t, prompts[0], prompts[1])
	b := openTab(browser, t, f)
	b.press("jjrhalf")
	prompts[1].Reason = "Another reason."
	f.engine.Update(func(s *api.Status) { s.Pending = []api.Pending{prompts[1], prompts[2], prompts[0]} })
	b.waitTexts(".card .text", "git clean -b|git clean -c|git clean -a")
	b.waitText(card("b"), "Another reason.")
	b.press(" a")

	f.engine.Update(func(s *api.Status) { s.Pending = prompts[2:] })
	b.waitText(card("b"), "No longer waiting")
	b.press(" rea" + kb.Enter)
	f.wantCalls()

	f.engine.Update(func(s *api.Status) { s.Pending = prompts[1:] })
	b.waitTexts("#waiting-count", "2")
	b.press("son" + kb.Enter)
	b.waitText(card("b"), "Rejected.")
	f.wantCalls(reject("b", "half a reason"))
}

func ignoresClickOnMovedButton(browser context.Context, t *testing.T) {
	prompts := threeCommands()
	f := newFixture(t, prompts[1], prompts[2])
	b := openTab(browser, t, f)
	top := query(card("c")) + ".offsetTop"

	// A prompt that goes keeps its place while the pointer is among them.
	b.click(card("b") + " .why")
	before := b.eval(top)
	f.engine.Update(func(s *api.Status) { s.Pending = prompts[2:] })
	b.waitText(card("b"), "No longer waiting")
	b.want(top, before)

	// The page's short timers are stopped, so that the click is in time on however slow a machine.
	b.eval(`window.heldTimers = []; window.realTimeout = setTimeout;
		window.setTimeout = (run, ms, ...rest) => ms > 100 && ms < 5000 ? heldTimers.push(() => run(...rest)) && 0 : realTimeout(run, ms, ...rest)`)
	f.engine.Update(func(s *api.Status) { s.Pending = prompts })
	b.waitTexts("#waiting-count", "3")
	b.do(chromedp.Click(chromedp.CSS(card("a")+" .accept")), chromedp.Click(chromedp.CSS(card("b")+" .accept")))
	b.want(texts(".outcome"), "||")

	b.eval(`window.setTimeout = realTimeout; heldTimers.forEach((run) => run())`)
	b.click(card("c") + " .accept")
	b.waitText(card("c"), "Accepted.")
	f.wantCalls(accept("c"))
}

func makesRejectTheAnswerToADestructiveHold(browser context.Context, t *testing.T) {
	prompts := append(threeCommands(), heldCommand("d", "git clean -d"))
	prompts[0].Rule, prompts[0].Reason, prompts[0].Checkpoint = string(guard.DeleteOutside), "deletes /home/dev", "cp"
	prompts[1].Rule, prompts[1].Checkpoint = string(guard.GitDiscard), "cp"
	prompts[2].Rule, prompts[2].Checkpoint, prompts[2].Uncovered = string(guard.GitDiscard), "cp", "data/big.bin"
	prompts[3].Rule = string(guard.DeleteWorkspace)
	f := newFixture(t, prompts...)
	b := openTab(browser, t, f)
	b.waitTexts(".card .primary", "Reject|Reject|Reject|Reject")
	b.waitText(card("a")+" .why", "Deletes /home/dev")
	b.want(texts(".card .notice strong"),
		"Undo cannot bring this back. |A checkpoint covers the workspace. |A checkpoint covers only part of this. |Undo cannot bring this back. ")
	b.waitText(card("c")+" .notice", "data/big.bin")

	b.click(card("a") + " .allow")
	b.waitText("#question", "git clean -a")
	b.press(kb.Enter) // The focus is on Cancel.
	b.waitFor("!" + query("dialog[open]"))
	f.wantCalls()
	b.click(card("a") + " .allow")
	b.click("#question .confirm")
	b.waitText(card("a")+" .outcome", "always allowed")
	f.wantAllowed(shop, "git clean -a")
}

func question(id string, questions ...agent.Question) api.Pending {
	prompt := heldCommand(id, questions[0].Text)
	prompt.Kind, prompt.Questions, prompt.Rule, prompt.Allowable, prompt.Answerable = agent.KindQuestion, questions, "", false, false
	return prompt
}

func plan(id, title string) api.Pending {
	prompt := heldCommand(id, title)
	prompt.Kind, prompt.Rule, prompt.Allowable = agent.KindPlan, "", false
	return prompt
}

func answersQuestionsAndPlans(browser context.Context, t *testing.T) {
	f := newFixture(t, question("q",
		agent.Question{Text: "Which store?", Options: []string{"SQLite", "Postgres"}},
		agent.Question{Text: "Which systems?", Options: []string{"Linux", "Windows", "macOS"}, Multiple: true},
		agent.Question{Text: "Which name?", Options: []string{"shop"}},
	), plan("p1", "Split the cart"), plan("p2", "Rewrite it all"))
	b := openTab(browser, t, f)
	for _, choice := range [][2]int{{1, 2}, {2, 1}, {2, 3}} {
		b.click(fmt.Sprintf("fieldset:nth-child(%d) .choice:nth-of-type(%d)", choice[0], choice[1]))
	}
	b.click(card("q") + " .accept")
	b.wantFocus("fieldset:nth-child(3) .own")
	f.wantCalls()
	b.click("fieldset:nth-child(3) .choice")
	b.click("fieldset:nth-child(3) .own")
	b.press("store" + kb.Enter)
	b.waitText(card("q")+" .outcome", "Answered.")

	b.click(card("p1") + " .accept")
	b.waitText(card("p1")+" .outcome", "proceed")
	b.click(card("p2") + " .reason")
	b.press(kb.Enter + "only the cart" + kb.Enter)
	b.waitText(card("p2")+" .outcome", "Sent")
	replies := []agent.Reply{{Options: []int{2}}, {Options: []int{1, 3}}, {Options: []int{}, Text: "store"}}
	f.wantCalls(api.Request{Action: api.Answer, ID: "q", Replies: replies}, accept("p1"), reject("p2", "only the cart"))
}
