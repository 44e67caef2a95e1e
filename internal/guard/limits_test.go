package guard_test

import (
	"strings"
	"testing"

	"yesman/internal/guard"
)

const megabyte = 1 << 20

// floods are texts that cost a careless reader its stack, its memory or quadratic
// time. Each is a start followed by a piece that is repeated, and an end.
var floods = map[string][3]string{
	"parentheses":   {"", "("},
	"braces":        {"", "{ "},
	"brackets":      {"", "["},
	"substitutions": {"", `"$(`},
	"arithmetic":    {"echo $((", "1+"},
	"and":           {"", "a&&"},
	"pipes":         {"", "a|"},
	"lines":         {"", "a\n"},
	"arguments":     {"rm -r", " a"},
	"flags":         {"rm -", "r"},
	"wrappers":      {"", "sudo "},
	"shells":        {"", "cmd /c "},
	"eval":          {"", "eval "},
	"conditions":    {"", "if exist a "},
	"loops":         {"", "for %a in (1 2 3) do "},
	"quotes":        {"", `"'`},
	"percent":       {"", "%"},
	"invalid":       {"", "\xff\x00"},
	"directories":   {"", "cd a;"},
	"wildcards":     {"rm -r ", "*/"},
	"alternatives":  {"echo ", "{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b} "},
	"doubling":      {"x=aa;", `x=$x$x;`},
	"doubling ps":   {"$x='aa';", `$x="$x$x";`},
	"doubling cmd":  {"set x=aa&", `set x=%x%%x%&`},
	"members":       {"$a", ".b()"},
	"assignments":   {"", "$a="},
	"blank lines":   {"$a", "\n"},
	"find":          {"find . ", "-name a -delete "},
	"python":        {"python -c '", "rm(", "'"},
	"sql":           {"psql -c '", "delete /* ", "'"},
	"sql words":     {"psql -c '", "update a set ", "'"},
	"sql arguments": {"psql ", "'drop table tmp; a' "},
	"sql columns":   {"psql -c 'alter table a ", "drop index ", "'"},
	"orm":           {"node -e '", "db.delete(a).where(b);", "'"},
	"orm strings":   {"node -e '", `a.query("b");`, "'"},
	"orm names":     {"php -r 'update ", "A.a", "'"},
	"verbs":         {"", "a b-c --d-e f;"},
	"addresses":     {"", "a rm --url b://c $DB_URL;"},
	"stored blocks": {"$a = @{};", "$a = @{ b = $a; c = { $a } };"},
	"long body":     {"for i in " + strings.Repeat("a ", 4000) + "; do x=", `""`, "; done"},
	"long body ps":  {"foreach ($i in " + strings.Repeat("1,", 4000) + "1) { $x = $t['", "A", "'] }"},
	"long body cmd": {"for %i in (" + strings.Repeat("a ", 4000) + ") do set x=", "a"},
	"long path":     {"rm -r ", "a/"},
	"classes":       {"rm -r .", "*[a-z]"},
	"cmd flags":     {"cmd ", "/d"},
	"options":       {"bash ", "-o a "},
	"subcommands":   {"gcloud ", "-a b "},
	"variables":     {"", "$a"},
	"heredocs":      {"cat ", "<<a "},
	"archives":      {"echo a>b; tar ", "b "},
	"xargs":         {"echo '", "a\n", "' | xargs -I{} git push {}"},
	"switch":        {"switch (1) {", "a "},
	"switches":      {"dir ", "/s a "},
	"blocks":        {"% ", "{ ri "},
	"tables":        {"", "@{a="},
}

func flood(name string, size int) string {
	start, piece, end := floods[name][0], floods[name][1], floods[name][2]
	return start + strings.Repeat(piece, (size-len(start)-len(end))/len(piece)) + end
}

func TestNoFloodHidesADelete(t *testing.T) {
	for name := range floods {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, shell := range shells {
				command := "git reset --hard\n\n" + flood(name, 16<<10)
				got := check(shell, command)
				requireWellFormed(t, command, got)
				if !got.Hold {
					t.Errorf("%s: accepted", shell)
				}
			}
		})
	}
}

func TestBeyondTheLimitsOnlyADestructiveNameHolds(t *testing.T) {
	for name, text := range map[string]string{
		"nested":  strings.Repeat("(", megabyte-100),
		"chained": strings.Repeat("true && ", 300_000),
	} {
		for _, shell := range shells {
			if got := check(shell, text+"ls"); got.Hold {
				t.Errorf("%s, %s: got %q for ls", name, shell, got.Reason)
			}
			if got := check(shell, text+"rm -rf dist"); got.Rule != guard.Unreadable || got.Part != "rm -rf dist" {
				t.Errorf("%s, %s: got rule %q for rm", name, shell, got.Rule)
			}
		}
	}
}

func TestStrayBytesHideNothing(t *testing.T) {
	for _, shell := range shells {
		for _, command := range []string{"echo \xff\xfe && git reset --hard", "echo \x00 && git reset --hard", "git reset --hard\r\n"} {
			if got := check(shell, command); got.Rule != guard.GitDiscard {
				t.Errorf("%s: %q: got %+v", shell, command, got)
			}
		}
	}
}

func TestALongFileIsOrdinary(t *testing.T) {
	body := strings.Repeat("((( it's { rm -rf / && reboot\n", 30_000)
	for shell, command := range map[guard.Shell]string{
		guard.Posix:      "cat > a.txt <<'END'\n" + body + "END\nrm -rf dist",
		guard.PowerShell: "@'\n" + body + "'@ | Set-Content a.txt\nri dist -r",
	} {
		if got := check(shell, command); got.Hold {
			t.Errorf("%s: held: %s", shell, got.Reason)
		}
	}
}
