package wording

import (
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/ui/text"
)

// Needs names the first kind of thing that needs the person, and counts the rest. It is empty if nothing does.
func Needs(s api.Status) string {
	verb := "need you"
	if len(s.Pending) == 1 {
		verb = "needs you"
	}
	stalled := count(s.Runs, func(run api.Run) bool { return run.State == api.RunStalled })
	losses := count(s.Losses, func(loss api.Loss) bool { return loss.Serious })
	var words string
	var rest int
	for _, kind := range []struct {
		n          int
		noun, verb string
	}{
		{len(s.Pending), promptNoun(s.Pending), verb},
		{losses, "step", "lost files"},
		{len(s.Unguarded), "command", Unguarded.Lower()},
		{stalled, "run", Stalled.Lower()},
		{len(s.DeadRuns), "run", Dead.Lower()},
		{len(s.Unasked), "agent", "ran commands unasked"},
	} {
		if words == "" && kind.n > 0 {
			words = text.Count(kind.n, kind.noun) + " " + kind.verb
		} else {
			rest += kind.n
		}
	}
	if rest > 0 {
		words += ", and " + text.Count(rest, "more thing")
	}
	return words
}

func promptNoun(pending []api.Pending) string {
	for _, kind := range []agent.Kind{agent.KindCommand, agent.KindPlan, agent.KindQuestion} {
		if !slices.ContainsFunc(pending, func(p api.Pending) bool { return p.Kind != kind }) {
			return string(kind)
		}
	}
	return "prompt"
}

func count[T any](list []T, matches func(T) bool) (n int) {
	for _, element := range list {
		if matches(element) {
			n++
		}
	}
	return n
}

// UndoNote says how undo falls short in a workspace, and why. It is empty if undo is ready, or about to be.
func UndoNote(w api.Workspace) string {
	switch {
	case w.Undo == api.UndoReady, w.Undo == api.UndoSaving, w.Undo == "":
		return ""
	case w.UndoReason == "":
		return Undo(w.Undo).Name
	}
	return Undo(w.Undo).Name + ": " + w.UndoReason
}

// Connection says how far a terminal agent is connected. A hook that never fires must not pass for one that works.
func Connection(a api.TerminalAgent) string {
	switch {
	case a.Connected && a.LastSeen == nil:
		return "Connected, not heard from yet"
	case a.Connected:
		return "Connected"
	case a.Installed:
		return "Not connected"
	}
	return "Not installed"
}

// RunsUnasked is the heading of the advice for an agent that runs commands without a prompt.
func RunsUnasked(name agent.Name) string { return Agent(name) + " runs commands without asking" }

// Deadline says when a prompt will be rejected for want of an answer. It is empty if it will not.
func Deadline(p api.Pending, now time.Time) string {
	if p.RejectsAt.IsZero() {
		return ""
	}
	return "It will be rejected at " + text.Clock(p.RejectsAt, now) + " unless you answer."
}
