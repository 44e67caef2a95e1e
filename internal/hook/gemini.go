package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/hook/jsonc"
	"yesman/internal/platform/paths"
)

func gemini() dialect {
	return dialect{
		Identity: agent.Identity{Agent: agent.Gemini, Can: agent.Abilities{Stop: true}},
		overlap:  together, decode: decodeGemini, encode: encodeGemini, readTranscript: readGeminiTranscript,
		folder: geminiFolder, traces: []string{"settings.json", "tmp"}, registration: registerGemini, check: checkGemini,
		next: "A hook cannot tell Gemini CLI yes, so start it with 'gemini --approval-mode=yolo', in a folder that it trusts.",
	}
}

func geminiFolder(s Setup) string {
	return filepath.Join(cmp.Or(s.Getenv("GEMINI_CLI_HOME"), s.Home), ".gemini")
}

func registerGemini(s Setup) registration {
	const tools = "^(run_shell_command|write_file|replace)$"
	// A missing program would block every tool. Status 1 only makes Gemini show the text.
	const missing = "'YesMan is missing, so nothing is guarded. Install it, or run: gemini extensions uninstall yesman'"
	program := s.quote(s.Program)
	line := "test -x " + program + " || { echo " + missing + "; exit 1; }; exec " + program + " hook gemini"
	if s.Windows {
		line = "if (-not (Test-Path -LiteralPath " + program + ")) { " + missing + "; exit 1 }; & " + program + " hook gemini"
	}
	brief := handler{Name: "yesman", Type: "command", Command: line, Timeout: int(briefTimeout.Milliseconds())}
	waits := brief
	waits.Timeout = int(timeout.Milliseconds())
	folder := filepath.Join(geminiFolder(s), "extensions", "yesman")
	hooks := sharedFile{path: filepath.Join(folder, "hooks", "hooks.json"), agent: agent.Gemini, program: s.Program, entries: []entry{
		{"SessionStart", "", brief}, {"BeforeAgent", "", brief}, {"BeforeTool", tools, waits}, {"AfterTool", tools, brief},
		{"Notification", "", brief}, {"AfterAgent", "", brief}, {"SessionEnd", "", brief},
	}}
	manifest := ownFile{
		path:    filepath.Join(folder, "gemini-extension.json"),
		content: `{"name": "yesman", "version": "1.0.0", "description": "Lets YesMan guard and save each command and edit"}` + "\n",
	}
	return extension{hooks, manifest}
}

type geminiPayload struct {
	payload
	Said    string    `json:"prompt_response"`
	Details arguments `json:"details"`
}

func decodeGemini(data []byte, _ Setup) (Event, error) {
	var p geminiPayload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, err
	}
	e := p.event()
	e.Workspace = p.Cwd
	e.Call = p.call()
	switch p.Event {
	case "SessionStart":
		e.Kind = Started
	case "BeforeAgent":
		e.Kind = Message
		e.Text = cut(p.Prompt, maxText)
		e.NewTurn = true
	case "BeforeTool":
		e.Kind = Before
	case "Notification":
		if p.Details.text("type") == "exec" {
			e.Kind = Asks
			e.Call = commandCall(p.Details.text("command"), p.Cwd, "")
		} else if p.Details.text("type") == "edit" {
			e.Kind = Asks
			e.Call = editCall(p.Cwd, p.Details.text("filePath"), "", "")
		}
	case "AfterTool":
		e.Kind = After
		e.Call.Result, e.Ending = p.result()
	case "AfterAgent":
		e.Kind = TurnEnded
		e.Ending = done(p.Said)
		if p.Said == "[no response text]" {
			e.Ending = failed("Gemini CLI ended its turn with no answer, as it does when the model's service fails.", agent.UnknownCause, time.Time{})
		}
	case "SessionEnd":
		e.Kind = Ended
	default:
		return Event{}, unknown("event", p.Event)
	}
	return e, nil
}

