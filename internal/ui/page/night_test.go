package page

import (
	"context"
	"fmt"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
)

// These are the cases of TestPage that are about runs.

func runIn(state string) string { return ".run[data-run-state=" + state + "]" }

func showsRuns(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	b.waitText("#runs .empty", "No runs yet")
	f.record(finishedRun("Went well", ""), finishedRun("Died", "Out of quota."), ranCommand("Red", "npm test", 1, time.Second), finishedRun("Red", ""))
	died, working := liveRun("Died", api.RunDead), liveRun("Busy", api.RunWorking)
	died.Error, working.Text = "Out of quota.", "go build"
	f.showRuns(died, working)
	b.waitTexts("#headline", "1 run ended on an error")
	b.waitText("#night-sentence", ", 1 run finished, 1 ended on a failed command, 1 ended on an error and 1 is still going; 1 thing needs you.")
	b.waitText(runIn("dead"), "Out of quota.")
	b.waitText(runIn("finished"), "12 accepted · 1 held · 3 files changed")
	b.waitText(runIn("finished"), "25 min (2 min waiting)")
	b.waitText(runIn("failing"), "The last command failed: npm test")
	b.waitText(".period:first-child + "+runIn("working"), "go build")
	b.waitCount(".run", 4)
	b.waitCount(".run > summary [data-name=check]", 1)
	f.engine.Pause(shop, 0)
	b.waitText(runIn("paused"), "Its workspace is paused")
	b.waitText("#night-sentence", "1 ended on an error and 1 is in a paused workspace")
}

func saysWhatARunWaitsFor(browser context.Context, t *testing.T) {
	f := newFixture(t)
	summary := finishedRun("r", "")
	summary.Run.WaitsFor = "npm run build"
	f.record(summary)
	b := openTab(browser, t, f)
	b.waitText(runIn("unfinished"), "Still waited for a command: npm run build")
	b.show("history")
	b.waitTexts(".record .badge", "Waits for a command")
	b.want(box(".record .badge")+".right <= "+box(".record .what")+".left", "true")
}

func tellsARunsStory(browser context.Context, t *testing.T) {
	f := newFixture(t)
	for i := range 20 {
		f.record(ranCommand("r", fmt.Sprint("step ", i), map[int]int{9: 2}[i], time.Duration(30-i)*time.Second))
	}
	working := liveRun("r", api.RunWorking)
	working.Asked = "Make it fast"
	f.showRuns(working)
	b := openTab(browser, t, f)
	b.click(".run summary")
	b.waitText(".run .name", "Make it fast")
	b.waitTexts(".timeline :is(code, .badge, button)", "Show 9 routine commands|step 9|Exit 2|Show 8 routine commands|step 18|step 19")
	b.click(".fold button")
	b.waitCount(".timeline code", 12)
	b.click(".run .stop")
	b.click("#question .confirm")

	unknown, summary := acceptedCommand("r", "no exit code", time.Second), finishedRun("r", "")
	unknown.RunID, summary.Run.Asked, summary.Run.Said = "r", "Make it fast", "It is fast now."
	f.record(unknown, summary)
	b.waitText(runIn("finished")+" .words", "It is fast now.")
	b.waitText(".timeline li:last-child", "no exit code")
	b.waitCount(".timeline li:last-child [data-name=check]", 0)
	f.wantCalls(api.Request{Action: api.Stop, ID: "r"})
}

func settlesRunsInTrouble(browser context.Context, t *testing.T) {
	f := newFixture(t)
	stalled, died := liveRun("s", api.RunStalled), liveRun("d", api.RunDead)
	stalled.Text, stalled.LastLine, died.Resumes = "git push", "Password:", time.Now().Add(time.Hour)
	f.showRuns(stalled, died, liveRun("away has it", api.RunRetrying))
	unguarded := acceptedCommand("c1", "git reset --hard", 0)
	unguarded.ID, unguarded.Outcome = "u", history.Ran
	f.engine.Update(func(s *api.Status) { s.Unguarded = []history.Record{unguarded} })
	b := openTab(browser, t, f)
	b.waitTexts("#headline", "1 command ran unguarded, and 2 more things")
	b.want(texts(card("stalled-s")+" :is(.why, .text)"), "No progress for 12 min|git push|Password:")
	b.waitText(card("dead-d"), "The quota resets at")
	b.want(texts(".card .badge"), "Ran unguarded|Stalled|Ended on an error")
	for _, step := range [][3]string{{"u", ".dismiss", "Dismissed."}, {"stalled-s", ".stop", "Stopped."}, {"dead-d", ".continue", "Told to continue."}} {
		b.click(card(step[0]) + " " + step[1])
		b.waitText(card(step[0])+" .outcome", step[2])
	}
	f.wantCalls(api.Request{Action: api.Dismiss, ID: "u"}, api.Request{Action: api.Stop, ID: "s"}, api.Request{Action: api.Continue, ID: "d"})
}

func keepsADeadRunUntilDismissed(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	// The page's timers are counted as they run out at once, which stands for a night.
	b.eval(`const real = setTimeout; window.expired = 0;
		window.setTimeout = (run, ms, ...rest) => real(() => { expired++; run(...rest) }, ms > 100 && ms < 5000 ? 1 : ms)`)
	died := liveRun("d", api.RunDead)
	died.Error = "Out of quota."
	f.showRuns(died)
	b.waitText(card("dead-d"), "Out of quota.")
	b.eval(`document.dispatchEvent(new Event("visibilitychange"))`)
	b.waitFor("expired > 30")
	f.wantCalls()
	b.click(card("dead-d") + " .dismiss")
	b.waitTexts("#waiting-count", "0")
	f.wantCalls(api.Request{Action: api.Dismiss, ID: "d"})
}

func opensAtACardOrARun(browser context.Context, t *testing.T) {
	f := newFixture(t, threeCommands()...)
	f.record(finishedRun("one", ""), finishedRun("two", ""))
	f.showRuns(liveRun("d", api.RunDead))
	b := openTabAt(browser, t, f.address+"#run=one")
	b.waitTexts(".run[open] .name bdi:first-child", "one")
	for fragment, want := range map[string]string{"prompt=b": card("b"), "run=d": card("dead-d")} {
		b.eval(`location.hash = "` + fragment + `"`)
		b.waitFor("document.activeElement === " + query(want))
	}
	b.eval(`location.hash = "prompt=gone"`)
	b.waitText("#toast", "no longer waits")
	f.wantCalls()
}
