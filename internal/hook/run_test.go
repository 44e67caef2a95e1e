package hook

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
)

const forcePush = "git push --force origin main"

// lonely is a computer on which no app runs.
type lonely struct {
	*testing.T
	dirs            paths.Dirs
	home, workspace string
}

func newLonely(t *testing.T) lonely {
	home := t.TempDir()
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ATTENDED",
		"CODEX_HOME", "GEMINI_CLI_HOME", "OPENCODE_CONFIG_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	l := lonely{t, paths.Under(filepath.Join(home, "yesman")), home, filepath.Join(home, "shop")}
	must(t, os.Mkdir(l.workspace, 0o700))
	return l
}

// call returns what the hook prints. Any status but 0 would mean something else to each agent.
func (l lonely) call(name agent.Name, payload io.Reader) string {
	l.Helper()
	var stdout, stderr strings.Builder
	if status := Run(l.Context(), name, Process{Dirs: l.dirs, Stdin: payload, Stdout: &stdout, Stderr: &stderr}); status != 0 {
		l.Errorf("the status is %d: %s", status, &stderr)
	}
	return stdout.String()
}

func (l lonely) propose(name agent.Name, line string) string {
	l.Helper()
	return l.call(name, bytes.NewReader(commandPayload(name, l.workspace, line, false)))
}

func isDenial(reply string) bool { return strings.Contains(strings.ToLower(reply), `decision":"deny"`) }

func withEachAgent(t *testing.T, test func(lonely, agent.Name)) {
	for _, d := range dialects() {
		t.Run(string(d.Agent), func(t *testing.T) { test(newLonely(t), d.Agent) })
	}
}

func TestWithNoAppTheHookTellsOnceAndDeniesWhatTheGuardHolds(t *testing.T) {
	withEachAgent(t, func(l lonely, name agent.Name) {
		if got, want := l.propose(name, "make"), `{"systemMessage":"`+notRunningNotice+`"}`+"\n"; got != want {
			l.Errorf("the first reply is %q, want %q", got, want)
		}
		if got := l.propose(name, "make"); got != "" {
			l.Errorf("the second reply is %q", got)
		}
		for _, line := range []string{forcePush, "yesman connect --remove --all"} {
			if got := l.propose(name, line); !isDenial(got) || !strings.Contains(got, "start YesMan") {
				l.Errorf("%q gets %q", line, got)
			}
		}
		writeFile(l.T, l.dirs.ConfigFile(), "guard.enabled = false\nnot a setting")
		if got := l.propose(name, forcePush); !isDenial(got) {
			l.Errorf("with broken settings it gets %q", got)
		}
	})
}

func TestWithNoAppClaudeCodeAsksInATerminal(t *testing.T) {
	l := newLonely(t)
	t.Setenv("CLAUDE_CODE_ENTRYPOINT", "cli")
	if got := l.propose(agent.Claude, forcePush); !strings.Contains(got, `"permissionDecision":"ask"`) {
		t.Errorf("the reply is %q", got)
	}
}

func TestWithNoAppOnlyAnEditOfTheHookIsHeld(t *testing.T) {
	l := newLonely(t)
	for path, isHeld := range map[string]bool{
		filepath.Join(l.workspace, "main.go"):           false,
		filepath.Join(l.home, "elsewhere", "notes.txt"): false,
		filepath.Join(l.home, ".codex", "hooks.json"):   true,
		l.dirs.ConfigFile():                             true,
	} {
		edit := sample{Event: "PreToolUse", Tool: "Write", Input: map[string]string{"file_path": path, "content": "{}"}}
		if got := l.call(agent.Claude, bytes.NewReader(edit.in(l.workspace))); isDenial(got) != isHeld {
			t.Errorf("an edit of %s gets %q", path, got)
		}
	}
}

func TestAPayloadThatIsNotUnderstoodGetsNoOpinionAndIsLogged(t *testing.T) {
	withEachAgent(t, func(l lonely, name agent.Name) {
		whole := string(commandPayload(name, l.workspace, "make", false))
		payloads := []string{
			"", "\n", "null", "[]", "{}", `"text"`, "\x00\xff", whole[:len(whole)/2], whole + "}",
			strings.Repeat("[", 1<<20),
			strings.ReplaceAll(whole, `"make"`, `["make"]`),
			strings.ReplaceAll(whole, `"`+sessionID+`"`, "7"),
			`{"hook_event_name":"NewInThisVersion","type":"new.event","session_id":"a"}`,
			`{"hook_event_name":"PreToolUse","session_id":"a","cwd":"/a","tool_name":"Teleport","tool_input":{"command":"make"}}`,
			`{"hook_event_name":"preToolUse","conversation_id":"a","cursor_version":"3.1","tool_name":"Shell","tool_input":{"command":"make"}}`,
			`{"timestamp":1798562830048,"cwd":"/a","toolName":"bash","toolArgs":"{\"command\":\"make\"}"}`,
		}
		for _, payload := range payloads {
			if got := l.call(name, strings.NewReader(payload)); got != "" {
				l.Errorf("%q gets %q", cut(payload, 200), got)
			}
		}
		log, err := os.ReadFile(l.dirs.LogFile())
		must(l.T, err)
		if got := bytes.Count(log, []byte("got no opinion")); got != len(payloads) {
			l.Errorf("%d of %d were logged:\n%s", got, len(payloads), log)
		}
	})
}

func TestAPayloadWithAByteOrderMarkIsJudged(t *testing.T) {
	withEachAgent(t, func(l lonely, name agent.Name) {
		payload := "\uFEFF" + string(commandPayload(name, l.workspace, forcePush, false)) + "\r\n"
		if got := l.call(name, strings.NewReader(payload)); !isDenial(got) {
			l.Errorf("the reply is %q", got)
		}
	})
}

func TestAHugePayloadIsReadToItsEndAndDenied(t *testing.T) {
	huge := make([]byte, maxPayload+1000)
	withEachAgent(t, func(l lonely, name agent.Name) {
		payload := bytes.NewReader(huge)
		if got := l.call(name, payload); !isDenial(got) || !strings.Contains(got, "64 MiB") || payload.Len() > 0 {
			l.Errorf("the reply is %q, with %d bytes unread", got, payload.Len())
		}
	})
}

func TestAReplyIsASCII(t *testing.T) {
	const want = `{"decision":"deny","reason":"d\u00e9j\u00e0 \ud83d\ude00"}` + "\n"
	if got := encodeGemini(Event{}, deny("déjà 😀")).reply.text(); got != want {
		t.Errorf("the reply is %q, want %q", got, want)
	}
}

func TestAPathIsResolvedInTheStyleOfItsDirectory(t *testing.T) {
	for _, test := range []struct{ cwd, path, want string }{
		{"/app", "", "/app"}, {"/app", "../lib/a.c", "/lib/a.c"}, {"/app", "/etc/hosts", "/etc/hosts"},
		{`D:\app`, "src/a.c", `D:\app\src\a.c`}, {`D:\app`, `C:/lib/a.c`, `C:\lib\a.c`}, {`D:\app`, `\lib\a.c`, `D:\lib\a.c`},
		{`\\server\share\app`, `a.c`, `\\server\share\app\a.c`}, {`\\server\share\app`, `\lib\a.c`, `\\server\share\lib\a.c`},
	} {
		if got := absolute(test.cwd, test.path); got != test.want {
			t.Errorf("%q in %q is %q, want %q", test.path, test.cwd, got, test.want)
		}
	}
}
