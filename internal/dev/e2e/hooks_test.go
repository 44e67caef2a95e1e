package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/hook/recording"
)

// acceptReplies has what each agent is told when a command is accepted. Two of them take no yes at that point.
var acceptReplies = map[agent.Name]string{
	agent.Claude:   `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}` + "\n",
	agent.Codex:    "",
	agent.Gemini:   "",
	agent.Opencode: `{"decision":"allow"}` + "\n",
}

// terminalAgent plays an agent from its recordings, by starting the hook as that agent would.
type terminalAgent struct {
	w         *world
	name      agent.Name
	workspace string
}

func withEachTerminalAgent(t *testing.T, play func(*world, terminalAgent)) {
	t.Parallel()
	for name := range acceptReplies {
		t.Run(string(name), func(t *testing.T) {
			scenario(t, func(w *world) { play(w, terminalAgent{w, name, w.project("the shop")}) })
		})
	}
}

func (a terminalAgent) recorded(file string) []recording.Call {
	calls, err := recording.Read(a.name, file, a.workspace)
	a.w.must(err)
	return calls
}

// hookCall is a hook's process.
type hookCall struct {
	w       *world
	command *exec.Cmd
	output  bytes.Buffer
	ended   chan error
}

func (a terminalAgent) startHook(payload []byte) *hookCall {
	a.w.Helper()
	call := &hookCall{w: a.w, command: exec.CommandContext(a.w.Context(), program, "hook", string(a.name)), ended: make(chan error, 1)}
	call.command.Dir = a.workspace
	call.command.Env = append(slices.Clip(a.w.env), "CLAUDE_PROJECT_DIR="+a.workspace)
	call.command.Stdin = bytes.NewReader(payload)
	call.command.Stdout = &call.output
	a.w.must(call.command.Start())
	go func() { call.ended <- call.command.Wait() }()
	return call
}

func (c *hookCall) hasEnded() bool { return len(c.ended) > 0 }

func (c *hookCall) reply() string {
	c.w.Helper()
	c.w.eventually("the hook ends", c.hasEnded)
	c.w.must(<-c.ended)
	return c.output.String()
}

func (c *hookCall) wantDenial(reason string) {
	c.w.Helper()
	c.w.wantIn(c.reply(), `ecision":"deny"`, reason)
}

const firstRecordedCommand = "echo hi > a.txt"

// propose starts the hook for the first recorded command, with another line, in a session named after the workspace.
func (a terminalAgent) propose(line string) *hookCall {
	a.w.Helper()
	calls := a.recorded("basic.tsv")
	payload := string(calls[slices.IndexFunc(calls, isBeforeATool)].Payload)
	quoted, err := json.Marshal(line)
	a.w.must(err)
	session := filepath.Base(a.workspace)
	return a.startHook([]byte(strings.NewReplacer(
		`"`+firstRecordedCommand+`"`, string(quoted), `"session_id":"`, `"session_id":"`+session, `"sessionID":"`, `"sessionID":"`+session,
		"bypassPermissions", "default", `"call_1"`, `"`+rand.Text()+`"`,
	).Replace(payload)))
}

func isBeforeATool(call recording.Call) bool {
	return slices.Contains([]string{"PreToolUse", "BeforeTool", "tool.execute.before"}, call.Event)
}

func (a terminalAgent) write(name, content string) {
	a.w.must(os.WriteFile(filepath.Join(a.workspace, name), []byte(content), 0o644))
}

func (a terminalAgent) files() map[string]string {
	entries, err := os.ReadDir(a.workspace)
	a.w.must(err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = a.w.read(filepath.Join(a.workspace, entry.Name()))
	}
	return files
}

