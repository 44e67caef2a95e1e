package track_test

import (
	"log/slog"
	"testing"
	"time"

	"yesman/internal/agent/agenttest"
	"yesman/internal/dev/bubble"
	"yesman/lsclient/sim"
	"yesman/lsclient/sim/inmemory"
	"yesman/lsclient/track"
)

func TestTheTrackerKeepsTheSourcesContract(t *testing.T) {
	agenttest.RunWithin(t, bubble.Test, func(t *testing.T) agenttest.Subject {
		machine := new(inmemory.Machine)
		t.Cleanup(func() {
			machine.KillAll()
			time.Sleep(time.Minute) // The HTTP packages end their last goroutines by timers.
		})
		s := machine.Start(sim.Options{Generation: sim.App, Shared: true})
		s.Put(sim.Conversation{ID: "a", Folders: []string{project}})
		return agenttest.Subject{
			Source: track.New(machine, slog.New(slog.DiscardHandler)),
			Ask:    func(line string) { s.Append("a", command(line)) },
			Finish: func() {}, // The simulator ends a command as soon as it is accepted.
			Verdicts: func() (verdicts []bool) {
				for _, answer := range s.Answers(0, 0) {
					verdicts = append(verdicts, answer.Accept)
				}
				return verdicts
			},
		}
	})
}
