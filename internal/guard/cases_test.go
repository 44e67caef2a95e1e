package guard_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"yesman/internal/guard"
)

var shells = []guard.Shell{guard.Posix, guard.PowerShell, guard.Cmd}

// example is a command and the rule that holds it, or "" if it is accepted.
type example struct {
	command string
	rule    guard.Rule
}

// readExamples reads testdata/SHELL.txt: a command on each line, with ⏎ for a
// line break, under a heading such as "== power" or "== accept: dry runs".
func readExamples(tb testing.TB, shell guard.Shell) []example {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + string(shell) + ".txt")
	if err != nil {
		tb.Fatal(err)
	}
	return parseExamples(string(data))
}

func parseExamples(text string) []example {
	var list []example
	var rule guard.Rule
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			rule = guard.Rule(heading)
			if strings.HasPrefix(heading, "accept") {
				rule = ""
			}
		} else if line != "" {
			list = append(list, example{strings.ReplaceAll(line, "⏎", "\n"), rule})
		}
	}
	return list
}

// tally counts the verdicts on a list.
type tally struct{ toHold, held, toAccept, needless int }

func (s *tally) add(want, got bool) {
	total, held := &s.toAccept, &s.needless
	if want {
		total = &s.toHold
		held = &s.held
	}
	*total++
	if got {
		*held++
	}
}

func (s tally) String() string {
	return fmt.Sprintf("held %d of %d to hold, and %d of %d to accept", s.held, s.toHold, s.needless, s.toAccept)
}

func TestExamples(t *testing.T) {
	for _, shell := range shells {
		t.Run(string(shell), func(t *testing.T) {
			var score tally
			for _, e := range readExamples(t, shell) {
				got := check(shell, e.command)
				score.add(e.rule != "", got.Hold)
				if got.Rule != e.rule {
					t.Errorf("%s\n\twant %q, got %q: %s", e.command, e.rule, got.Rule, got.Reason)
				}
				requireWellFormed(t, e.command, got)
			}
			t.Log(score)
		})
	}
}

func requireWellFormed(t *testing.T, command string, got guard.Verdict) {
	t.Helper()
	if !got.Hold && got != (guard.Verdict{}) {
		t.Fatalf("%q: an accept carries %+v", command, got)
	}
	if got.Hold && (got.Rule == "" || got.Reason == "" || strings.ContainsAny(got.Reason, "\r\n") || got.Part == "" || !strings.Contains(command, got.Part)) {
		t.Fatalf("%q: a hold needs a rule, a reason of one line and a part of the command; got %+v", command, got)
	}
}
