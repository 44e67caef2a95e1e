package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/lsclient/sim"
)

func TestADeadRunIsToldAndContinued(t *testing.T) {
	scenario(t, func(w *world) {
		shop, phone := w.openProject("shop-api"), w.newPhone()
		w.startHeadless(phone.setting)
		if got := w.awaitRuns("shop-api working")[0]; got.Workspace != shop.Folders[0] || got.Title != shop.Title || time.Since(got.Since) > time.Minute {
			w.Errorf("the run is %+v", got)
		}
		w.exits(1, "continue", "shop")

		shop.end(sim.Errored, sim.NoCapacity()) // It dies before its first prompt.
		if got := phone.await("dead"); got.Outcome != "finished" || !strings.Contains(got.Message, "A run ended on an error in shop-api") {
			w.Errorf("the alert is %+v", got)
		}
		w.awaitRuns("shop-api dead")
		w.wantIn(w.yesman("status"), "Run ended on an error", "yesman continue")
		shop.server.wantNoMoreMessages(0)

		w.wantIn(w.yesman("continue", "shop"), "Continued")
		w.wantIn(shop.server.awaitMessages(1).Text, "Continue")
		w.awaitRuns("shop-api working")
		w.awaitState("on")
		if got := w.awaitHistory(1, "--outcome", "sent")[0]; got.Kind != "message" || got.By != "user" {
			w.Errorf("the record is %+v", got)
		}

		shop.end(sim.Errored, sim.SignedOut())
		phone.await("dead", "dead")
		w.awaitState("needs-you")
		w.yesman("dismiss", "shop")
		w.awaitRuns()
		w.awaitState("on")
		shop.server.wantNoMoreMessages(1)
	})
}

func TestAStallIsToldAndStopped(t *testing.T) {
	scenario(t, func(w *world) {
		const hanging = "npx vitest"
		shop, phone := w.openProject("shop-api"), w.newPhone()
		w.startHeadless(phone.setting)
		shop.play(sim.Run{Line: hanging, Lasts: true, Output: "3 passed\nWaiting for file changes...\n"}).awaitAccept()
		w.configure(`notifications = "off"`, phone.setting, `stall_after = "1s"`)
		w.wantIn(phone.await("stall").Message, hanging, "Waiting for file changes...")
		if got := w.awaitRuns("shop-api stalled")[0]; got.Text != hanging {
			w.Errorf("the run is %+v", got)
		}
		w.wantIn(w.yesman("runs"), hanging, "Waiting for file changes...")
		w.awaitHistory(1, "--outcome", "stalled")

		w.wantIn(w.exits(1, "stop", "beef").stderr, "'yesman runs' lists")
		w.wantIn(w.yesman("stop", "shop"), "Stopped")
		if !shop.server.State(shop.ID).Idle {
			w.Error("the stop was confirmed before it had happened")
		}
		w.awaitRuns()
		w.awaitState("on")
		phone.await("stall")
	})
}

func TestTheEmergencyBrake(t *testing.T) {
	for name, generation := range map[string]sim.Generation{"app": sim.App, "early IDE": sim.EarlyIDE} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				folders := []string{w.project("shop-api"), w.project("website")}
				s := w.spawn(sim.Options{Generation: generation, Folders: folders})
				shop, website := s.chat(folders[0]), s.chat(folders[1])
				s.Put(sim.Conversation{ID: "subagent", Parent: shop.ID})
				s.Append("subagent", sim.Thoughts(1)...)
				w.startHeadless()
				w.awaitRuns("shop-api working", "website working")
				w.yesman("pause", "website")

				w.wantIn(w.yesman("stop", "--all"), "stopped 2 runs")
				for _, id := range []string{shop.ID, website.ID, "subagent"} {
					if !s.State(id).Idle {
						w.Errorf("%s still runs", id)
					}
				}
				w.awaitWorkspaces("shop-api paused", "website paused")
			})
		})
	}
}

func TestAPlanWaitsForProceed(t *testing.T) {
	scenario(t, func(w *world) {
		shop, phone := w.openProject("shop-api"), w.newPhone()
		w.startHeadless(phone.setting)
		w.awaitRuns("shop-api working")
		shop.end(sim.Finished, sim.App.Plan("Split the cart"))
		phone.await("plan")
		w.awaitRuns("shop-api plan")
		plan := w.awaitPending(1)[0]
		w.wantIn(plan.Kind+": "+plan.Text, "plan: Split the cart")
		w.yesman("reject", plan.ID, "--reason", "Keep it in one file.")
		w.wantIn(shop.server.awaitMessages(1).Text, "Keep it in one file.")

		w.awaitRuns("shop-api working")
		shop.end(sim.Finished, sim.App.Plan("Tidy the cart"))
		phone.await("plan", "plan")
		plan = w.awaitPending(1)[0]
		w.wantIn(w.yesman("accept", plan.ID), "told to proceed")
		if got := shop.server.awaitMessages(2); got.Approves != sim.PlanURI {
			w.Errorf("the message is %+v", got)
		}
		w.exits(1, "accept", plan.ID)
		w.awaitRuns("shop-api working")
	})
}

