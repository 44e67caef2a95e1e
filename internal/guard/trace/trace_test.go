package trace_test

import (
	"strings"
	"testing"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/trace"
)

// TestWords checks how each reader splits and expands the last command of a script.
func TestWords(t *testing.T) {
	tests := []struct {
		syntax       shell.Syntax
		script, want string
	}{
		{shell.Posix, `x="a b"; p $x "$x" '$x' a\ b ""`, "p|a|b|a b|$x|a b|"},
		{shell.Posix, `p a{1,2} ${u:-d} $'\x41' "$(echo b  c)"`, "p|a1|a2|d|A|b c"},
		{shell.Posix, `f() { p "$2" "$@"; }; f a 'b c'`, "p|b c|a|b c"},
		{shell.Posix, `sudo -u root env A=1 /bin/P.exe -x`, "p|-x"},
		{shell.PowerShell, `$x = 'a b'; p $x "$X!" '$x' a` + "` b", "p|a b|a b!|$x|a b"},
		{shell.PowerShell, `p "a\"b 'it''s' a,b -c:d --e=f`, `p|a\|b|it's|a|b|-c:d|--e=f`},
		{shell.PowerShell, `ri (Join-Path $env:TEMP x) 2>$null`, `remove-item|C:\Users\dev\AppData\Local\Temp\x`},
		{shell.PowerShell, `cmd /c "p ""a b"" c"`, "p|a b|c"},
		{shell.Batch, `p ^& >x "a\"b" c\\"d e"`, `p|&|a"b|c\d e`},
		{shell.Batch, `rd "a\" b,c`, `rd|a\|b|c`},
		{shell.Batch, `set x=a b& for %i in (c) do p %X% "%x%" %~i %none%`, "p|a|b|a b|c"},
	}
	machine := machine.New(machine.Layout{Cwd: `D:\app`, Home: `C:\Users\dev`})
	for _, test := range tests {
		result := trace.Line(test.script, test.syntax, false, machine)
		commands, err := result.Commands, result.Unread
		if err != nil || len(commands) == 0 {
			t.Errorf("%s: %d commands, error %v", test.script, len(commands), err)
			continue
		}
		last := commands[len(commands)-1]
		if got := strings.Join([]string{last.Name, shell.Join(last.Args, "|").Text}, "|"); got != test.want {
			t.Errorf("%s: got %s, want %s", test.script, got, test.want)
		}
	}
}
