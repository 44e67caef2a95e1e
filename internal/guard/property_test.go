package guard_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"yesman/internal/guard"
)

// A wrapping puts a command inside another, in which it still runs.
type wrapping func(command string) string

func around(format string) wrapping {
	return func(command string) string { return fmt.Sprintf(format, command) }
}

func quoting(format string, quote func(string) string) wrapping {
	return func(command string) string { return fmt.Sprintf(format, quote(command)) }
}

func posixQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func powerShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func encoded(text string) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = binary.LittleEndian.AppendUint16(raw, unit)
	}
	return base64.StdEncoding.EncodeToString(raw)
}

var wrappings = map[guard.Shell][]wrapping{
	guard.Posix: {
		around("git status && %s"), around("%s\necho done"), around("(\n%s\n)"), around("{ %s\n} 2>&1"), around("out=$(\n%s\n)"),
		around("if true; then %s\nfi"), around("for _n in 1 2; do (\n%s\n); done"),
		quoting("sudo sh -c %s", posixQuote), quoting("env A=1 bash -lc %s", posixQuote), quoting("eval %s", posixQuote),
	},
	guard.PowerShell: {
		around("git status; %s"), around("%s\nWrite-Host done"), around("& {\n%s\n}"), around("try {\n%s\n} catch { }"),
		around("if (Test-Path a) {\n%s\n}"), around("$out = $(\n%s\n)"),
		quoting("Invoke-Expression %s", powerShellQuote), quoting("pwsh -NoProfile -EncodedCommand %s", encoded),
	},
	guard.Cmd: {around("git status && %s"), around("%s\necho done"), around("@echo off\r\n%s"), around("if exist a %s")},
}

// TestWrappingKeepsTheVerdict stacks random wrappings on every example.
func TestWrappingKeepsTheVerdict(t *testing.T) {
	for _, shell := range shells {
		random := rand.New(rand.NewPCG(1, 2))
		for _, e := range readExamples(t, shell) {
			if e.rule == guard.Unreadable || strings.Contains(e.command, "unclosed") {
				continue
			}
			command := e.command
			for range 3 {
				command = wrappings[shell][random.IntN(len(wrappings[shell]))](command)
				if got := check(shell, command); got.Rule != e.rule {
					t.Errorf("%s: %s\n\twant %q, got %+v", shell, command, e.rule, got)
					break
				}
			}
		}
	}
}

func TestQuotedForEchoItIsHarmless(t *testing.T) {
	echoes := map[guard.Shell]wrapping{
		guard.Posix:      quoting("echo %s", posixQuote),
		guard.PowerShell: quoting("Write-Host %s", powerShellQuote),
		guard.Cmd:        quoting(`echo "%s"`, strings.NewReplacer(`"`, "", "\n", " ").Replace),
	}
	for shell, echo := range echoes {
		for _, e := range readExamples(t, shell) {
			if got := check(shell, echo(e.command)); got.Hold {
				t.Errorf("%s: %s\n\tgot %+v", shell, echo(e.command), got)
			}
		}
	}
}

// TestDamagedCommandsGetAVerdict splices random pieces of the examples together.
func TestDamagedCommandsGetAVerdict(t *testing.T) {
	for _, shell := range shells {
		random := rand.New(rand.NewPCG(3, 4))
		examples := readExamples(t, shell)
		for range 3000 {
			head, tail := examples[random.IntN(len(examples))].command, examples[random.IntN(len(examples))].command
			command := head[:random.IntN(len(head)+1)] + tail[random.IntN(len(tail)+1):]
			requireVerdict(t, shell, command)
		}
	}
}

// requireVerdict also fails on a panic in the guard, which comes back as a hold.
func requireVerdict(t *testing.T, shell guard.Shell, command string) {
	t.Helper()
	got := check(shell, command)
	requireWellFormed(t, command, got)
	if strings.HasPrefix(got.Reason, "the guard failed") {
		t.Fatalf("%q: %s", command, got.Reason)
	}
}

func fuzz(f *testing.F, shell guard.Shell) {
	for i, e := range readExamples(f, shell) {
		if i%4 == 0 {
			f.Add(e.command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		requireVerdict(t, shell, command)
	})
}

func FuzzPosix(f *testing.F)      { fuzz(f, guard.Posix) }
func FuzzPowerShell(f *testing.F) { fuzz(f, guard.PowerShell) }
func FuzzCmd(f *testing.F)        { fuzz(f, guard.Cmd) }

// carriers are the ways in which a value, the first argument, reaches the variable d, which a command, the second, then uses.
var carriers = map[guard.Shell][]string{
	guard.Posix: {
		"for d in %s; do %s; done", "for d in dist %s; do %s; done", `a=(dist %s); for d in "${a[@]}"; do %s; done`,
		`set -- dist %s; for d; do %s; done`, `f() { local d="$1"; %[2]s; }; f %[1]s`, `f() { for d in "$@"; do %[2]s; done; }; f dist %[1]s`,
	},
	guard.PowerShell: {
		"foreach ($d in 'dist', %s) { %s }", "'dist', %s | %% { $d = $_; %s }", "function f($d) { %[2]s }; f %[1]s", "& { param($d) %[2]s } %[1]s",
		"$l = @('dist'); $l += %s; foreach ($d in $l) { %s }", "$l = [Collections.ArrayList]::new(); $l.Add(%s); foreach ($d in $l) { %s }",
		"$t = @{}; $t['a'] = %s; $d = $t.a; %s", "foreach ($t in @(@{ a = %s })) { $d = $t.a; %s }", "function f($d) { %[2]s }; $p = @{}; $p.d = %[1]s; f @p",
		"function f($b) { & $b %s }; f { param($d) %s }", "class C { static [void] Go($d) { %[2]s } }; [C]::Go(%[1]s)",
	},
}

// TestHowAValueArrivesKeepsTheVerdict varies the flow of data, where TestWrappingKeepsTheVerdict varies only what stands around a command.
func TestHowAValueArrivesKeepsTheVerdict(t *testing.T) {
	for shell, test := range map[guard.Shell]struct {
		direct       string
		values, uses []string
	}{
		guard.Posix: {
			"d=%s; %s", []string{`""`, `"$UNSET"`, `"$HOME"`, "build", "..", "/tmp/a"},
			[]string{`rm -rf "$d"/*`, `rm -rf "./$d/"*`, `rm -rf "$d"`, `[ -n "$d" ] && rm -rf "$d"/*`, `rm -rf "${d:?}"/*`},
		},
		guard.PowerShell: {
			"$d = %s; %s", []string{`''`, `"$env:UNSET"`, "$HOME", "'build'", "'..'"},
			[]string{`ri "$d\*" -Recurse`, `ri ".\$d\*" -Recurse`, `ri $d -Recurse`, `if ($d) { ri "$d\*" -Recurse }`},
		},
	} {
		var score tally
		for _, value := range test.values {
			for _, use := range test.uses {
				want := check(shell, fmt.Sprintf(test.direct, value, use))
				for _, carrier := range carriers[shell] {
					command := fmt.Sprintf(carrier, value, use)
					got := check(shell, command)
					score.add(want.Hold, got.Hold)
					if got.Rule != want.Rule {
						t.Errorf("%s\n\twant %q, got %+v", command, want.Rule, got)
					}
				}
			}
		}
		if score.toHold == 0 || score.toAccept == 0 {
			t.Errorf("%s: the cases are all of one kind: %v", shell, score)
		}
	}
}
