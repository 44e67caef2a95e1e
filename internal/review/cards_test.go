package review

import (
	"context"
	"errors"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"yesman/lsclient"
	"yesman/watcher"
)

// These are the cases of TestPage that are about waiting prompts.

func threeCommands() []watcher.Pending {
	return []watcher.Pending{heldCommand("a", "git clean -a"), heldCommand("b", "git clean -b"), heldCommand("c", "git clean -c")}
}

func tellsCaveats(browser context.Context, t *testing.T) {
	prompts := threeCommands()
	prompts[0].LeavesSandbox, prompts[0].Part = true, "git clean in a script"
	prompts[1].Kind, prompts[1].Allowable, prompts[1].CarriesReason = lsclient.KindFileEdit, false, false
	prompts[2].Kind, prompts[2].Answerable = lsclient.KindQuestion, false
	f := newFixture(t, prompts...)
	f.options.Simulated = true
	b := openTab(browser, t, f)
	b.waitText("#simulated", "simulated")
	b.want(texts(card("a")+" .facts li"), "Held for git clean in a script|In ~/shop|Runs outside the sandbox.")
	b.waitText(card("b"), "No diff came with this edit")
	b.waitText(card("b"), "will not reach the agent")
	b.waitText(card("c"), "Answer this in the IDE")
	b.want(`[...document.querySelectorAll(".card")].map((card) =>
		[...card.querySelectorAll("button")].filter((e) => e.checkVisibility()).map((e) => e.textContent)).join("|")`,
		"Accept,Accept and always allow here,Reject|Accept,Reject|")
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
	f.wantCalls("accept a", `reject b "keep <b>these</b>"`, "accept c")
	f.wantAllowed(shop, "git clean -c")
	b.click("h1")
	b.waitText("#nothing-waits", "Nothing waits")
}

func tellsOfFailedAnswers(browser context.Context, t *testing.T) {
	f := newFixture(t, heldCommand("a", "git clean -f"))
	f.engine.refuse(errors.New("its workspace is paused"))
	f.breakSettings()
	b := openTab(browser, t, f)
	b.click(".accept")
	b.waitText(".outcome.failed", "Its workspace is paused")
	f.engine.refuse(nil)
	b.click(".allow")
	b.waitText(".settled .outcome.failed", "accepted, but not saved")
	f.wantCalls("accept a", "accept a")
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
	b.press(kb.Escape)
	b.waitTexts(".card .text", "git clean -a")
	b.wantFocus("#waiting-title")
	b.press(kb.Enter + kb.Tab + kb.Tab)
	b.wantFocus(card("a") + " .allow")
	f.wantCalls("accept b", `reject c "jar/k"`)
}

func keepsTyping(browser context.Context, t *testing.T) {
	prompts := threeCommands()
	f := newFixture(t, prompts[0], prompts[1])
	b := openTab(browser, t, f)
	b.press("jjrhalf")
	prompts[1].Reason = "Another reason."
	f.engine.change(func(s *watcher.Snapshot) { s.Pending = []watcher.Pending{prompts[1], prompts[2], prompts[0]} })
	b.waitTexts(".card .text", "git clean -b|git clean -c|git clean -a")
	b.waitText(card("b"), "Another reason.")
	b.press(" a")

	f.engine.change(func(s *watcher.Snapshot) { s.Pending = prompts[2:] })
	b.waitText(card("b"), "No longer waiting")
	b.press(" rea" + kb.Enter)
	f.wantCalls()

	f.engine.change(func(s *watcher.Snapshot) { s.Pending = prompts[1:] })
	b.waitTexts("#waiting-count", "2")
	b.press("son" + kb.Enter)
	b.waitText(card("b"), "Rejected.")
	f.wantCalls(`reject b "half a reason"`)
}

func ignoresClickOnMovedButton(browser context.Context, t *testing.T) {
	prompts := threeCommands()
	f := newFixture(t, prompts[1], prompts[2])
	b := openTab(browser, t, f)
	top := query(card("c")) + ".offsetTop"

	// A prompt that goes keeps its place while the pointer is among them.
	b.click(card("b") + " .why")
	before := b.eval(top)
	f.engine.change(func(s *watcher.Snapshot) { s.Pending = prompts[2:] })
	b.waitText(card("b"), "No longer waiting")
	b.want(top, before)

	// The page's timers are stopped, so that the click is in time on however slow a machine.
	b.eval(`window.heldTimers = []; window.realTimeout = setTimeout;
		window.setTimeout = (run, ms, ...rest) => ms > 100 ? heldTimers.push(() => run(...rest)) && 0 : realTimeout(run, ms, ...rest)`)
	f.engine.change(func(s *watcher.Snapshot) { s.Pending = prompts })
	b.waitTexts("#waiting-count", "3")
	b.do(chromedp.Click(chromedp.CSS(card("a")+" .accept")), chromedp.Click(chromedp.CSS(card("b")+" .accept")))
	b.want(texts(".outcome"), "||")

	b.eval(`window.setTimeout = realTimeout; heldTimers.forEach((run) => run())`)
	b.click(card("c") + " .accept")
	b.waitText(card("c"), "Accepted.")
	f.wantCalls("accept c")
}
