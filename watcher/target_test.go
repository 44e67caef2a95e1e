package watcher_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/platform/paths/pathstest"
	"yesman/internal/policy"
	"yesman/lsclient/sim"
)

func block(path, setting string) string {
	return fmt.Sprintf("[[workspace]]\npath = '%s'\n%s\n", path, setting)
}

func TestAPausedWorkspaceIsKnownByAnySpelling(t *testing.T) {
	for _, cwd := range []string{"~/b", "../b", "~/b/src", "./src/../../b/", "file://" + projectB} {
		t.Run(cwd, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.serve(sim.Faults{})
				w.Pause(projectB, 0)
				w.play(s, "a", sim.Command("make", cwd))
				w.expectAnswers(s)
				w.expectPending(policy.RulePaused)
				w.expectError(w.accept(w.Status().Pending[0].ID), "paused")
			})
		})
	}
}

func TestAPausedWorkspaceIsKnownThroughLinks(t *testing.T) {
	inWorld(t, "", func(w *world) {
		own, paused := w.folder(), w.folder()
		inward, outward := filepath.Join(own, "next-door"), filepath.Join(w.folder(), "link")
		pathstest.Link(w, paused, inward)
		w.check(os.Symlink(paused, outward) == nil, "the second link failed")
		s := w.start(sim.Options{})
		s.Put(in("a", own))
		w.Pause(outward, 0)
		w.wait(soon)
		w.play(s, "a", sim.Command("through a link", inward), sim.Command("by the real path", paused))
		w.expectAnswers(s)
		w.expectPending(policy.RulePaused, policy.RulePaused)
	})
}

func TestTheSettingsAreThoseOfWhereItRuns(t *testing.T) {
	holdsMake, noGuard := `guard.hold = ["make*"]`, "guard.enabled = false"
	for name, c := range map[string]struct {
		settings, conversation, line, cwd string
		want                              []guard.Rule
	}{
		"spanning, B holds":             {block(projectB, holdsMake), "both", "make", projectB, []guard.Rule{guard.UserHold}},
		"spanning, A has no guard":      {block(projectA, noGuard), "both", destructive, projectB, []guard.Rule{guard.DeleteOutside}},
		"spanning, only A holds":        {block(projectA, holdsMake), "both", "make", projectB, nil},
		"spanning, in A":                {block(projectB, holdsMake), "both", "make", projectA + "/src", nil},
		"spanning, folder unknown":      {block(projectB, holdsMake), "both", "make", "", []guard.Rule{guard.UserHold}},
		"spanning, outside both":        {block(projectA, noGuard), "both", destructive, "/srv", []guard.Rule{guard.DeleteOutside}},
		"subagent, B holds":             {block(projectB, holdsMake), "sub", "make", projectB, []guard.Rule{guard.UserHold}},
		"subagent, A has no guard":      {block(projectA, noGuard), "sub", destructive, "", []guard.Rule{guard.DeleteOutside}},
		"a visitor obeys its host":      {block(projectB, holdsMake), "a", "make", "../b", []guard.Rule{guard.UserHold}},
		"a visitor keeps its own guard": {block(projectB, noGuard), "a", destructive, projectB, []guard.Rule{guard.DeleteOutside}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, c.settings, func(w *world) {
				s := w.serve(sim.Faults{})
				s.Put(in("both", projectA, projectB), sim.Conversation{ID: "sub", Parent: "a", Folders: []string{projectB}})
				w.play(s, c.conversation, sim.Command(c.line, c.cwd))
				w.expectPending(c.want...)
				w.check(len(s.answered()) == 1-len(c.want), "the answers are %q", s.answered())
			})
		})
	}
}

func TestAlwaysAllowGoesWhereItWouldWork(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(in("both", projectA, projectB))
		w.play(s, "both", sim.Command(destructive, projectB), command(destructive))
		pending := w.expectPending(guard.DeleteOutside, guard.DeleteOutside)
		w.check(pending[0].Allowable && pending[0].AllowIn == projectB, "the hold in B is %+v", pending[0])
		w.check(!pending[1].Allowable, "one entry cannot let it pass in both: %+v", pending[1])
	})
}

func TestAHoldWithNoFolderStaysWhereItWasAsked(t *testing.T) {
	inWorld(t, block(projectA, `guard.reject_after = "1m"`), func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(in("nowhere"))
		w.play(s, "nowhere", sim.Command(destructive, projectA), sim.Command("ls", projectB))
		held := w.expectPending(guard.DeleteOutside)[0]
		w.check(held.Workspace == projectA && held.AllowIn == projectA && w.Status().Workspaces[0].Pending == 1, "the hold is %+v", held)
		w.Pause(projectB, 0)
		w.wait(time.Minute)
		w.expectAnswers(s, "ls", "rejected "+destructive)
		w.check(w.eventsOf(history.Rejected)[0].Workspace == projectA, "the rejection is not A's")
	})
}

