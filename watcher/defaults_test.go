package watcher_test

import (
	"testing"

	"yesman/internal/guard"
	"yesman/internal/policy"
	"yesman/lsclient/sim"
)

func TestThePersonsOwnAskRuleIsHonouredByDefault(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.work(sim.App)
		w.play(s, "a", run(sim.Run{Line: "pwd", Unasked: true}), sim.AskedByRule(command("helm list"), "command(helm)"))
		w.expectPending("ide-ask-rule")
		w.check(len(w.Status().Unasked) == 1, "the advice has gone, though only one program asks")
		w.play(s, "a", sim.AskedByRule(command("ls"), "command(*)"))
		w.expectAnswers(s, "ls")
		w.check(len(w.Status().Unasked) == 0, "the advice stays, though it was followed")
	})
}

func TestOnlyAConversationsOwnScratchFolderIsTemporary(t *testing.T) {
	inWorld(t, "", func(w *world) {
		const own = "rm -rf " + home + "/.gemini/antigravity/brain/a/scratch/try"
		s := w.work(sim.App)
		w.play(s, "a", command(own), command("rm -rf "+home+"/.gemini/antigravity/brain/b"))
		w.expectAnswers(s, own)
		w.expectPending(guard.DeleteOutside)
	})
}

func TestThePersonSettlesAnyPermissionButAStandingGrant(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.work(sim.App)
		for _, action := range []string{"download_url", "custom", "escalate_admin", "execute_url"} {
			for _, settle := range []func(string) error{w.accept, func(id string) error { return w.reject(id, "No") }} {
				w.play(s, "a", sim.Permission(action, "target"))
				pending := w.Status().Pending
				w.check(len(pending) == 1 && settle(pending[0].ID) == nil, "%s cannot be settled: %+v", action, pending)
			}
		}
		w.play(s, "a", sim.Grant("command", "git"))
		grant := w.expectPending(policy.RuleIDEOnly)[0]
		w.expectError(w.accept(grant.ID), "accepted only in Antigravity")
		w.check(w.reject(grant.ID, "") == nil && len(s.Answers(0, 0)) == 9, "the answers are %v", s.answered())
	})
}
