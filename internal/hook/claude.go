package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/hook/jsonc"
)

func claude() dialect {
	return dialect{
		Identity: agent.Identity{Agent: agent.Claude, Can: agent.Abilities{Accept: true, Stop: true, Send: true}, AsksBeforeEdits: true},
		overlap:  inTurn, decode: decodeClaude, encode: encodeClaude, readTranscript: readClaudeTranscript,
		folder: claudeFolder, traces: []string{"projects"}, registration: registerClaude, check: checkClaude,
		next: "Start Claude Code again if it is running.",
	}
}

func claudeFolder(s Setup) string {
	return cmp.Or(s.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(s.Home, ".claude"))
}

func registerClaude(s Setup) registration {
	const judged = "Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit"
	// The other tools that can leave a run waiting at a prompt are only watched.
	const watched = "^(" + judged + "|WebFetch|WebSearch|AskUserQuestion|ExitPlanMode|mcp__.*)$"
	brief := handler{Type: "command", Command: s.Program, Args: []string{"hook", "claude"}, Timeout: int(briefTimeout.Seconds())}
	waits := brief
	waits.Timeout = int(timeout.Seconds())
	wakes := waits
	wakes.AsyncRewake = true
	decides := waits
	decides.StatusMessage = waitingStatus
	return sharedFile{path: filepath.Join(claudeFolder(s), "settings.json"), agent: agent.Claude, program: s.Program, entries: []entry{
		{"SessionStart", "", brief}, {"UserPromptSubmit", "", brief},
		{"PreToolUse", judged, decides}, {"PermissionRequest", watched, waits},
		{"PostToolUse", watched, brief}, {"PostToolUseFailure", watched, brief},
		{"SubagentStart", "", brief}, {"SubagentStop", "", brief},
		{"Stop", "", brief}, {"StopFailure", "", wakes}, {"Notification", "idle_prompt", brief}, {"SessionEnd", "", brief},
	}}
}

type claudePayload struct {
	payload
	Turn         string             `json:"prompt_id"`
	Error        string             `json:"error"`
	Notification string             `json:"notification_type"`
	Milliseconds float64            `json:"duration_ms"`
	Tasks        *[]json.RawMessage `json:"background_tasks"`
	// Cursor and Copilot run Claude Code's hooks too, and add these.
	CursorVersion json.RawMessage `json:"cursor_version"`
	Timestamp     json.RawMessage `json:"timestamp"`
}

func decodeClaude(data []byte, s Setup) (Event, error) {
	var p claudePayload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, err
	}
	if p.CursorVersion != nil || p.Timestamp != nil && p.Turn == "" {
		return Event{}, errors.New("it is another program's")
	}
	inTerminal := s.Getenv("CLAUDE_CODE_ENTRYPOINT") == "cli" && s.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0"
	e := p.event()
	e.Turn = p.Turn
	e.Workspace = s.Getenv("CLAUDE_PROJECT_DIR")
	e.Call = p.call()
	switch p.Event {
	case "SessionStart", "SubagentStart":
		e.Kind = Started
	case "UserPromptSubmit":
		e.Kind = Message
		e.Text = cut(p.Prompt, maxText)
		e.Automatic = strings.HasPrefix(p.Prompt, "<task-notification>")
		e.Tasks = endedTasks(p.Prompt)
	case "PreToolUse":
		e.Kind = Before
		e.AsksItself = p.Mode == "default" || p.Mode == "plan"
		e.CanAsk = inTerminal && p.Subagent == "" && p.Mode != "dontAsk"
		// An accept would lift the limits of these modes, which the person has chosen.
		e.keepsMode = p.Mode == "plan" || p.Mode == "dontAsk"
	case "PermissionRequest":
		e.Kind = Asks
	case "PostToolUse", "PostToolUseFailure":
		e.Kind = After
		e.Call.Result = p.result()
		e.Call.Result.Took = time.Duration(p.Milliseconds * float64(time.Millisecond))
	case "Stop", "SubagentStop":
		e.Kind = TurnEnded
		e.Ending = done(p.Said)
		e.NoTasks = p.Tasks != nil && len(*p.Tasks) == 0
	case "StopFailure":
		e.Kind = TurnEnded
		e.Ending = claudeFailure(p.Error, p.Said, time.Now())
		e.Listens = inTerminal && p.Subagent == ""
	case "Notification":
		if p.Notification == "idle_prompt" { // No Stop follows an Esc.
			e.Kind = TurnEnded
			e.Ending = stopped()
		}
	case "SessionEnd":
		e.Kind = Ended
		if p.Reason != "other" {
			e.Ending = stopped()
		}
	default:
		return Event{}, unknown("event", p.Event)
	}
	return e, nil
}

