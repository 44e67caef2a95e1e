package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

// These tests hold the promises of the release c5c39fa. They also pass with
// that release itself in YESMAN_TEST_PROGRAM.

const releasedHistory = "history-2026-12.jsonl"

func (w *world) releasedFile(name string) string {
	w.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "c5c39fa", name))
	w.must(err)
	return string(content)
}

func TestReleasedSettingsAndHistoryOpenWhole(t *testing.T) {
	scenario(t, func(w *world) {
		w.configure(w.releasedFile("config.toml"))
		checked := w.exits(0, "config", "check")
		printed := strings.Split(checked.stdout, "\n")
		for line := range strings.Lines(w.releasedFile("config-check.toml")) {
			at := slices.Index(printed, strings.TrimSuffix(line, "\n"))
			if at < 0 {
				w.Fatalf("%q is missing or out of order in:\n%s", line, checked.stdout)
			}
			printed = printed[at+1:]
		}

		for remark := range strings.Lines(checked.stderr) {
			w.wantIn(remark, "names a folder that does not exist") // The file was written on another machine.
		}

		written := w.releasedFile(releasedHistory)
		w.must(os.WriteFile(filepath.Join(w.dirs.State, releasedHistory), []byte(written), 0o600))
		if got := w.yesman("history", "--json"); got != written {
			w.Errorf("the history reads as:\n%s", got)
		}
		table := w.exits(0, "history")
		if rows := strings.Count(table.stdout, "\n") - 1; rows != strings.Count(written, "\n") || table.stderr != "" {
			w.Errorf("the table has %d rows, with these remarks: %s", rows, table.stderr)
		}
		w.awaitHistory(1, "--since", "2026-12-01", "--workspace", "website", "--outcome", "rejected", "--grep", "not again")
	})
}

// releasedFlags has every command of the release, with its flags.
var releasedFlags = map[string]string{
	"": "--headless --version", "run": "--headless", "demo": "--headless --for", "quit": "", "install": "", "uninstall": "",
	"autostart on": "", "autostart off": "", "autostart status": "",
	"status": "--json", "pause": "--all", "resume": "--all", "toggle": "--all",
	"pending": "--json", "accept": "", "reject": "--reason", "open": "--print", "quota": "--json",
	"history":     "--json --since --workspace --outcome --grep",
	"check":       "--jsonl --shell --workspace --cwd --home",
	"config path": "", "config check": "", "config edit": "",
	"launch": "--print --list --init", "doctor": "", "version": "", "completion": "",
}

func TestReleasedCommandsAndFlagsRemain(t *testing.T) {
	scenario(t, func(w *world) {
		for command, flags := range releasedFlags {
			help := w.yesman(strings.Fields("help " + command)...)
			w.wantIn(help, strings.TrimRight("Usage:\n  yesman "+command, " "))
			for flag := range strings.FieldsSeq(flags) {
				if !regexp.MustCompile(`(?m)^ +(-\w, )?` + flag + ` `).MatchString(help) {
					w.Errorf("yesman %s has lost %s", command, flag)
				}
			}
		}
	})
}

func TestReleasedExitStatusesRemain(t *testing.T) {
	scenario(t, func(w *world) {
		for status, commands := range [][]string{
			0: {"version", "--version", "history", "config path", "config check", "check ls", "completion bash", "launch --list"},
			1: {"check reboot --shell posix", "config check missing.toml"},
			2: {"bogus", "status --bogus", "config", "accept", "history --since never", "history --outcome none", "completion csh"},
			3: {"status", "pending", "quota", "pause --all", "resume --all", "toggle --all", "accept a", "reject a", "open --print", "quit"},
		} {
			for _, command := range commands {
				w.exits(status, strings.Fields(command)...)
			}
		}
		w.startHeadless()
		w.exits(1, "accept", "0123456789")
		w.exits(1, "pause", "no-such-workspace")
		w.exits(0, "quit")
	})
}

// jsonType returns one letter for each type of value, and "" for none.
func jsonType(value json.RawMessage) string {
	first := string(value[:min(len(value), 1)])
	switch {
	case first == "f":
		return "t"
	case strings.ContainsAny(first, "-0123456789"):
		return "0"
	}
	return first
}

// wantShape fails unless got has every key of want, with a value of the same type.
func (w *world) wantShape(where string, want, got json.RawMessage) {
	w.Helper()
	switch {
	case jsonType(want) != jsonType(got):
		w.Errorf("%s was like %s and is %q", where, want, got)
	case want[0] == '{':
		fields := decode[map[string]json.RawMessage](w, string(got))
		for key, value := range decode[map[string]json.RawMessage](w, string(want)) {
			w.wantShape(where+"."+key, value, fields[key])
		}
	case want[0] == '[' && string(want) != "[]":
		items := append(decode[[]json.RawMessage](w, string(got)), nil)
		w.wantShape(where+"[0]", decode[[]json.RawMessage](w, string(want))[0], items[0])
	}
}

func TestReleasedJSONKeysRemain(t *testing.T) {
	scenario(t, func(w *world) {
		shop, website := w.openTwoProjects()
		w.startHeadless()
		shop.propose("npm test").awaitAccept()
		shop.server.Append(shop.ID, sim.Failure("The model is overloaded."))
		shop.Idle = true
		shop.server.Put(shop.Conversation)
		w.awaitHistory(1, "--outcome", "finished")
		website.propose(forcePush)
		w.awaitPending(1)

		firstRecord := func(lines, outcome string) string {
			return regexp.MustCompile(`.*"outcome":"` + outcome + `".*`).FindString(lines)
		}
		status, history := w.yesman("status", "--json"), w.yesman("history", "--json")
		for where, texts := range map[string][2]string{
			"status":   {w.releasedFile("status.json"), status},
			"dead run": {`{"dead_runs":[{"workspace":"","title":"","error":""}]}`, status},
			"pending":  {w.releasedFile("pending.json"), w.yesman("pending", "--json")},
			"accept":   {firstRecord(w.releasedFile(releasedHistory), "accepted"), firstRecord(history, "accepted")},
			"run":      {firstRecord(w.releasedFile(releasedHistory), "finished"), firstRecord(history, "finished")},
			"death":    {`{"error":""}`, firstRecord(history, "finished")},
			"check":    {w.releasedFile("check.json"), w.feed(`{"command":"`+forcePush+`"}`, "check", "--jsonl")},
		} {
			w.wantShape(where, json.RawMessage(texts[0]), json.RawMessage(texts[1]))
		}
		w.wantIn(status, `"state":"needs-you"`, `"state":"on"`)
		w.yesman("quit")

		w.start("demo", "--headless")
		w.eventually("the demo has a quota", func() bool { return strings.Contains(w.try(w.home, "quota", "--json").stdout, "remaining") })
		w.wantShape("quota", json.RawMessage(w.releasedFile("quota.json")), json.RawMessage(w.yesman("quota", "--json")))
		w.yesman("quit")
	})
}

// feed runs a subcommand that must succeed on this input.
func (w *world) feed(input string, args ...string) string {
	w.Helper()
	command := exec.CommandContext(w.Context(), program, args...)
	command.Dir, command.Env, command.Stdin = w.home, w.env, strings.NewReader(input+"\n")
	output, err := command.Output()
	w.must(err)
	return string(output)
}
