package watcher_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/internal/history"
	"yesman/lsclient/sim"
)

func TestADeathOutlastsASubagentThatStirs(t *testing.T) {
	for name, away := range map[string]bool{"told": false, "retried": true} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, slowPolls, func(w *world) {
				s, sub := w.work(sim.App), sim.Conversation{ID: "sub", Parent: "a"}
				w.SetAway(away, 0)
				s.End("a", sim.Errored, sim.NoCapacity())
				w.wait(soon)
				s.Put(sub)
				w.wait(soon)
				s.Put(idle(sub))
				w.wait(aWhile)
				if away {
					w.expectMessages(s, "Continue")
					w.expectTold()
				} else {
					w.expectRuns("a dead")
					w.expectTold(history.Finished)
				}
			})
		})
	}
}

func TestAwayTakesTheResetFromTheQuotaIfTheErrorHasNone(t *testing.T) {
	for name, knownAfter := range map[string]time.Duration{"at once": 0, "later": time.Minute} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, slowPolls+always, func(w *world) {
				s, quota := w.work(sim.App), remaining(0)
				quota.Buckets[0].ResetTime = timestamppb.New(time.Now().Add(time.Hour))
				time.AfterFunc(knownAfter, func() { s.SetQuota(quota) })
				s.End("a", sim.Errored, sim.ModelError("RESOURCE_EXHAUSTED", 429, "You have exhausted your quota on this model."))
				w.wait(50 * time.Minute)
				w.expectRuns("a retrying")
				w.expectMessages(s)
				w.wait(12 * time.Minute)
				w.expectMessages(s, "Continue")
				w.check((len(w.interruptions()) == 0) == (knownAfter == 0), "the person was told %+v", w.interruptions())
			})
		})
	}
}

func TestAwayTellsWhenItFailsOnADeathThatItTookOver(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		s := w.work(sim.App)
		s.SetFaults(failing(sim.SendMessage, sim.Refuse))
		s.End("a", sim.Errored, sim.NoCapacity())
		w.wait(soon)
		w.SetAway(true, 0)
		w.wait(2 * aWhile)
		w.expectRuns("a dead")
		w.expectTold(history.Finished, history.Finished)
		w.check(s.Calls()[sim.SendMessage] == 6, "the calls are %v", s.Calls())
	})
}