func (p claudePayload) call() (call Call) {
	switch in := p.Input; p.Tool {
	case "":
	case "Bash", "Monitor":
		call = commandCall(in.text("command"), p.Cwd, "bash")
	case "PowerShell":
		call = commandCall(in.text("command"), p.Cwd, "powershell")
	case "Write":
		call = editCall(p.Cwd, in.text("file_path"), "", in.text("content"))
	case "Edit", "MultiEdit":
		call = editCall(p.Cwd, in.text("file_path"), in.text("old_string"), in.text("new_string"))
	case "NotebookEdit":
		call = editCall(p.Cwd, in.text("notebook_path"), "", in.text("new_source"))
	default:
		call = otherCall(p.Tool)
	}
	call.ID = p.CallID
	call.LeavesSandbox = p.Input.isTrue("dangerouslyDisableSandbox")
	return call
}

func (p claudePayload) result() Result {
	switch {
	case p.Event == "PostToolUseFailure":
		first, _, _ := strings.Cut(p.Error, "\n")
		result := resultOf(p.Error, numberAfter(first, "Exit code "))
		result.Failed = true
		return result
	case p.Response.has("backgroundTaskId"), p.Tool == "Monitor":
		return Result{Background: true}
	}
	return resultOf(p.Response.text("stdout")+p.Response.text("stderr"), new(0))
}

// endedTasks reads the message in which Claude Code tells its model that background commands have ended.
func endedTasks(message string) (tasks []Call) {
	tagged := func(text, tag string) string {
		_, rest, _ := strings.Cut(text, "<"+tag+">")
		value, _, _ := strings.Cut(rest, "</"+tag+">")
		return value
	}
	for _, notice := range strings.Split(message, "<task-notification>")[1:] {
		if id, status := tagged(notice, "tool-use-id"), tagged(notice, "status"); id != "" && status != "" {
			result := Result{ExitCode: numberAfter(tagged(notice, "summary"), "exit code "), Failed: status == "failed"}
			tasks = append(tasks, Call{ID: id, Result: result})
		}
	}
	return tasks
}

func claudeFailure(kind, message string, now time.Time) *agent.Ending {
	message = cmp.Or(message, kind)
	_, when, resets := strings.Cut(message, " resets ")
	switch {
	case kind == "rate_limit" && resets:
		return failed(message, agent.QuotaUsedUp, nextClockTime(when, now))
	case slices.Contains([]string{"rate_limit", "overloaded", "server_error"}, kind):
		return failed(message, agent.Passing, time.Time{})
	case kind == "max_output_tokens":
		return failed(message, agent.Limit, time.Time{})
	case kind == "unknown" || kind == "":
		return failed(message, agent.UnknownCause, time.Time{})
	}
	return failed(message, agent.Lasting, time.Time{})
}

// nextClockTime reads "3am (Europe/Paris)" or "3:30pm", which Claude Code gives in this computer's zone.
func nextClockTime(text string, now time.Time) time.Time {
	word, _, _ := strings.Cut(text, " ")
	for _, layout := range []string{"3pm", "3:04pm"} {
		if clock, err := time.Parse(layout, word); err == nil {
			next := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
			if next.Before(now) {
				return next.AddDate(0, 0, 1)
			}
			return next
		}
	}
	return time.Time{}
}

func encodeClaude(e Event, v Verdict) output {
	switch {
	case v.Decision == Continue:
		return output{stderr: v.Reason, status: 2} // This wakes the model, with that text.
	case v.Decision == Allow && e.keepsMode:
		return output{}
	}
	return output{reply: toolUseReply(e, v).halting(v)}
}

// readClaudeTranscript finds the person's Esc, which no hook reports.
func readClaudeTranscript(line []byte) Event {
	const mark = "[Request interrupted by user"
	var entry struct {
		Type    string `json:"type"`
		Turn    string `json:"promptId"`
		Message struct{ Content []struct{ Text string } }
	}
	if !bytes.Contains(line, []byte(mark)) || json.Unmarshal(line, &entry) != nil || entry.Type != "user" ||
		len(entry.Message.Content) == 0 || !strings.HasPrefix(entry.Message.Content[0].Text, mark) {
		return Event{}
	}
	return Event{Kind: TurnEnded, Turn: entry.Turn, Ending: stopped()}
}

func checkClaude(s Setup, workspace string) []Finding {
	users := filepath.Join(claudeFolder(s), "settings.json")
	if findings := checkStandardJSON(agent.Claude, users, true); findings != nil {
		return findings
	}
	project := filepath.Join(workspace, ".claude")
	// The first file that has the key decides.
	for _, path := range []string{filepath.Join(project, "settings.local.json"), filepath.Join(project, "settings.json"), users} {
		settings, _ := jsonc.Read[struct{ DisableAllHooks *bool }](path)
		switch {
		case settings.DisableAllHooks == nil:
		case *settings.DisableAllHooks:
			return []Finding{{Silences: true, Text: "disableAllHooks is set in " + path + ", so the hook does not run. Take that key out."}}
		default:
			return nil
		}
	}
	return nil
}
