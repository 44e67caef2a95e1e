package launch

import (
	"strings"
	"testing"
)

func TestBatchCommandLine(t *testing.T) {
	for arg, want := range map[string]string{
		"--resume":     `--resume`,
		"":             `""`,
		"a=b":          `"a=b"`,
		"a & (b) | c^": `"a & (b) | c^"`,
		`say "a" & b`:  `"say \"a\" & b"`,
		`a\"b" c\`:     `"a\\\"b\" c\\"`,
		"100%":         `"100%"`,
	} {
		got, err := batchCommandLine(`C:\R&D (x86)\claude.cmd`, []string{arg})
		if want = `cmd.exe /d /v:off /s /c ""C:\R&D (x86)\claude.cmd" ` + want + `"`; got != want || err != nil {
			t.Errorf("%q: got %s, %v\nwant %s", arg, got, err, want)
		}
	}
}

func TestBatchRefusesWhatCmdWouldMisread(t *testing.T) {
	for _, args := range [][]string{{"a\nb"}, {"a\rb"}, {"%PATH%"}, {`"a & b"`}, {`5" > b`}, {`one"`, "a | b"}} {
		if line, err := batchCommandLine("claude.cmd", args); err == nil || !strings.Contains(err.Error(), ".cmd file cannot") {
			t.Errorf("%q: got %s, %v", args, line, err)
		}
	}
}

func TestJoinPowerShell(t *testing.T) {
	got := joinPowerShell([]string{`C:\My Tools\claude.cmd`, "--mode=auto", "-p", "it's ’$x", "", "-a.b", "@a", "a,b", `C:\x`})
	if want := `& 'C:\My Tools\claude.cmd' --mode=auto -p 'it''s ’’$x' '' '-a.b' '@a' 'a,b' C:\x`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
