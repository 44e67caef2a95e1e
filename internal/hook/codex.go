package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
)

const codexReview = "Start codex and trust YesMan's hooks when it asks, or with /hooks. Until then Codex skips them in silence."

func codex() dialect {
	return dialect{
		Identity: agent.Identity{Agent: agent.Codex, Can: agent.Abilities{Accept: true, Stop: true}},
		overlap:  goesOn, decode: decodeCodex, encode: encodeCodex, readTranscript: readCodexTranscript,
		folder: codexFolder, traces: []string{"config.toml", "sessions"}, check: checkCodex, next: codexReview,
		registration: func(s Setup) registration { return registerCodex(s) },
	}
}

func codexFolder(s Setup) string {
	return cmp.Or(s.Getenv("CODEX_HOME"), filepath.Join(s.Home, ".codex"))
}

func registerCodex(s Setup) sharedFile {
	const tools = "^(Bash|apply_patch)$"
	line := s.quote(s.Program) + " hook codex"
	if s.Getenv(paths.HomeVariable) != "" { // Codex's daemon gives hooks the environment of its first launch.
		line += " " + HomeFlag + " " + s.quote(s.Dirs.State)
	}
	brief := handler{Type: "command", Command: line, Timeout: int(briefTimeout.Seconds())}
	if s.Windows {
		brief.Command = "& " + line
		brief.CommandWindows = brief.Command
	}
	waits, last := brief, brief
	waits.Timeout = int(timeout.Seconds())
	waits.StatusMessage = waitingStatus
	last.Timeout = 3 // Codex allows these no more.
	return sharedFile{path: filepath.Join(codexFolder(s), "hooks.json"), agent: agent.Codex, program: s.Program, entries: []entry{
		{"SessionStart", "", brief}, {"UserPromptSubmit", "", brief},
		{"PreToolUse", tools, waits}, {"PermissionRequest", tools, waits}, {"PostToolUse", tools, brief},
		{"SubagentStart", "", brief}, {"SubagentStop", "", brief},
		{"Stop", "", brief}, {"Interrupt", "", last}, {"SessionEnd", "", last},
	}}
}

type codexPayload struct {
	payload
	Turn       string `json:"turn_id"`
	ParentCall string `json:"parent_tool_use_id"`
	Remote     bool   `json:"tool_target_is_remote"`
}

func decodeCodex(data []byte, s Setup) (Event, error) {
	var p codexPayload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, err
	}
	e := p.event()
	e.Turn = p.Turn
	e.Call = p.call()
	if p.Event != "SubagentStop" { // That names the parent's.
		e.Transcript = p.Transcript
	}
	if p.Tool == "" { // A call's cwd is its own directory.
		e.Workspace = p.Cwd
	}
	switch p.Event {
	case "SessionStart", "SubagentStart":
		e.Kind = Started
	case "UserPromptSubmit":
		e.Kind = Message
		e.Text = cut(p.Prompt, maxText)
	case "PreToolUse":
		e.Kind = Before
		e.AsksItself = p.Mode == "default"
	case "PermissionRequest":
		e.Kind = Asks
		e.TakesAccept = codexAskRules(s, p.Cwd) == ""
	case "PostToolUse":
		e.Kind = After
		e.Call.Result = resultOf(p.Response.whole, nil)
	case "Stop", "SubagentStop":
		e.Kind = TurnEnded
		e.Ending = done(p.Said)
	case "Interrupt":
		e.Kind = TurnEnded
		e.Ending = stopped()
	case "SessionEnd":
		e.Kind = Ended
	default:
		return Event{}, unknown("event", p.Event)
	}
	return e, nil
}

func (p codexPayload) call() (call Call) {
	switch {
	case p.Tool == "":
	case p.Tool == "Bash":
		call = commandCall(p.Input.text("command"), p.Cwd, "")
		call.UnseenInput = true // write_stdin fires no hook.
	case p.Tool == "apply_patch" && !p.Remote:
		call = patchCall(p.Cwd, p.Input.text("command"))
	default:
		call = otherCall(p.Tool)
	}
	call.ID = p.CallID
	call.Replaces = p.ParentCall
	return call
}

func encodeCodex(e Event, v Verdict) output {
	if v.Decision == Allow && e.Kind == Before {
		return output{} // Codex takes an accept only once it asks.
	}
	return output{reply: toolUseReply(e, v)}
}

