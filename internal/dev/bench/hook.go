package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"yesman/internal/platform/paths"
)

const hookCalls = 300

// claudeEvent has the keys that Claude Code sends with a command.
type claudeEvent struct {
	Session string `json:"session_id"`
	Turn    string `json:"prompt_id"`
	Cwd     string `json:"cwd"`
	Mode    string `json:"permission_mode"`
	Event   string `json:"hook_event_name"`
	Tool    string `json:"tool_name"`
	Call    string `json:"tool_use_id"`
	Input   struct {
		Command string `json:"command"`
	} `json:"tool_input"`
}

// measureHook times the whole process. An empty Node runs in turn with it, so that both meet the same load.
func measureHook(b *bench) error {
	workspace, err := b.tempDir()
	if err != nil {
		return err
	}
	if _, err := b.startApp(os.Stderr); err != nil {
		return err
	}
	var before, after, node []time.Duration
	event := claudeEvent{Session: "bench", Turn: "1", Cwd: workspace, Mode: "default", Tool: "Bash"}
	for call := range hookCalls {
		event.Call = strconv.Itoa(call)
		event.Input.Command = "grep -rn order-" + event.Call + " src | head -n 20"

		event.Event = "PreToolUse"
		reply, took, err := b.callHook(event)
		if err != nil {
			return err
		}
		if !bytes.Contains(reply, []byte(`"permissionDecision":"allow"`)) {
			return fmt.Errorf("the hook answered %q", reply)
		}
		before = append(before, took)

		event.Event = "PostToolUse"
		_, took, err = b.callHook(event)
		if err != nil {
			return err
		}
		after = append(after, took)

		emptyNode := exec.Command("node", "-e", "")
		emptyNode.Env = []string{} // A variable such as NODE_EXTRA_CA_CERTS would slow it down.
		_, took, err = timeProcess(emptyNode)
		if err != nil {
			return err
		}
		node = append(node, took)
	}
	limit := median(node) / 4
	b.report("an empty Node", spread(node), "", true)
	b.report("before a command that only reads", spread(before), "a quarter of Node's; aim for 5 ms", median(before) <= limit)
	b.report("after it", spread(after), "", true)
	return nil
}

func (b *bench) callHook(event claudeEvent) (reply []byte, took time.Duration, err error) {
	payload, err := json.Marshal(event)
	if err != nil {
		return nil, 0, err
	}
	hook := exec.Command(b.program, "hook", "claude")
	hook.Stdin = bytes.NewReader(payload)
	hook.Env = []string{paths.HomeVariable + "=" + b.appHome, "HOME=" + filepath.Join(b.appHome, "home"), "CLAUDE_PROJECT_DIR=" + event.Cwd}
	return timeProcess(hook)
}

func timeProcess(program *exec.Cmd) (output []byte, took time.Duration, err error) {
	start := time.Now()
	output, err = program.Output()
	return output, time.Since(start), err
}

func spread(times []time.Duration) string {
	return fmt.Sprintf("median %.1f ms, slowest %.1f ms", median(times).Seconds()*1e3, slices.Max(times).Seconds()*1e3)
}
