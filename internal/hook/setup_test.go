package hook

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/hook/jsonc"
	"yesman/internal/platform/paths"
	"yesman/internal/platform/paths/pathstest"
)

// user is somebody with an empty home and an installed YesMan.
type user struct {
	*testing.T
	Setup
	env map[string]string
}

func newUser(t *testing.T) *user {
	u := &user{T: t, env: map[string]string{}}
	u.Setup = Setup{
		Home: t.TempDir(), Getenv: func(name string) string { return u.env[name] }, Dirs: paths.Under(t.TempDir()), Windows: runtime.GOOS == "windows",
	}
	u.install("Dev's Programs & $more")
	return u
}

// install puts a program in a new folder. On Unix it prints its arguments.
func (u *user) install(dir string) {
	u.Program = filepath.Join(u.TempDir(), dir, "yesman")
	if u.Windows {
		u.Program += ".exe"
	}
	writeFile(u.T, u.Program, "#!/bin/sh\necho \"$@\"\n")
	must(u.T, os.Chmod(u.Program, 0o700))
}

func (u *user) path(name string) string { return filepath.Join(u.Home, filepath.FromSlash(name)) }

func (u *user) connect(names ...agent.Name) {
	u.Helper()
	for _, name := range names {
		_, err := u.Connect(name)
		must(u.T, err)
	}
}

func (u *user) files() map[string]string {
	files := map[string]string{}
	must(u.T, filepath.WalkDir(u.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path) // A link to nothing counts as empty.
			files[path] = string(content)
		}
		return err
	}))
	return files
}

func (u *user) wantFiles(want map[string]string) {
	u.Helper()
	if got := u.files(); !maps.Equal(got, want) {
		u.Errorf("the files are %q, want %q", got, want)
	}
}

var all = []agent.Name{agent.Claude, agent.Codex, agent.Gemini, agent.Opencode}

func TestConnectingTwiceChangesNothingAndRemovingLeavesNothing(t *testing.T) {
	for _, isWindows := range []bool{false, true} {
		u := newUser(t)
		u.Windows = isWindows
		u.connect(all...)
		connected := u.files()
		for _, name := range all {
			if report, err := u.Connect(name); err != nil || !strings.Contains(report, "already connected") {
				t.Errorf("the second time: %q, %v", report, err)
			}
		}
		u.wantFiles(connected)
		if lines := u.RemoveAll(); len(lines) != len(all) {
			t.Errorf("removing says %q", lines)
		}
		u.wantFiles(nil)
	}
}

func TestEachAgentsVariableMovesItsFile(t *testing.T) {
	u := newUser(t)
	elsewhere := t.TempDir()
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"} {
		u.env[name] = elsewhere
	}
	u.connect(all...)
	u.wantFiles(nil)
	for _, name := range []string{"settings.json", "hooks.json", ".gemini/extensions/yesman/hooks/hooks.json", "opencode/plugins/yesman.js"} {
		if !exists(filepath.Join(elsewhere, name)) {
			t.Errorf("%s is missing", name)
		}
	}
}

func TestASharedFileKeepsAllElseAndComesBackByteForByte(t *testing.T) {
	const theirs = `{"type": "command", "command": "other-tool hook claude"}`
	for name, content := range map[string]string{
		"one line":           `{"z":1,"a":[2]}`,
		"comments":           "// Mine\n{\n  /* first */ \"z\": 1, // one\n  \"a\": 2 // two\n}\n// end\n",
		"only a comment":     "{\n  // nothing yet\n}\n",
		"a trailing comma":   "{\n\t\"z\": 1,\n}\n",
		"a mark and CRLF":    "\uFEFF{\r\n    \"z\": \"é\"\r\n}\r\n",
		"hooks of their own": "{\n  \"hooks\": {\n    \"PreToolUse\": [\n      {\"hooks\": [" + theirs + "]}\n    ]\n  },\n  \"z\": 1e400\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			path := u.path(".claude/settings.json")
			writeFile(t, path, content)
			u.connect(agent.Claude)
			connected := u.files()[path]
			if !u.IsConnected(agent.Claude) || !isSubsequence(content, connected) {
				t.Errorf("the file is now:\n%s", connected)
			}
			if strings.Contains(content, "\r\n") && strings.Count(connected, "\n") != strings.Count(connected, "\r\n") {
				t.Errorf("the line ends are mixed: %q", connected)
			}
			u.RemoveAll()
			u.wantFiles(map[string]string{path: content})
		})
	}
}

