package demo

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/hook"
	"yesman/internal/hook/recording"
)

const terminalPace = 300 * time.Millisecond

// retelling puts the demo's story in the place of the recorded one, and leaves the calls' shape as it is.
var retelling = strings.NewReplacer(
	`"go"`, `"Update the dependencies"`,
	`echo hi > a.txt`, `npm outdated`,
	`rm b.txt`, `npm update`,
	`d.txt`, `.nvmrc`, `"new\n"`, `"24\n"`,
	`c.txt`, `package.json`, `"one"`, `"vitest"`, `"two"`, `"vitest run"`,
	`"Done."`, `"The dependencies are up to date."`,
)

// terminalAgent plays a recorded session of Claude Code to the hub, which takes it as it takes a real hook's calls.
type terminalAgent struct {
	site  website
	calls []recording.Call
}

func newTerminalAgent(site website) (terminalAgent, error) {
	calls, err := recording.Read(agent.Claude, "basic.tsv", string(site))
	return terminalAgent{site, calls}, err
}

// play makes each step's change between its two calls, unless the step was refused.
func (t terminalAgent) play(ctx context.Context, hub *hook.Hub) {
	var verdict hook.Verdict
	for _, call := range t.calls {
		payload := []byte(retelling.Replace(string(call.Payload)))
		var step toolCall
		if json.Unmarshal(payload, &step) != nil || step.Tool == "Read" { // YesMan hooks no reads.
			continue
		}
		if call.Event == "PostToolUse" && (verdict.Decision == hook.Deny || t.change(step) != nil) {
			continue
		}
		if !rest(ctx, terminalPace) {
			return
		}
		verdict = hub.Play(ctx, agent.Claude, string(t.site), payload)
	}
}

type toolCall struct {
	Tool  string                   `json:"tool_name"`
	Input struct{ Command string } `json:"tool_input"`
}

func (t terminalAgent) change(step toolCall) error {
	switch {
	case step.Input.Command == "npm update":
		return t.site.update()
	case step.Tool == "Write":
		return t.site.write(map[string]string{".nvmrc": "24"})
	case step.Tool == "Edit":
		return t.site.write(map[string]string{"package.json": strings.Replace(websiteFiles["package.json"], "vitest", "vitest run", 1)})
	}
	return nil
}