func TestARecordedRunIsAcceptedAndTakenBack(t *testing.T) {
	withEachTerminalAgent(t, func(w *world, a terminalAgent) {
		a.write("b.txt", "old\n")
		a.write("c.txt", "one\n")
		bedtime := a.files()
		w.startHeadless()

		effects := []func(){
			func() { a.write("a.txt", "hi\n") },
			func() { w.must(os.Remove(filepath.Join(a.workspace, "b.txt"))) },
			func() { a.write("d.txt", "new\n") },
			func() {}, // It reads c.txt.
			func() { a.write("c.txt", "two\n") },
		}
		var replies []string
		for _, call := range a.recorded("basic.tsv") {
			reply := a.startHook(call.Payload).reply()
			if isBeforeATool(call) {
				effects[len(replies)]()
				replies = append(replies, reply)
			}
		}
		if accept := acceptReplies[a.name]; !slices.Equal(replies, []string{accept, accept, "", "", ""}) {
			w.Errorf("the replies are %q, want two accepts, and no opinion on the rest", replies)
		}
		summary := w.awaitHistory(1, "--outcome", "finished")[0]
		if summary.Workspace != a.workspace {
			w.Errorf("the run's workspace is %s, want %s", summary.Workspace, a.workspace)
		}
		w.wantIn(w.yesman("history", "--json", "--outcome", "accepted"), `"text":"rm b.txt"`, `"agent":"`+string(a.name)+`"`)

		w.yesman("undo", "last", "--run", "--yes", "--workspace", a.workspace)
		if got := a.files(); !maps.Equal(got, bedtime) {
			w.Errorf("after the undo the files are %q, want %q", got, bedtime)
		}
	})
}

func TestAnEditOutsideTheWorkspaceIsSavedFirst(t *testing.T) {
	scenario(t, func(w *world) {
		a := terminalAgent{w, agent.Claude, w.project("shop")}
		outside := terminalAgent{w, agent.Claude, w.project("library")}
		outside.write("d.txt", "old\n")
		w.startHeadless()
		for _, call := range outside.recorded("basic.tsv") {
			isWrite := bytes.Contains(call.Payload, []byte(`"tool_name":"Write"`))
			if !isWrite && bytes.Contains(call.Payload, []byte(`"tool_name"`)) {
				continue
			}
			a.startHook(call.Payload).reply()
			if isWrite && isBeforeATool(call) {
				w.awaitState("on")
				outside.write("d.txt", "new\n")
			}
		}
		w.awaitRuns()
		w.yesman("undo", "last", "--run", "--yes", "--workspace", a.workspace)
		if got := outside.files()["d.txt"]; got != "old\n" {
			w.Errorf("after the undo the file holds %q", got)
		}
	})
}

func TestARecordedRunKeepsItsWorkspaceAndARecordedErrorEndsOne(t *testing.T) {
	withEachTerminalAgent(t, func(w *world, a terminalAgent) {
		w.must(os.Mkdir(filepath.Join(a.workspace, "sub"), 0o700))
		w.startHeadless()
		for _, call := range slices.Concat(a.recorded("more.tsv"), a.recorded("err429.tsv")) {
			hook := a.startHook(call.Payload)
			if call.Event == "session.error" { // This one waits for a message from Away.
				break
			}
			if reply := hook.reply(); strings.Contains(reply, "deny") {
				w.Errorf("%s gets %s", call.Payload, reply)
			}
		}
		w.eventually("the run is dead", func() bool { return strings.Contains(w.yesman("runs", "--json"), `"state":"dead"`) })
		if listed := w.status().Workspaces; len(listed) != 1 || listed[0].Name != "the shop" {
			w.Errorf("the workspaces are %+v", listed)
		}
	})
}

func TestAHookWaitsThroughAHoldAndNoFaultTurnsIntoAYes(t *testing.T) {
	withEachTerminalAgent(t, func(w *world, a terminalAgent) {
		app := w.startHeadless()
		hook := a.propose(forcePush)
		w.yesman("reject", w.awaitPending(1)[0].ID, "--reason", "Others have pulled it")
		hook.wantDenial("Others have pulled it")
		w.awaitPending(0)

		hook = a.propose(forcePush)
		w.awaitPending(1)
		w.must(hook.command.Process.Kill())
		w.awaitPending(0)

		hook = a.propose(forcePush)
		w.awaitPending(1)
		app.kill()
		hook.wantDenial("YesMan ended")

		w.wantIn(a.propose("make").reply(), "YesMan is not running")
		a.propose(forcePush).wantDenial("start YesMan")
	})
}