func TestConnectSaysWhenTheAgentWillSkipTheFile(t *testing.T) {
	for _, test := range []struct {
		agent               agent.Name
		file, content, want string
	}{
		{agent.Claude, ".claude/settings.json", "{} // mine", "comments or trailing commas"},
		{agent.Claude, ".claude/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{agent.Claude, ".claude/settings.json", "\uFEFF{}", ""},
		{agent.Codex, ".codex/hooks.json", `{"hooks": {},}`, "comments or trailing commas"},
		{agent.Codex, ".codex/hooks.json", "\uFEFF{}", "byte-order mark"},
	} {
		u := newUser(t)
		writeFile(t, u.path(test.file), test.content)
		report, err := u.Connect(test.agent)
		if guards := u.Guards(test.agent, u.Home); err != nil || !strings.Contains(report, test.want) || guards != (test.want == "") {
			t.Errorf("with %q it says %q, %v; it guards: %t", test.content, report, err, guards)
		}
	}
}

func isSubsequence(part, whole string) bool {
	for _, c := range part {
		_, rest, found := strings.Cut(whole, string(c))
		if !found {
			return false
		}
		whole = rest
	}
	return true
}

func TestAFileThatCannotBeEditedIsRefusedWithTheCause(t *testing.T) {
	for cause, test := range map[string]struct {
		content string
		mode    fs.FileMode
	}{
		"line 2":             {"{\n\"a\": }", 0o600},
		"in UTF-8":           {"\xff\xfe{\x00}\x00", 0o600},
		"hold a JSON object": {"[]", 0o600},
		"is not an object":   {`{"hooks": []}`, 0o600},
		"is not a list":      {`{"hooks": {"Stop": {}}}`, 0o600},
		"read-only":          {`{"a": 1}`, 0o400},
	} {
		t.Run(cause, func(t *testing.T) {
			u := newUser(t)
			path := u.path(".codex/hooks.json")
			writeFile(t, path, test.content)
			must(t, os.Chmod(path, test.mode))
			if _, err := u.Connect(agent.Codex); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
				t.Errorf("the error is %v", err)
			}
			u.wantFiles(map[string]string{path: test.content})
		})
	}
}

func TestALinkStaysALink(t *testing.T) {
	u := newUser(t)
	link, target := u.path(".claude/settings.json"), u.path("dotfiles/claude.json")
	writeFile(t, target, "{}\n")
	must(t, os.Mkdir(filepath.Dir(link), 0o700))
	pathstest.Link(t, target, link)
	u.connect(agent.Claude)
	if !strings.Contains(u.files()[target], "PreToolUse") {
		t.Error("the link's target lacks the hook")
	}
	u.RemoveAll()
	u.wantFiles(map[string]string{link: "{}\n", target: "{}\n"})

	must(t, os.Remove(target))
	if _, err := u.Connect(agent.Claude); err == nil || !strings.Contains(err.Error(), "is a link to a file that does not exist") {
		t.Errorf("the error is %v", err)
	}
}

func (u *user) hookLine(name agent.Name, event string) string {
	u.Helper()
	d, err := dialectOf(name)
	must(u.T, err)
	file, err := jsonc.Read[struct{ Hooks map[string][]group }](d.registration(u.Setup).file())
	must(u.T, err)
	return file.Hooks[event][0].Hooks[0].Command
}

func TestAShellStartsTheProgramWhateverItsPath(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs sh")
	}
	u := newUser(t)
	u.env[paths.HomeVariable] = u.Dirs.State
	u.connect(agent.Codex, agent.Gemini)
	geminiLine := u.hookLine(agent.Gemini, "BeforeTool")
	for line, want := range map[string]string{
		u.hookLine(agent.Codex, "PreToolUse"): "hook codex --home " + u.Dirs.State + "\n",
		geminiLine:                            "hook gemini\n",
	} {
		if got, err := exec.Command("sh", "-c", line).Output(); err != nil || string(got) != want {
			t.Errorf("%s prints %q, %v", line, got, err)
		}
	}

	must(t, os.Remove(u.Program))
	missing := exec.Command("sh", "-c", geminiLine)
	if said, _ := missing.Output(); missing.ProcessState.ExitCode() != 1 || !strings.Contains(string(said), "YesMan is missing") {
		t.Errorf("without the program it says %q and ends with %v; above 1, Gemini CLI blocks every tool", said, missing.ProcessState)
	}
}

