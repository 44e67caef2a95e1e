package hook

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"path/filepath"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
)

// scene is a Source whose agent and watcher the test plays, on one goroutine.
type scene struct {
	*testing.T
	*Source
	workspace string
	env       map[string]string

	views    map[string]agent.Conversation
	finished []agent.Step
	lapses   []agent.Lapse
}

func newScene(t *testing.T, d dialect) *scene {
	workspace := filepath.Join(t.TempDir(), "shop")
	return &scene{
		T: t, Source: newSource(d, paths.Under(t.TempDir()), slog.New(slog.DiscardHandler)),
		workspace: workspace, env: map[string]string{"CLAUDE_PROJECT_DIR": workspace}, views: map[string]agent.Conversation{},
	}
}

func (s *scene) setup() Setup {
	return Setup{Home: filepath.Dir(s.workspace), Getenv: func(name string) string { return s.env[name] }}
}

// send gives the Source a payload, and takes in the news.
func (s *scene) send(payload []byte) waiter {
	defer s.look()
	return s.receive(s.dialect.understand(payload, s.setup()))
}

func (s *scene) look() {
	_, updates, _ := s.takeNews()
	for _, update := range updates {
		s.views[update.ID] = update.Conversation
		s.finished = append(s.finished, update.Finished...)
		for _, lapse := range update.Lapsed {
			s.lapses = append(s.lapses, lapse)
		}
	}
}

// sample is a payload in the form that Claude Code, Codex and Gemini CLI share.
type sample struct {
	Event      string            `json:"hook_event_name"`
	Session    string            `json:"session_id"`
	Cwd        string            `json:"cwd"`
	Transcript string            `json:"transcript_path,omitempty"`
	Mode       string            `json:"permission_mode,omitempty"`
	Prompt     string            `json:"prompt,omitempty"`
	Error      string            `json:"error,omitempty"`
	Tool       string            `json:"tool_name,omitempty"`
	CallID     string            `json:"tool_use_id,omitempty"`
	Input      map[string]string `json:"tool_input,omitempty"`

	Milliseconds int `json:"duration_ms,omitempty"`
}

const sessionID = "night"

func (p sample) in(workspace string) []byte {
	p.Session = cmp.Or(p.Session, sessionID)
	p.Cwd = workspace
	encoded, _ := json.Marshal(p) // Text always encodes.
	return encoded
}

func bash(event, line string) sample {
	return sample{Event: event, Mode: "default", Tool: "Bash", CallID: line, Input: map[string]string{"command": line}}
}

// commandPayload is the payload that comes before a command, or after it.
func commandPayload(name agent.Name, workspace, line string, isAfter bool) []byte {
	pick := func(before, after string) string { return map[bool]string{false: before, true: after}[isAfter] }
	switch name {
	case agent.Gemini:
		return sample{Event: pick("BeforeTool", "AfterTool"), Tool: "run_shell_command", Input: map[string]string{"command": line}}.in(workspace)
	case agent.Opencode:
		quoted := func(text string) string {
			encoded, _ := json.Marshal(text) // Text always encodes.
			return string(encoded)
		}
		args := `"args":{"command":` + quoted(line) + `}`
		return []byte(`{"type":"tool.execute.` + pick("before", "after") + `","cwd":` + quoted(workspace) +
			`,"input":{"tool":"bash","sessionID":"` + sessionID + `","callID":"1",` + args + `},"output":{` + args + `}}`)
	}
	return bash(pick("PreToolUse", "PostToolUse"), line).in(workspace)
}

func (s *scene) play(p sample) waiter { return s.send(p.in(s.workspace)) }

func (s *scene) view() agent.Conversation {
	s.look()
	return s.views[sessionID]
}

func (s *scene) prompt() agent.Prompt {
	s.Helper()
	prompts := s.view().Prompts
	if len(prompts) != 1 {
		s.Fatalf("the prompts are %+v, want one", prompts)
	}
	return prompts[0]
}

func openGate() (func(), error) { return func() {}, nil }

func (s *scene) give(p agent.Prompt, answer agent.Answer) {
	s.Helper()
	must(s.T, s.Answer(s.Context(), p, answer, openGate))
	s.look()
}

func (s *scene) wantVerdict(w waiter, want Decision) (got Verdict) {
	s.Helper()
	if len(w) == 0 {
		s.Fatalf("the hook still waits, want %q", want)
	}
	got = <-w
	if got.Decision != want {
		s.Fatalf("the verdict is %+v, want %q", got, want)
	}
	return got
}

func (s *scene) wantWaiting(w waiter) {
	s.Helper()
	if len(w) > 0 {
		s.Fatalf("the hook got %+v, want it to wait", <-w)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
