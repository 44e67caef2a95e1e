package guard

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/rules"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/trace"
	"yesman/internal/platform/paths"
	"yesman/internal/secret"
)

// judgement is a request as one shell would run it.
type judgement struct {
	request Request
	policy  Policy
	syntax  shell.Syntax
	guessed bool // the request names no shell, and may be meant for another

	trace.Result
	allowed  map[*shell.Command]bool
	findings map[*shell.Command][]finding
}

// verdict also reports whether the policy allows the line, or a part of it and all that destroys something.
func (j judgement) verdict() (verdict Verdict, allowed bool) {
	if verdict := j.self(); verdict.Hold {
		return verdict, false
	}
	if verdict := j.userHold(); verdict.Hold {
		return verdict, false
	}
	if j.policy.allowsLine(j.request.Command) {
		return Verdict{}, true
	}
	for _, stage := range []func() Verdict{j.builtIn, j.unreadable, j.prompt} {
		if verdict := stage(); verdict.Hold {
			return verdict, false
		}
	}
	// An allowed command that only reads does not vouch for a delete beside it.
	return Verdict{}, len(j.allowed) > 0 && !slices.ContainsFunc(j.Commands, func(c *shell.Command) bool { return !j.allowed[c] && destroyed(c) != nil })
}

func (j judgement) self() Verdict {
	if !j.policy.Applies(Self) {
		return Verdict{}
	}
	for _, c := range j.Commands {
		if reason := rules.Self(c, j.request.Command); reason != "" {
			return j.holdFor(c, Self, reason)
		}
	}
	return Verdict{}
}

func (j judgement) userHold() Verdict {
	const reason = "matches your hold pattern "
	for _, c := range j.Commands {
		if pattern, found := j.policy.holds(c); found {
			return j.holdFor(c, UserHold, reason+pattern)
		}
	}
	if len(j.policy.Hold) == 0 {
		return Verdict{}
	}
	// A pattern may span a pipeline, and text that was not read has no commands.
	for line := range strings.Lines(j.request.Command) {
		if pattern, found := matching(j.policy.Hold, &shell.Command{Source: line}); found {
			return hold(UserHold, reason+pattern, strings.TrimSpace(line))
		}
		if j.Unread == nil {
			break
		}
	}
	return Verdict{}
}

func (j judgement) builtIn() Verdict {
	for _, c := range j.Commands {
		for _, found := range j.findings[c] {
			if !j.allowed[c] && j.policy.Applies(found.rule) && !j.leftToCheckpoint(c, found.rule) {
				return j.holdFor(c, found.rule, found.reason)
			}
		}
	}
	return Verdict{}
}

// leftToCheckpoint reports whether a hold is needless, because a checkpoint brings back all that c takes and the person made none of it by hand.
func (j judgement) leftToCheckpoint(c *shell.Command, rule Rule) bool {
	switch {
	case !j.request.Checkpointed:
	case rule == DropDatabase:
		return j.sqliteFiles(c) != nil
	case rule == GitDiscard && c.Git.Discards == shell.Uncommitted && c.Git.Sure && j.request.OwnWork != nil:
		lost := make([]string, len(c.Git.Lost))
		for i, file := range c.Git.Lost {
			lost[i] = file.Text
		}
		return !slices.ContainsFunc(c.Git.Lost, func(file machine.Found) bool { return !file.Inside() }) && j.request.OwnWork(lost)
	}
	return false
}

// sqliteFiles returns the SQLite files that c resets, unless the line may first point it at another database.
func (j judgement) sqliteFiles(c *shell.Command) []string {
	files := rules.SQLiteFiles(c)
	if files == nil {
		return nil
	}
	for _, earlier := range j.Commands[:slices.Index(j.Commands, c)] {
		writes := slices.ContainsFunc(earlier.Changes, func(change shell.Change) bool { return change.Action < shell.RemovesFile })
		sourced := (earlier.Name == "source" || earlier.Name == ".") && !strings.Contains(earlier.Text(), "activate")
		if writes || sourced {
			return nil
		}
	}
	return files
}

func (j judgement) unreadable() Verdict {
	if j.Unread == nil || !j.policy.Applies(Unreadable) {
		return Verdict{}
	}
	program, at := rules.DestructiveProgram(j.request.Command)
	if program == "" {
		return Verdict{}
	}
	line, _, _ := strings.Cut(j.request.Command[at:], "\n")
	return hold(Unreadable, "names "+program+" and cannot be read: "+j.Unread.Error(), strings.TrimSpace(line))
}

var forcedBy = sync.OnceValue(func() map[Trigger]string {
	return map[Trigger]string{TriggerHook: "a hook", TriggerSecureMode: "secure mode", TriggerIsolation: "project isolation"}
})

// prompt applies the rules about why Antigravity asked.
func (j judgement) prompt() Verdict {
	var rule Rule
	var reason string
	switch cause := forcedBy()[j.request.Trigger]; {
	case cause != "" && j.policy.Applies(IDEForced):
		rule = IDEForced
		reason = "Antigravity asks because of " + cause
	case j.request.Trigger == TriggerAskRule && j.policy.Applies(IDEAskRule):
		rule, reason = IDEAskRule, "Antigravity asks because of a stored rule"
	case j.request.LeavesSandbox && j.policy.Applies(SandboxExit):
		rule = SandboxExit
		reason = "asks to run outside the sandbox"
	default:
		return Verdict{}
	}
	if j.Unread == nil && len(j.Commands) > 0 && len(j.allowed) == len(j.Commands) {
		return Verdict{}
	}
	return hold(rule, reason, j.request.Command)
}

// The limits on the text that is searched for secrets.
const (
	maxMasked      = 32 << 10
	maxMaskedFiles = 16
)

// holdFor holds the request for one of its commands, and names the file and the line that it stands in.
func (j judgement) holdFor(c *shell.Command, rule Rule, reason string) Verdict {
	// A variable may have carried a secret into the reason.
	reason = reason[:min(len(reason), maxMasked)]
	for _, text := range append([]string{j.request.Command}, j.Files[:min(len(j.Files), maxMaskedFiles)]...) {
		reason = secret.MaskWith(reason, text[:min(len(text), maxMasked)])
	}
	for from := c; from != nil; from = from.Outer {
		if file := from.At.File; file != "" {
			if cwd := j.request.Dirs.machine().Cwd; paths.Holds(cwd, file) && len(file) > len(cwd) {
				file = strings.TrimLeft(file[len(cwd):], `/\`)
			}
			reason = fmt.Sprintf("%s:%d: %s", file, from.At.Line, reason)
			break
		}
	}
	return hold(rule, reason, j.part(c))
}

// part returns the text of c, or of the nearest command around it that stands in the request as it is.
func (j judgement) part(c *shell.Command) string {
	for ; c != nil; c = c.Outer {
		if c.Source != "" && !c.InScript && strings.Contains(j.request.Command, c.Source) {
			return c.Source
		}
	}
	return j.request.Command
}

// maxReason is the length of the longest reason, in characters.
const maxReason = 240

func hold(rule Rule, reason, part string) Verdict {
	var line []rune
	for _, r := range reason {
		if len(line) == maxReason {
			line[maxReason-1] = '…'
			break
		}
		if unicode.IsControl(r) || unicode.IsSpace(r) {
			r = ' '
		}
		line = append(line, r)
	}
	return Verdict{Hold: true, Rule: rule, Reason: string(line), Part: part}
}

func (d Dirs) machine() *machine.Machine {
	return machine.New(machine.Layout{Cwd: d.Cwd, Home: d.Home, Inside: d.Inside, Temp: d.Temp, Own: d.Own})
}