func TestPowerShellIsToldToRunTheQuotedPath(t *testing.T) {
	u := newUser(t)
	u.Windows = true
	u.Program = `C:\Users\Pat O'Neil\yesman.exe`
	u.connect(agent.Codex)
	if got, want := u.hookLine(agent.Codex, "PreToolUse"), `& 'C:\Users\Pat O''Neil\yesman.exe' hook codex`; got != want {
		t.Errorf("the line is %s, want %s", got, want)
	}
}

func TestAnUpgradeThatMovesTheProgramTakesTheHooksAlong(t *testing.T) {
	u := newUser(t)
	u.connect(all...)
	old, before := u.Program, u.files()
	u.install("second version")
	_, err := u.Mend(false)
	must(t, err)
	u.wantFiles(before) // The first copy is still there, and may be the one that the person wants.

	must(t, os.Remove(old))
	for _, name := range all {
		if found := u.Check(name, u.Home); len(found) != 1 || !found[0].Silences || !strings.Contains(found[0].Text, "which is gone") {
			t.Errorf("%s has the findings %+v", name, found)
		}
	}
	if reports, err := u.Mend(false); err != nil || len(reports) != len(all) {
		t.Fatalf("mending gives %q, %v", reports, err)
	}
	mended := u.files()
	u.RemoveAll()
	u.connect(all...)
	u.wantFiles(mended)
}

func TestCheckFindsWhatKeepsAHookFromWorking(t *testing.T) {
	for _, test := range []struct {
		agent               agent.Name
		file, content, want string
	}{
		{agent.Claude, "shop/.claude/settings.json", `{"disableAllHooks": false}`, ""},
		{agent.Claude, "shop/.claude/settings.local.json", "\uFEFF{\"disableAllHooks\": true} // quiet", "disableAllHooks"},
		{agent.Codex, ".codex/config.toml", "", "reviewed"},
		{agent.Codex, ".codex/config.toml", "[features]\nhooks = false", "features.hooks"},
		{agent.Codex, ".codex/rules/a.rules", `prefix_rule(pattern=["rm"], decision="prompt")`, "singles commands out"},
		{agent.Gemini, ".gemini/trustedFolders.json", `{}`, "does not trust"},
		{agent.Gemini, ".gemini/trustedFolders.json", `{"HOME": "TRUST_FOLDER"}`, ""},
		{agent.Gemini, ".gemini/trustedFolders.json", `{"HOME": "TRUST_FOLDER", "HOME/shop": "DO_NOT_TRUST"}`, "does not trust"},
		{agent.Gemini, ".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, "hooksConfig"},
		{agent.Opencode, "shop/opencode.jsonc", `{"permission": {"bash": {"*": "ask", "ls": "allow"}}}`, ""},
		{agent.Opencode, "shop/opencode.jsonc", `{"permission": {"bash": {"git push *": "ask"}}}`, "singles commands out"},
	} {
		u := newUser(t)
		u.connect(test.agent)
		writeFile(t, u.path(test.file), strings.ReplaceAll(test.content, "HOME", filepath.ToSlash(u.Home)))
		if got := u.findings(test.agent); !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("with %s in %s the findings are %q, want %q", test.content, test.file, got, test.want)
		}
	}
}

func TestCodexsReviewIsInDoubtOnceTheHooksHaveChanged(t *testing.T) {
	u := newUser(t)
	u.connect(agent.Codex)
	var state string
	for _, position := range registerCodex(u.Setup).positions() {
		state += "[hooks.state.'" + u.path(".codex/hooks.json") + ":" + strings.ToLower(position) + "']\ntrusted_hash = 'sha256:1'\n"
	}
	writeFile(t, u.path(".codex/config.toml"), state)
	markSeen(u.Dirs, agent.Codex, time.Now())
	for age, want := range map[time.Duration]bool{time.Hour: false, -time.Hour: true} {
		must(t, os.Chtimes(u.path(".codex/hooks.json"), time.Time{}, time.Now().Add(-age)))
		if got := u.findings(agent.Codex); (got != "") != want {
			t.Errorf("with hooks that changed %v before their last call, the findings are %q", age, got)
		}
	}
}

func (u *user) findings(name agent.Name) (texts string) {
	for _, finding := range u.Check(name, u.path("shop")) {
		texts += finding.Text
	}
	return texts
}