// readCodexTranscript finds the start folder, exit codes, the ends of background commands, refusals and errors.
func readCodexTranscript(line []byte) Event {
	var entry struct {
		Type    string
		Payload struct {
			Type, Cwd string
			Turn      string `json:"turn_id"`
			Item      struct {
				Type, ID, Status string
				ExitCode         *int   `json:"exit_code"`
				Output           string `json:"aggregated_output"`
			}
			Error *codexError
		}
	}
	has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
	if has(`_call_output"`) && has("exec_command failed") && has("CreateProcess") {
		return Event{Kind: NotStarted}
	}
	isWanted := has(`"event_msg"`) || has(`"session_meta"`)
	if !isWanted || json.Unmarshal(line, &entry) != nil {
		return Event{}
	}
	switch p := entry.Payload; {
	case entry.Type == "session_meta":
		return Event{Workspace: p.Cwd}
	case p.Type == "item_completed" && p.Item.Type == "CommandExecution":
		result := resultOf(p.Item.Output, p.Item.ExitCode)
		result.NeverRan = p.Item.Status == "declined"
		return Event{Kind: After, Call: Call{ID: p.Item.ID, Result: result}}
	case p.Type == "task_complete" && p.Error != nil:
		return Event{Kind: TurnEnded, Turn: p.Turn, Ending: failed(p.Error.Message, p.Error.cause(), time.Time{})}
	}
	return Event{}
}

type codexError struct {
	Message string
	// Info is a word, or an object with a word as its key.
	Info json.RawMessage `json:"codex_error_info"`
}

func (e codexError) cause() agent.Cause {
	info := string(e.Info)
	switch status := numberAfter(info, `"http_status_code":`); {
	case status != nil:
		return causeOf(*status)
	case strings.Contains(info, "usage_limit"):
		return agent.QuotaUsedUp
	case strings.Contains(info, "server_"), strings.Contains(info, "connection_"), strings.Contains(info, "disconnected"):
		return agent.Passing
	case strings.Contains(info, "unauthorized"), strings.Contains(info, "bad_request"):
		return agent.Lasting
	}
	return agent.UnknownCause
}

// codexAskRules returns a file that has a rule which makes Codex ask, or that cannot be read.
func codexAskRules(s Setup, cwd string) string {
	asks := regexp.MustCompile(`(?m)^[^#\n]*decision\s*=\s*["']prompt["']`)
	folders := []string{codexFolder(s)}
	for _, folder := range withParents(cwd) {
		folders = append(folders, filepath.Join(folder, ".codex"))
	}
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(folder, "rules"))
		for _, file := range files {
			path := filepath.Join(folder, "rules", file.Name())
			if filepath.Ext(path) != ".rules" {
				continue
			}
			if rules, err := os.ReadFile(path); err != nil || asks.Match(rules) {
				return path
			}
		}
	}
	return ""
}

func checkCodex(s Setup, workspace string) (findings []Finding) {
	var config struct {
		Features struct{ Hooks *bool }
		Hooks    struct {
			State map[string]struct {
				TrustedHash string `toml:"trusted_hash"`
				Enabled     *bool
			}
		}
	}
	path := filepath.Join(codexFolder(s), "config.toml")
	text, _ := os.ReadFile(path)
	_ = toml.Unmarshal(text, &config) // What cannot be read shows no review.
	reviewed := map[string]bool{}
	for key, state := range config.Hooks.State {
		if file, position, found := strings.Cut(key, "hooks.json:"); found && paths.Key(paths.Resolve(file)) == paths.Key(paths.Resolve(codexFolder(s))) {
			reviewed[strings.ReplaceAll(position, "_", "")] = state.TrustedHash != "" && (state.Enabled == nil || *state.Enabled)
		}
	}
	hooks := registerCodex(s)
	findings = checkStandardJSON(agent.Codex, hooks.path, false)
	switch {
	case slices.ContainsFunc(hooks.positions(), func(position string) bool { return !reviewed[strings.ToLower(position)] }):
		findings = append(findings, Finding{Silences: true, Text: "its hooks have not all been reviewed, or are switched off. " + codexReview})
	case isNewer(hooks.path, seenFile(s.Dirs, agent.Codex)): // Only Codex can tell whether a review is that of the present entry.
		findings = append(findings, Finding{Text: "its hook has not called since " + hooks.path + " changed, which may need a new review. " + codexReview})
	}
	if config.Features.Hooks != nil && !*config.Features.Hooks {
		findings = append(findings, Finding{Silences: true, Text: "features.hooks is false in " + path + ", so the hook does not run."})
	}
	if file := codexAskRules(s, workspace); file != "" {
		findings = append(findings, askRuleFinding(agent.Codex, file))
	}
	return findings
}

// isNewer is false unless both files exist.
func isNewer(path, other string) bool {
	info, err := os.Stat(path)
	otherInfo, otherErr := os.Stat(other)
	return err == nil && otherErr == nil && info.ModTime().After(otherInfo.ModTime())
}
