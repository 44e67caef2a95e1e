package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"yesman/internal/guard/effect"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/trace"
)

// lookTime is how long all the looks for one command may take together.
const lookTime = 3 * time.Second

// Examine judges a command and says what it does to files. Once ctx ends it looks no further, and goes by the text.
func Examine(ctx context.Context, request Request, policy Policy) (report Report) {
	defer func() {
		if cause := recover(); cause != nil {
			report = Report{Verdict: hold(Unreadable, fmt.Sprint("the guard failed on it: ", cause), request.Command), Writes: true}
		}
	}()
	deadline := time.Now().Add(lookTime)
	syntaxes := request.Shell.syntaxes(request.Dirs.machine().Windows)
	for _, syntax := range syntaxes {
		j := judgement{request: request, policy: policy, syntax: syntax, guessed: len(syntaxes) > 1}
		report = report.With(j.examine(ctx, deadline))
	}
	report.Allowed = report.Allowed && !report.Hold
	return report
}

// With adds up two reports on one prompt. The first hold counts.
func (r Report) With(other Report) Report {
	if !r.Hold {
		r.Verdict = other.Verdict
	}
	r.Allowed = r.Allowed || other.Allowed
	r.Writes = r.Writes || other.Writes
	r.Destroys = union(r.Destroys, other.Destroys)
	r.Beyond = union(r.Beyond, other.Beyond)
	r.Dirs = union(r.Dirs, other.Dirs)
	r.Written = union(r.Written, other.Written)
	r.Named = union(r.Named, other.Named)
	r.MovedIn = slices.Concat(r.MovedIn, other.MovedIn)
	slices.SortFunc(r.MovedIn, func(a, b Move) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	r.MovedIn = slices.Compact(r.MovedIn)
	return r
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// examine follows the text, and follows it again with the disk only if something asked for a look.
func (j judgement) examine(ctx context.Context, deadline time.Time) Report {
	local := j.request.Dirs.machine()
	j.Result = trace.Line(j.request.Command, j.syntax, j.guessed, local)
	writes := j.Involved || j.Unread != nil || slices.ContainsFunc(j.Commands, func(c *shell.Command) bool { return !effect.ReadsOnly(c) })
	if j.request.Disk != nil {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		again := writes && local.WantedToLook()
		if again {
			local = j.request.Dirs.machine()
		}
		local.LookAt(ctx, j.request.Disk)
		if again {
			j.Result = trace.Line(j.request.Command, j.syntax, j.guessed, local)
		}
	}
	if j.guessed && !errors.Is(j.Unread, shell.ErrTooLong) && !errors.Is(j.Unread, shell.ErrTooDeep) {
		j.Unread = nil // What this shell cannot parse does not run in it.
	}
	j.allowed = j.policy.allowedAmong(j.Commands)
	j.findings = findingsIn(j.Commands, j.request)
	report := Report{Writes: writes}
	report.Verdict, report.Allowed = j.verdict()
	for _, c := range j.Commands {
		report.Destroys = append(report.Destroys, destroyed(c)...)
		if files := j.sqliteFiles(c); files != nil {
			report.Destroys = append(report.Destroys, files...)
		} else if phrase := beyond(c, j.findings[c]); phrase != "" {
			report.Beyond = append(report.Beyond, phrase)
		}
	}
	report.addPaths(local, j.Commands)
	return report
}

// destroyed returns the paths inside that c would delete or overwrite.
func destroyed(c *shell.Command) (paths []string) {
	for _, change := range c.Changes {
		if change.Action == shell.Edits || change.Action == shell.Moves && change.To.Inside() {
			continue
		}
		for _, found := range change.Found {
			if found.Inside() && !found.State.Fresh {
				paths = append(paths, found.Text)
			}
		}
		// Where the disk could not tell, the folder stands for its entries. A root does only if all of them are meant.
		dir, pattern := change.Path.Fixed()
		whole, _ := change.Path.Whole()
		if !change.Sure && len(change.Found) == 0 && dir.Inside() && (pattern == "" || !dir.TakesRoot() || whole == dir) && !onlyUnknown(pattern, change) {
			paths = append(paths, dir.Text)
		}
	}
	return paths
}

// onlyUnknown reports whether nothing is known of which file in its folder a change overwrites.
func onlyUnknown(pattern string, change shell.Change) bool {
	return change.Action == shell.Overwrites && strings.Contains(pattern, machine.Some)
}
