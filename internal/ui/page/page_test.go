package page

import (
	"context"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

// TestPage drives the page in one Chromium, with a tab and an engine for each case.
func TestPage(t *testing.T) {
	browser := startChromium(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"markup stays text": markupStaysText,
		"states":            showsStates,
		"many windows":      worksInManyWindows,
		"quota":             showsQuota,
		"a narrow screen":   fitsANarrowScreen,

		"caveats":                   tellsCaveats,
		"answers":                   sendsAnswers,
		"failed answers":            tellsOfFailedAnswers,
		"a destructive hold":        makesRejectTheAnswerToADestructiveHold,
		"questions and plans":       answersQuestionsAndPlans,
		"keyboard":                  worksByKeyboard,
		"typing outlives an update": keepsTyping,
		"a moved button is inert":   ignoresClickOnMovedButton,

		"quitting":        keepsCardsWhenYesManQuits,
		"suspended":       noticesASuspendedYesMan,
		"why a card went": saysWhyACardWent,

		"runs":                     showsRuns,
		"a run's story":            tellsARunsStory,
		"a run that waits":         saysWhatARunWaitsFor,
		"runs in trouble":          settlesRunsInTrouble,
		"a dead run stays":         keepsADeadRunUntilDismissed,
		"opened at a card or run":  opensAtACardOrARun,
		"undo":                     undoesACommandAndTheUndo,
		"undo with conflicts":      showsConflictsBeforeAnUndo,
		"diffs":                    drawsDiffsAsText,
		"thousands of files":       listsThousandsOfFiles,
		"opened at a change":       opensAtAChange,
		"edits in a timeline":      showsEditsAndTakesTheRunBack,
		"a run of edits alone":     listsARunOfEditsAlone,
		"a preview of git":         namesWhatAnUndoDoesInGit,
		"an outdated preview":      asksAgainAfterLaterEdits,
		"an undo keeps the place":  keepsThePlaceAfterAnUndo,
		"finding a file":           findsAFileByItsName,
		"losses stay":              keepsLossesUntilTheyAreBack,
		"many losses":              listsEveryLoss,
		"routine loses nothing":    raisesNothingForRoutine,
		"history":                  searchesHistory,
		"long history":             pagesThroughHistory,
		"search as people type":    searchesAsPeopleType,
		"filters":                  keepsAndClearsFilters,
		"long conversations":       countsLongConversations,
		"switches":                 flipsSwitches,
		"a switch stays and flips": keepsASwitchStill,
		"away and timed pauses":    switchesForATime,
		"settings":                 changesSettings,

		"a switch that would release":   asksBeforeReleasing,
		"Away that would release":       asksBeforeAwayReleases,
		"typed text is not dropped":     dropsNoTypedText,
		"a dangerous read or edit":      warnsOfADangerousReadOrEdit,
		"mended settings":               noticesMendedSettings,
		"a confirmation comes too late": tellsOfALateConfirmation,
		"j goes on":                     goesOnFromASettledCard,
		"focus in a sheet":              keepsTheFocusAroundASheet,
		"Back":                          closesDialogsOnBack,
		"a hold that Away rejects":      saysWhenAndThatAHoldIsRejected,
		"nothing is cut off":            cutsNothingOff,
		"failed commands":               findsTheFailedCommands,
		"terminal agents":               namesTerminalAgents,
		"connecting":                    connectsAnAgent,
		"unasked commands":              advisesOnUnaskedCommands,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

const markup = `"><img src=x onerror=alert(1)><i>&amp;`

// fullOf has every type of card, a run and a workspace, with text in all their fields.
func fullOf(t *testing.T, text string) *fixture {
	t.Helper()
	command := heldCommand("a", "echo "+text+" \u202e; ls")
	command.Part, command.Title, command.WorkspaceName, command.Cwd, command.Reason = text, text, text, text, text
	command.Rule, command.Checkpoint, command.Uncovered = "git-discard", "cp", text
	edit := heldCommand("b", "/src/"+text)
	edit.Kind, edit.Diff = agent.KindFileEdit, []agent.DiffLine{{Change: agent.Removed, Text: text}, {Change: agent.Added, Text: text}}
	f := newFixture(t, command, edit, question("q", agent.Question{Text: text, Options: []string{text}}), plan("p", text))
	unguarded := acceptedCommand(text, text, 0)
	unguarded.ID, unguarded.Outcome = "u", history.Ran
	f.engine.Update(func(s *api.Status) {
		s.Workspaces = []api.Workspace{{Name: text, Path: text, Accepted: 1, LastAccepted: text, Undo: api.UndoUnavailable, UndoReason: text}}
		s.Problems, s.Quota, s.Unguarded = []string{text}, []agent.Quota{{Name: text}}, []history.Record{unguarded}
	})
	died, stalled := liveRun("d", api.RunDead), liveRun("s", api.RunStalled)
	died.WorkspaceName, died.Title, died.Error, stalled.Text, stalled.LastLine = text, text, text, text, text
	f.showRuns(died, stalled)
	run := finishedRun(text, text)
	run.Workspace, run.Cwd, run.Run.Asked, run.Run.Said = "/"+text, text, text, text
	f.record(ranCommand(text, text, 1, time.Minute), run)
	f.writeSettings("guard.allow_exact = ['" + text + "']")
	return f
}

func markupStaysText(browser context.Context, t *testing.T) {
	b := openTab(browser, t, fullOf(t, markup))
	const run = ".run:has(.figures span)"
	b.click(run + " summary")
	b.click(".workspace summary")
	for _, place := range []string{
		"mark", ".why", ".facts", ".card .notice", ".card h3 bdi", ".card .title", card("b") + " .text", ".diff ins", ".diff del",
		"legend", ".choice", card("p") + " .why", card("u") + " .text", card("stalled-s") + " .text + .text", card("dead-d") + " .title", card("dead-d") + " .why",
		"#problems", ".workspace .name", ".workspace code", ".workspace .about > :last-child", "#quota",
		run + " .name", run + " .gist", run + " .words", run + " .timeline",
	} {
		b.waitText(place, markup)
	}
	b.want(texts(card("a")+" .text"), "echo "+markup+" <U+202E>; ls")
	b.show("settings")
	b.waitText(".group[data-id=allowed]", markup)
	b.waitText(".group[data-id=start]", markup)
	b.show("history")
	b.click(".record summary")
	for _, place := range []string{".conversation .name", ".record .line", ".record dl"} {
		b.waitText(place, markup)
	}
	b.want(texts("[name=workspace] option"), "All workspaces|"+markup)
	b.want(`document.querySelectorAll(".columns img, i").length`, "0")
	b.want(`try { document.body.innerHTML = ""; "allowed" } catch (error) { error.name }`, "TypeError")
	b.waitFor("faults.pop()") // The browser reports that refusal.
}

func showsStates(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	b.do(chromedp.Reload())
	b.waitText("#status", "3 of 3 workspaces on")
	b.waitTexts("#night-sentence", "Nothing needs you.")
	b.want(`document.cookie + `+query("#simulated")+`.checkVisibility()`, "false")
	for _, step := range []struct {
		headline, night string
		edit            func(*api.Status)
	}{
		{"Waiting for an agent", "Nothing needs you.", func(s *api.Status) { s.State, s.Servers = api.NoAntigravity, 0 }},
		{"Partly paused", "Nothing needs you outside paused workspaces.", func(s *api.Status) { s.State, s.Workspaces[0].State = api.Paused, api.Paused }},
		{"1 command needs you", "1 thing needs you.", func(s *api.Status) { s.State, s.Pending = api.NeedsYou, threeCommands()[:1] }},
		{"Prompts are going unanswered", "An error keeps YesMan from answering.", func(s *api.Status) {
			s.State, s.Pending, s.Problems, s.Blocking = api.Error, nil, []string{"bad settings"}, 1
		}},
	} {
		f.engine.Update(step.edit)
		b.waitTexts("#headline", step.headline)
		b.want(texts("#night-sentence"), step.night)
	}
	b.waitText("#problems", "Bad settings")
	f.Close()
	b.waitTexts("#headline", "Disconnected")
	b.waitText("#offline", "has quit or restarted")
	b.want("document.title", "Disconnected – YesMan")
}

func worksInManyWindows(browser context.Context, t *testing.T) {
	const connectionsPerHost = 6
	f := newFixture(t)
	for range connectionsPerHost {
		openTab(browser, t, f)
	}
	b := openTab(browser, t, f)
	b.click("#pause-all")
	b.waitCount(".workspace .switch[aria-checked=false]", 3)
}

func showsQuota(browser context.Context, t *testing.T) {
	f := newFixture(t)
	b := openTab(browser, t, f)
	b.waitText("#no-quota", "Unknown")
	b.click("#refresh-quota")
	b.waitText("#quota-failure", "No quota came")
	f.engine.Intercept(func(context.Context, api.Request) error {
		f.engine.Update(func(s *api.Status) {
			s.Quota = []agent.Quota{
				{Name: "A", Remaining: new(0.25), Resets: new(time.Now().Add(50*time.Hour + time.Minute))}, {Name: "B", Remaining: new(0.0)}, {Name: "C"},
			}
		})
		return nil
	})
	b.click("#refresh-quota")
	b.waitTexts("#quota .amount", "25% left|Used up|Unknown")
	b.want(texts("#quota time, #quota-failure"), "Resets in 2 d 2 h|")
}

// wantFit checks that every control in sight is large enough for a finger, and that nothing sticks out.
func (b tab) wantFit() {
	b.t.Helper()
	b.want(`[...document.querySelectorAll("button, select, summary, nav a, .choice, input[type=text], input[type=search]")]
		.filter((e) => e.checkVisibility() && (e.getBoundingClientRect().height < 44 || e.getBoundingClientRect().right > innerWidth))
		.map((e) => e.outerHTML).join()`, "")
	b.want(`[document.documentElement, ...document.querySelectorAll("dialog[open] > *")].some((e) => e.scrollWidth > e.clientWidth)`, "false")
}

func fitsANarrowScreen(browser context.Context, t *testing.T) {
	f := fullOf(t, "a-long-name-without-any-place-to-break-it-that-is-wider-than-a-phone")
	b := openTab(browser, t, f)
	b.resize(390, 800)
	b.click(".run:has(.figures span) summary")
	b.waitCount(".timeline li", 1)
	b.wantFit()
	for view, ready := range map[string]string{"workspaces": ".workspace", "history": ".record", "settings": ".setting"} {
		b.show(view)
		b.waitFor(query(ready))
		b.wantFit()
	}

	b.show("overview")
	b.click(card("a") + " .reason")
	b.press("no")
	f.engine.Update(func(s *api.Status) { s.Pending = s.Pending[1:] })
	b.waitText(card("a")+" .outcome", "No longer waiting")
	b.want(box(card("a")+" .outcome")+".top >= "+box(card("a")+" .answers")+".bottom", "true")

	f.Close()
	b.waitText("#offline", "out of date")
	b.eval("scrollTo(0, 1e6)")
	b.want("scrollY > 800 && "+box("#offline")+".top > 0", "true")
}