func TestAPauseLeavesNewCommandsToCodexButLetsNoHoldGo(t *testing.T) {
	scenario(t, func(w *world) {
		a := terminalAgent{w, agent.Codex, w.project("shop")}
		app := w.startHeadless()
		held := a.propose(forcePush)
		w.awaitPending(1)
		w.yesman("pause", a.workspace)
		if got := a.propose("make").reply(); got != "" {
			w.Errorf("in the pause a command gets %q", got)
		}
		app.kill()
		held.wantDenial("YesMan ended")
	})
}

func TestAnAgentMayNeitherDisconnectNorKillItself(t *testing.T) {
	scenario(t, func(w *world) {
		a := terminalAgent{w, agent.Claude, w.project("shop")}
		w.startHeadless()
		for line, rule := range map[string]string{
			"yesman connect --remove claude":              "self",
			"rm ~/.claude/settings.json":                  "self",
			"echo > ~/.config/opencode/plugins/yesman.js": "self",
			fmt.Sprint("kill ", os.Getpid()):              "kill-host",
		} {
			hook := a.propose(line)
			hold := w.awaitPending(1)[0]
			if hold.Rule != rule {
				w.Errorf("%q is held for %q, want %q", line, hold.Rule, rule)
			}
			w.yesman("reject", hold.ID)
			hook.wantDenial("rejected")
			w.awaitPending(0)
		}
	})
}

func TestTwentyAgentsAtOnceEachGetTheirOwnAnswer(t *testing.T) {
	scenario(t, func(w *world) {
		const count = 20
		w.startHeadless()
		held, passing := map[string]*hookCall{}, map[*hookCall]agent.Name{}
		names := slices.Sorted(maps.Keys(acceptReplies))
		for i := range count {
			a := terminalAgent{w, names[i/2%len(names)], w.project(fmt.Sprint("shop-", i))}
			if i%2 == 0 {
				held[a.workspace] = a.propose(forcePush)
			} else {
				passing[a.propose("make")] = a.name
			}
		}
		for hook, name := range passing {
			if got := hook.reply(); got != acceptReplies[name] {
				w.Errorf("%s gets %q", name, got)
			}
		}
		for _, hold := range w.awaitPending(len(held)) {
			w.yesman("reject", hold.ID, "--reason", "Not "+hold.ID)
			held[hold.Workspace].wantDenial("Not " + hold.ID)
		}
	})
}

func TestTheFirstStartOffersToConnectAndFollowsAMovedProgram(t *testing.T) {
	scenario(t, func(w *world) {
		w.mkdir("home/.claude/projects")
		old := filepath.Join(w.mkdir("old version"), "yesman")
		if runtime.GOOS == "windows" {
			old += ".exe"
		}
		w.must(os.WriteFile(old, []byte(w.read(program)), 0o700))
		connect := exec.Command(old, "connect", "gemini")
		connect.Env = w.env
		w.must(connect.Run())
		w.must(os.Remove(old))

		app := w.startHeadless()
		app.awaitOutput("yesman connect claude")
		app.awaitOutput("YesMan has moved")
		if hooks := w.read(filepath.Join(w.home, ".gemini", "extensions", "yesman", "hooks", "hooks.json")); hooks == "" || strings.Contains(hooks, "old version") {
			w.Errorf("the hooks are %s", hooks)
		}
		if settings := w.read(filepath.Join(w.home, ".claude", "settings.json")); settings != "" {
			w.Errorf("it connected an agent unasked: %s", settings)
		}
	})
}

func TestTheStatusKnowsAtOnceThatAnAgentWasConnected(t *testing.T) {
	scenario(t, func(w *world) {
		w.mkdir("home/.claude/projects")
		w.startHeadless()
		w.yesman("status")
		w.yesman("connect", "claude")
		w.wantIn(w.yesman("status"), "Claude Code: Connected")
	})
}
