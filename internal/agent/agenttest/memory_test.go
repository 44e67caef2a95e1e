package agenttest_test

import (
	"testing"

	"yesman/internal/agent"
	"yesman/internal/agent/agenttest"
	"yesman/internal/dev/bubble"
)

func TestMemoryKeepsTheContract(t *testing.T) {
	agenttest.RunWithin(t, bubble.Test, func(*testing.T) agenttest.Subject {
		source := agenttest.NewMemory(agent.Identity{Agent: agent.Claude})
		source.Put(agent.Conversation{ID: "a", Folders: []string{"/app"}})
		var last agent.Prompt
		return agenttest.Subject{
			Source: source,
			Ask:    func(line string) { last = source.Ask("a", agenttest.Command(line)) },
			Finish: func() { source.Finish("a", agent.Step{Index: last.Index, Command: agent.Command{Line: last.Text}}) },
			Verdicts: func() (verdicts []bool) {
				for _, answer := range source.Answers() {
					verdicts = append(verdicts, answer.Accept)
				}
				return verdicts
			},
		}
	})
}