func TestSettingsThatVanishReleaseNothing(t *testing.T) {
	inWorld(t, `guard.hold = ["make*"]`, func(w *world) {
		s := w.serve(sim.Faults{})
		w.play(s, "a", command("make deploy"))
		gone := config.Defaults()
		gone.Gone = true
		w.SetSettings(gone, nil)
		w.Pause(projectA, 0)
		w.wait(soon)
		w.Resume(projectA)
		w.play(s, "b", command("ls"))
		w.wait(long)
		w.expectAnswers(s, "ls")
		w.expectPending(guard.UserHold)
		told := w.interruptions()
		w.check(len(told) == 2 && told[1].Kind == history.KindProblem && len(w.Status().Problems) == 1, "the person was told %+v", told)

		w.configure(`notifications = "each"`)
		w.wait(0)
		w.expectAnswers(s, "ls", "make deploy")
		w.expectState(api.On)
		w.check(len(w.Status().Problems) == 0, "the problem stays")
	})
}

func TestAnOrphanThatFindsItsParentKeepsItsHoldAndCounts(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		sub := sim.Conversation{ID: "sub", Parent: "late"}
		s.Put(sub)
		w.play(s, "sub", command("ls"), command(destructive))
		s.Put(in("late", projectB))
		w.wait(soon)
		held := w.expectPending(guard.DeleteOutside)[0]
		w.check(held.Workspace == projectB && w.reject(held.ID, "") == nil, "the hold is %+v", held)
		s.Put(idle(sub), idle(in("late", projectB)))
		w.wait(soon)
		w.expectOutcomes(history.Accepted, history.Held, history.Rejected, history.Finished)
		summary := w.eventsOf(history.Finished)[0]
		w.check(summary.Conversation == "late" && summary.Run.Accepted == 1 && summary.Run.Held == 1, "the summary is %+v", summary.Run)
	})
}

func TestAWindowThatClosesInMidRunIsForgotten(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(idle(in("b", projectB)), sim.Conversation{ID: "sub", Parent: "a"})
		w.play(s, "sub", command(destructive))
		s.Kill()
		w.wait(15 * time.Minute)
		w.expectWorkspaces()
		w.check(w.Conversations() == 0, "%d conversations are still known", w.Conversations())
		w.check(len(w.Status().DeadRuns) == 1, "the morning would not show its death: %+v", w.Status())

		s = w.serve(sim.Faults{})
		w.check(len(w.Status().DeadRuns) == 0, "it is back at work, and still shown dead")
		s.Kill()
		w.wait(25 * time.Hour)
		w.check(len(w.Status().Runs) == 0 && w.Families() == 0, "%d families are left: %+v", w.Families(), w.Status().Runs)
	})
}

func TestAHoldAtTheTurnLimitOutlastsAccidents(t *testing.T) {
	for name, accident := range map[string]func(*world){
		"the settings vanish": func(w *world) {
			gone := config.Defaults()
			gone.Gone = true
			w.SetSettings(gone, nil)
		},
		"YesMan restarts": (*world).relaunch,
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "guard.turn_limit = 2", func(w *world) {
				s := w.work(sim.App)
				w.play(s, "a", command("before"))
				s.Write("a", "And this")
				w.play(s, "a", command("1"), command("2"), command("3"))
				accident(w)
				w.wait(long)
				w.expectAnswers(s, "before", "1", "2")
				w.check(w.accept(w.expectPending(policy.RuleTurnLimit)[0].ID) == nil, "the accept failed")
				accident(w)
				w.wait(soon)
				w.play(s, "a", command("4"))
				w.expectAnswers(s, "before", "1", "2", "3", "4")
			})
		})
	}
}

func TestAFamilyJoinsItsParentOnlyOnce(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(sim.Conversation{ID: "sub", Parent: "late"}, sim.Conversation{ID: "inner", Parent: "sub"})
		w.wait(soon)
		s.Put(in("late", projectB))
		w.wait(soon)
		s.Remove("inner")
		w.wait(15 * time.Minute)
		w.play(s, "sub", command("ls"))
		w.expectAnswers(s, "ls")
	})
}

func TestAnOrphanThatFindsItsParentDuringAStopBlocksNothing(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{StopDelay: 5 * time.Second})
		s.Put(sim.Conversation{ID: "sub", Parent: "late"})
		w.wait(soon)
		go func() { _ = w.Stop(w.Context(), "sub") }()
		w.wait(time.Second)
		s.Put(in("late", projectB))
		w.wait(long)
		w.play(s, "late", command("ls"))
		w.expectAnswers(s, "ls")
	})
}