func TestAQuestionIsAnswered(t *testing.T) {
	scenario(t, func(w *world) {
		shop, phone := w.openProject("shop-api"), w.newPhone()
		w.startHeadless(phone.setting)
		question := shop.ask(sim.Choice("Which browsers?", true, "Firefox", "Safari", "Edge"))
		phone.await("question")
		w.awaitRuns("shop-api waiting")
		id := w.awaitPending(1)[0].ID
		w.wantIn(w.yesman("pending"), "Which browsers?", "2. Safari")
		w.wantIn(w.exits(1, "answer", id, "--option", "4").stderr, "choose from 1 to 3")
		w.yesman("answer", id, "--option", "1", "--option", "3")
		if got := question.awaitAnswer().Replies; !slices.Equal(got, []string{"Firefox", "Edge"}) {
			w.Errorf("the replies are %q", got)
		}

		w.awaitPending(0)
		question = shop.ask(sim.Choice("Which port?", false, "80", "443"))
		w.yesman("answer", w.awaitPending(1)[0].ID, "--text", "Use 8080.")
		if got := question.awaitAnswer().Replies; !slices.Equal(got, []string{"Use 8080."}) {
			w.Errorf("the replies are %q", got)
		}
	})
}

func TestAnUnaskedCommandIsRecordedAndTold(t *testing.T) {
	scenario(t, func(w *world) {
		shop, phone := w.openProject("shop-api"), w.newPhone()
		w.startHeadless(phone.setting)
		shop.propose("npm ci").awaitAccept()
		shop.play(sim.Run{Line: "npm test", Unasked: true})
		shop.play(sim.Run{Line: forcePush, Unasked: true})
		phone.await("unguarded")
		ran := w.awaitHistory(2, "--outcome", "ran")
		if ran[0].By != "antigravity" || ran[0].Rule != "" || ran[1].Rule == "" {
			w.Errorf("the records are %+v", ran)
		}
		w.awaitState("needs-you")
		shown := w.yesman("status") + w.yesman("status", "--json") + w.yesman("runs") + w.read(phone.file) + w.ownFiles()
		w.wantIn(shown, "shop-api: 2 commands ran unasked", "past the guard", "as an Ask rule")
		if strings.Contains(shown, password) {
			w.Errorf("the password is in:\n%s", shown)
		}
		w.yesman("dismiss", w.status().Unguarded[0].ID)
		w.awaitState("on")
	})
}

func TestTheRecordsOfARun(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		shop.end(sim.Finished)
		shop.server.Write(shop.ID, "Deploy with TOKEN="+password)
		w.startHeadless()
		shop.play(sim.Run{Line: "npm ci"}).awaitAccept()
		slow := shop.play(sim.Run{Line: "npm test", Lasts: true})
		slow.awaitAccept()
		w.awaitHistory(2, "--outcome", "accepted")
		shop.server.Finish(shop.ID, slow.index, 3)
		shop.play(sim.Run{Line: "npm run dev", Daemon: true}).awaitAccept()
		shop.end(sim.Finished, sim.Reply("One test fails."))

		want := summary{Accepted: 3, Failed: 1, Asked: "Deploy with TOKEN=•••", Said: "One test fails."}
		if got := w.awaitHistory(1, "--outcome", "finished")[0].Run; got != want {
			w.Errorf("the summary is %+v", got)
		}
		accepted := w.awaitHistory(3, "--outcome", "accepted")
		exited := func(r record, code int) bool { return r.ExitCode != nil && *r.ExitCode == code }
		if !exited(accepted[0], 0) || !exited(accepted[1], 3) || accepted[2].ExitCode != nil {
			w.Error("want the exit codes 0, 3 and none")
		}
		w.awaitRuns()
	})
}

func TestARestartInMidRunCountsNothingTwice(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		first := w.startHeadless()
		shop.play(sim.Run{Line: "npm ci"}).awaitAccept()
		shop.play(sim.Run{Line: "npm ls", Unasked: true})
		held := shop.play(sim.Run{Line: discard})
		w.awaitHistory(3)
		first.kill()

		w.startHeadless()
		w.yesman("accept", w.awaitPending(1)[0].ID)
		held.awaitAccept()
		shop.play(sim.Run{Line: "npm test"}).awaitAccept()
		shop.end(sim.Finished, sim.Reply("Done."))
		if got := w.awaitHistory(1, "--outcome", "finished")[0].Run; got.Accepted != 3 || got.Held != 1 {
			w.Errorf("the summary is %+v", got)
		}
		w.awaitHistory(1, "--outcome", "held")
		w.awaitHistory(1, "--outcome", "ran")
		w.yesman("quit")

		w.startHeadless()
		shop.server.awaitTwoPolls()
		w.awaitHistory(1, "--outcome", "finished")
	})
}
