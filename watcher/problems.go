package watcher

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"yesman/internal/history"
	"yesman/lsclient"
)

// A conversation that shows no change for workingFor no longer counts as working.
const workingFor = 2 * time.Hour

// source is who keeps a group of problems current.
type source string

const (
	fromSettings  source = "settings"
	fromDiscovery source = "discovery"
	fromReads     source = "reads"
	fromAnswers   source = "answers" // the prompt's own event tells the person
	fromOutside   source = "outside" // shown, but not worth an interruption
)

type problemKey struct {
	source  source
	subject string
}

// Report shows a failure of something outside the engine, such as the history,
// as a problem until it is reported again with nil.
func (e *Engine) Report(subject string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := problemKey{fromOutside, subject}
	if err == nil {
		e.clearProblem(key)
	} else {
		e.setProblem(key, Problem{Text: subject + ": " + err.Error()})
	}
}

func settingsProblems(err error, haveGood bool) map[string]Problem {
	switch {
	case err == nil:
		return nil
	case haveGood:
		return map[string]Problem{"": {Text: "The settings are wrong, and the last good ones hold: " + err.Error()}}
	}
	return map[string]Problem{"": {Text: "Nothing is answered until the settings are mended: " + err.Error(), Blocking: true}}
}

// setProblems replaces one source's problems.
func (e *Engine) setProblems(from source, problems map[string]Problem) {
	for key := range e.problems {
		if _, stays := problems[key.subject]; key.source == from && !stays {
			e.clearProblem(key)
		}
	}
	for subject, problem := range problems {
		e.setProblem(problemKey{from, subject}, problem)
	}
}

func (e *Engine) setProblem(key problemKey, problem Problem) {
	before, known := e.problems[key]
	if !known {
		e.options.Log.Warn("problem", "source", key.source, "text", problem.Text)
	}
	if !known && key.source != fromOutside && key.source != fromAnswers {
		e.emit(Event{
			Record: history.Record{Kind: KindProblem, Outcome: history.Failed, By: ByYesMan, Text: problem.Text},
			// One cause often hits several servers at once.
			Quiet: problem.Blocking && slices.ContainsFunc(e.problemList(), func(p Problem) bool { return p.Blocking }),
		})
	}
	if e.problems[key] = problem; problem != before {
		e.changed()
	}
}

func (e *Engine) clearProblem(key problemKey) {
	if _, known := e.problems[key]; known {
		e.options.Log.Info("problem ended", "source", key.source, "subject", key.subject)
		delete(e.problems, key)
		e.changed()
	}
}

// problemList puts the blocking problems first.
func (e *Engine) problemList() []Problem {
	rank := map[bool]int{true: 0, false: 1}
	return slices.SortedFunc(maps.Values(e.problems), func(a, b Problem) int {
		return cmp.Or(rank[a.Blocking]-rank[b.Blocking], strings.Compare(a.Text, b.Text))
	})
}

func (e *Engine) isRefusing(s *server) bool {
	_, refusing := e.problems[problemKey{fromAnswers, s.String()}]
	return refusing
}

// reviewConversations derives what the active conversations add up to: which
// servers cannot be read or take no answers, and whether anything is working.
func (e *Engine) reviewConversations() {
	unreadable, refusing, working := map[string]Problem{}, map[string]Problem{}, false
	for _, w := range e.listed {
		for c := range w.active {
			if c.paused() || e.settings == nil {
				continue
			}
			e.reviewReads(c, unreadable)
			waits := false
			for p := range c.held() {
				if waits = true; p.verdict.Rule == RuleRefused {
					refusing[p.source.server.String()] = Problem{Blocking: true, Text: p.source.server.String() +
						" does not take YesMan's answers. Answer in Antigravity; if an update changed its interface, look for a newer YesMan."}
				}
			}
			working = working || !waits && c.running() && time.Since(c.changedAt) < workingFor
		}
	}
	e.setProblems(fromReads, unreadable)
	e.setProblems(fromAnswers, refusing)
	if working != e.working {
		e.working = working
		e.changed()
	}
}

func (e *Engine) reviewReads(c *conversation, unreadable map[string]Problem) {
	for _, r := range c.replicas {
		_, explained := e.problems[problemKey{fromDiscovery, r.server.String()}]
		// The longer wait lets discovery name a server that has hung as a whole.
		if r.running() && !explained && !r.failingSince.IsZero() && time.Since(r.failingSince) >= lsclient.Patience+2*housekeepingInterval {
			unreadable[c.owner.key] = Problem{Blocking: true, Text: fmt.Sprintf(
				"A running conversation in %s cannot be read (%s). If its agent waits, answer in Antigravity.", c.owner.name, r.failure)}
		}
	}
}
