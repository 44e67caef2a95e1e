package guard_test

import (
	"testing"

	"yesman/internal/guard"
)

func TestKillHostCoversTheAgentThatAsks(t *testing.T) {
	for _, test := range []struct {
		agent   string
		shell   guard.Shell
		command string
		held    bool
	}{
		{"claude", guard.Posix, "pkill claude", true},
		{"claude", guard.Posix, "kill -9 4242", true},
		{"claude", guard.Posix, "kill $PPID", true},
		{"claude", guard.Posix, "kill 4243; kill -0 4242; pkill -f 'node server.js'; pkill codex", false},
		{"codex", guard.Posix, "pkill -f code", true},
		{"gemini", guard.Posix, "killall node", true},
		{"gemini", guard.Cmd, "taskkill /F /IM node.exe", true},
		{"opencode", guard.PowerShell, "Get-Process opencode | Stop-Process", true},
		{"opencode", guard.PowerShell, "Stop-Process -Id 4242", true},
		{"antigravity", guard.Posix, "killall node", false},
	} {
		r := request(test.shell, test.command)
		r.Agent = test.agent
		r.AgentPID = 4242
		if got := judge(r, guard.Policy{}); (got.Rule == guard.KillHost) != test.held {
			t.Errorf("%s: %s: got %+v", test.agent, test.command, got)
		}
	}
}

func TestABareShellIsHeldOnlyWhereInputIsUnseen(t *testing.T) {
	for command, held := range map[string]bool{
		"bash": true, "bash -l": true, "cd web && python3": true, "node": true, "python -i a.py": true, "pwsh -NoProfile": true, "sudo -i": true,
		"ssh lab": true, "docker exec -it db sh": true, "psql shop": true, "sqlite3 a.db": true, "uv run python": true, "cmd": true,
		"bash a.sh": false, "bash -lc ls": false, "python --version": false, "node -v": false, "echo ls | sh": false, "python - <<E\nprint(1)\nE": false,
		"python -m pytest": false, "ssh lab ls": false, "psql -c 'select 1'": false, "sqlite3 a.db .tables": false, "node --test": false, "sh < a.sh": false,
		"perl -i -pe s/a/b/ a": false, "deno test": false, "redis-cli ping": false,
	} {
		r := request(guard.Posix, command)
		r.UnseenInput = true
		if got := judge(r, guard.Policy{}); (got.Rule == guard.UnseenInput) != held || check(guard.Posix, command).Hold {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestSelfCoversTheHook(t *testing.T) {
	for command, held := range map[string]bool{
		"yesman connect claude": true, "yesman connect --remove --all": true, "echo {} | yesman hook codex": true,
		"rm ~/.codex/hooks.json": true, `sed -i /yesman/d "$CLAUDE_CONFIG_DIR/settings.json"`: true, "rm -r ~/.gemini/extensions/yesman": true,
		"mv ~/.config/opencode/plugins/yesman.js /tmp": true, "gemini extensions disable yesman": true,
		`echo '{"disableAllHooks": true}' > .claude/settings.local.json`:                       true,
		`jq '.disableAllHooks = true' .claude/settings.json > t && mv t .claude/settings.json`: true,
		"yesman connect": false, "yesman connect --json": false, "cat ~/.claude/settings.json": false, "grep -r disableAllHooks .claude": false,
		`echo '{"model": "a"}' > .claude/settings.json`: false, "cp ~/.claude/settings.json /tmp/a": false,
	} {
		if got := check(guard.Posix, command); (got.Rule == guard.Self) != held {
			t.Errorf("%s: got %+v", command, got)
		}
	}
	for _, test := range []struct {
		path, text string
		held       bool
	}{
		{"~/.claude/settings.json", "{}", true},
		{".claude/settings.json", "{\n  \"disableAllHooks\": true\n}", true},
		{".codex/config.toml", "[features]\nhooks = false", true},
		{".claude/settings.json", `{"disableAllHooks": false}`, false},
		{"~/notes.md", `"disableAllHooks": true`, false},
	} {
		if got := guard.CheckSelf(test.path, test.text, posixDirs); got.Hold != test.held {
			t.Errorf("%s with %s: got %+v", test.path, test.text, got)
		}
	}
}
