package launch

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"yesman/lsclient"
)

func rewritten(t *testing.T, line string, setting Mode, inherited string) Command {
	t.Helper()
	command, err := Rewrite(strings.Fields(line), setting, inherited)
	if err != nil {
		t.Fatal(err)
	}
	return command
}

func TestFlagsGoInTheirPlace(t *testing.T) {
	for _, c := range []struct {
		auto, bypass string
		lines        []string // with _ where the flags belong
	}{
		{"--permission-mode auto", "--dangerously-skip-permissions", []string{
			"claude _", "claude _ --resume", "claude _ --resume 1f", "claude _ -r", "claude _ -r 1f", "claude _ --continue", "claude _ -c", "claude _ -p hi",
			"/opt/bin/claude _", `C:\npm\Claude.CMD _`, "claude.exe _",
		}},
		{"--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", []string{
			"codex _", "codex resume _", "codex resume _ 1f", "codex resume _ --last", "codex exec _ hi", "codex exec _ resume 1f hi",
		}},
		{"--mode auto", "--dangerously-skip-permissions --mode accept-edits", []string{"agy _", "agy _ --conversation 1f", "agy _ -c", "agy _ -p hi"}},
		{"--approval-mode=auto_edit", "--approval-mode=yolo", []string{"gemini _", "gemini _ --resume", "gemini _ --resume 5", "gemini _ -p hi"}},
		{"", "--auto", []string{"opencode _", "opencode _ -s 1f", "opencode _ -c", "opencode run _ hi"}},
		{"--auto-review", "--force", []string{"cursor-agent _", "cursor-agent _ --resume 1f", "cursor-agent _ --continue", "cursor-agent _ -p hi"}},
	} {
		for _, line := range c.lines {
			for mode, flags := range map[Mode]string{Off: "", Auto: c.auto, Bypass: c.bypass} {
				got := rewritten(t, strings.Replace(line, "_", "", 1), mode, "")
				if want := strings.Fields(strings.Replace(line, "_", flags, 1)); !slices.Equal(got.Argv, want) {
					t.Errorf("%s in %s: got %q, want %q", line, mode, got.Argv, want)
				}
				if (got.Notice != "") != (mode != Off && flags == "") {
					t.Errorf("%s in %s: notice %q", line, mode, got.Notice)
				}
			}
		}
	}
}

func TestAllElseRunsAsTyped(t *testing.T) {
	for _, line := range []string{
		"claude --help", "claude mcp", "claude hello", "claude -p", "claude -p --version", "claude -c -p hi",
		"claude --permission-mode plan", "claude --resume --model", "claude -p hi --model x",
		"codex login", "codex exec", "codex exec review", "codex exec resume", "codex exec resume 1f", "codex exec resume --last hi",
		"codex resume --all", "codex exec --sandbox read-only hi", "agy --conversation", "gemini --yolo", "opencode run", "cursor-agent --resume",
	} {
		got := rewritten(t, line, Bypass, "")
		if strings.Join(got.Argv, " ") != line || got.Notice == "" || got.inheritance != "" {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func TestOnlyTheSameAgentInherits(t *testing.T) {
	for _, c := range []struct {
		setting         Mode
		inherited, want string
	}{
		{Off, "claude:bypass", "claude:bypass"},
		{Bypass, "claude:auto", "claude:auto"},
		{Bypass, "claude:off", ""},
		{Off, "codex:bypass", ""},
		{Auto, "codex:bypass", "claude:auto"},
		{Auto, "claude:nonsense", "claude:auto"},
		{Off, "claude", ""},
	} {
		if got := rewritten(t, "/bin/claude", c.setting, c.inherited).inheritance; got != c.want {
			t.Errorf("setting %s under %s: got %q, want %q", c.setting, c.inherited, got, c.want)
		}
	}
}

func TestOnlyAnAgyInAutoGetsAToken(t *testing.T) {
	t.Setenv(lsclient.TokenVariable, "")
	tokenOf := func(line string, mode Mode) (token string) {
		for _, pair := range rewritten(t, line, mode, "").environment() {
			if value, found := strings.CutPrefix(pair, lsclient.TokenVariable+"="); found {
				return value
			}
		}
		return ""
	}
	if first, second := tokenOf("agy", Auto), tokenOf("agy -c", Auto); len(first) < 20 || first == second {
		t.Errorf("the tokens are %q and %q", first, second)
	}
	if token := tokenOf("agy", Off) + tokenOf("agy", Bypass) + tokenOf("agy --mode plan", Auto) + tokenOf("claude", Auto); token != "" {
		t.Errorf("another launch got %q", token)
	}
	if t.Setenv(lsclient.TokenVariable, "own"); tokenOf("agy", Auto) != "own" {
		t.Error("the person's token was replaced")
	}
}

func TestLookAlikesAreUnknown(t *testing.T) {
	for _, program := range []string{"codex-wrapper", "antigravity", "claude.sh", "claude/", "/claude/other", ".exe", ""} {
		if _, err := Rewrite([]string{program}, Auto, ""); err == nil || !strings.Contains(err.Error(), "cursor-agent") {
			t.Errorf("%q: got %v", program, err)
		}
	}
}

// anyArgv is a known shape with any bytes in its blanks, and sometimes one argument more.
func anyArgv(t *rapid.T) []string {
	a := rapid.SampledFrom(agents).Draw(t, "agent")
	word := rapid.OneOf(
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
		rapid.SampledFrom(strings.Fields(a.auto+" "+a.bypass+" "+strings.Join(a.shapes, " "))),
	)
	var args []string
	for part := range strings.FieldsSeq(rapid.SampledFrom(a.shapes).Draw(t, "shape")) {
		switch part {
		case "F":
		case "ID", "PROMPT":
			args = append(args, word.Draw(t, part))
		default:
			args = append(args, part)
		}
	}
	extra := rapid.SliceOfN(word, 0, 1).Draw(t, "extra")
	return slices.Concat([]string{a.name}, slices.Insert(args, rapid.IntRange(0, len(args)).Draw(t, "at"), extra...))
}

func TestRewritingIsIdempotentAndKeepsArguments(t *testing.T) {
	modes := rapid.SampledFrom([]Mode{Off, Auto, Bypass})
	rapid.Check(t, func(t *rapid.T) {
		typed, mode := anyArgv(t), modes.Draw(t, "mode")
		once, err := Rewrite(slices.Clone(typed), mode, "")
		if err != nil {
			t.Fatal(err)
		}
		if twice, _ := Rewrite(once.Argv, mode, once.inheritance); !slices.Equal(twice.Argv, once.Argv) {
			t.Fatalf("once %q, twice %q", once.Argv, twice.Argv)
		}
		for at := 1; at <= len(typed); at++ {
			if slices.Equal(once.Argv, slices.Concat(typed[:at], once.Flags, typed[at:])) {
				return
			}
		}
		t.Fatalf("%q is not %q with %q put in", once.Argv, typed, once.Flags)
	})
}