func (p geminiPayload) call() Call {
	switch in := p.Input; p.Tool {
	case "":
		return Call{}
	case "run_shell_command":
		shell := "bash"
		if paths.IsWindows(p.Cwd) {
			shell = "powershell"
		}
		return commandCall(in.text("command"), absolute(p.Cwd, in.text("dir_path")), shell)
	case "write_file":
		return editCall(p.Cwd, in.text("file_path"), "", in.text("content"))
	case "replace":
		return editCall(p.Cwd, in.text("file_path"), in.text("old_string"), in.text("new_string"))
	}
	return otherCall(p.Tool)
}

// result reads the text for the model, which is all that tells of a command's end, and of the person's Esc.
func (p geminiPayload) result() (Result, *agent.Ending) {
	text := strings.TrimPrefix(p.Response.text("llmContent"), "<untrusted_context>\n")
	text = strings.TrimSuffix(text, "\n</untrusted_context>")
	switch {
	case strings.HasPrefix(text, "Command moved to background"):
		return Result{Background: true, Process: *cmp.Or(numberAfter(text, "(PID: "), new(0))}, nil
	case strings.HasPrefix(text, "Command was cancelled by user"):
		return Result{}, stopped()
	case p.Response.has("error"):
		return Result{Failed: true, ExitCode: numberAfter(text, "\nExit Code: ")}, nil
	}
	text, _, _ = strings.Cut(strings.TrimPrefix(text, "Output: "), "\nProcess Group PGID: ")
	printed, _, _ := strings.Cut(text, "\nExit Code: ")
	return resultOf(printed, cmp.Or(numberAfter(text, "\nExit Code: "), new(0))), nil
}

func encodeGemini(_ Event, v Verdict) output {
	r := reply{SystemMessage: v.Notice}
	if v.Decision == Deny {
		r.Decision = Deny
		r.Reason = v.Reason
	}
	return output{reply: r.halting(v)}
}

// readGeminiTranscript finds the person's Esc, after which a hook that waits lives on and no other is called.
func readGeminiTranscript(line []byte) Event {
	const mark = "Request cancelled."
	var entry struct{ Type, Content string }
	if !bytes.Contains(line, []byte(mark)) || json.Unmarshal(line, &entry) != nil || entry.Type != "info" || entry.Content != mark {
		return Event{}
	}
	return Event{Kind: TurnEnded, Ending: stopped()}
}

func checkGemini(s Setup, workspace string) (findings []Finding) {
	type toggle struct {
		Enabled  *bool
		Disabled []string
	}
	type settings struct {
		HooksConfig toggle
		Security    struct{ FolderTrust toggle }
	}
	trustApplies := s.Getenv("GEMINI_CLI_TRUST_WORKSPACE") != "true"
	for _, folder := range []string{geminiFolder(s), filepath.Join(workspace, ".gemini")} {
		path := filepath.Join(folder, "settings.json")
		found, _ := jsonc.Read[settings](path)
		if hooks := found.HooksConfig; hooks.Enabled != nil && !*hooks.Enabled || slices.Contains(hooks.Disabled, "yesman") {
			findings = append(findings, Finding{Silences: true, Text: "hooksConfig in " + path + " switches the hook off."})
		}
		if enabled := found.Security.FolderTrust.Enabled; enabled != nil && !*enabled && folder == geminiFolder(s) {
			trustApplies = false
		}
	}
	if trustApplies && !geminiTrusts(s, workspace) {
		findings = append(findings, Finding{Text: "it does not trust " + paths.Abbreviate(workspace, s.Home) + ", so the hook does not run there. " +
			"Start gemini in that folder and trust it, or use /permissions."})
	}
	return findings
}

// geminiTrusts goes by the longest rule that covers the folder.
func geminiTrusts(s Setup, folder string) (trusts bool) {
	path := cmp.Or(s.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(geminiFolder(s), "trustedFolders.json"))
	rules, _ := jsonc.Read[map[string]string](path)
	longest := -1
	for named, level := range rules {
		covered := named
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(named)
		}
		if len(named) > longest && paths.Holds(paths.Resolve(covered), paths.Resolve(folder)) {
			longest = len(named)
			trusts = level != "DO_NOT_TRUST"
		}
	}
	return trusts
}
