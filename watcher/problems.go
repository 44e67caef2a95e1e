package watcher

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"yesman/internal/api"
	"yesman/internal/history"
)

// problem is something that does not work.
type problem struct {
	subject  string // stays the same while it lasts, whoever reports it
	text     string
	blocking bool // prompts go unanswered because of it
	silent   bool // it is shown, but is not worth an interruption
}

// problems are kept by whoever reports them, who also clears them.
type problems struct {
	mu         sync.Mutex
	byReporter map[string][]problem
}

// Report shows the failure of something outside the engine, such as the history,
// as a problem until it is reported again with nil.
func (e *Engine) Report(subject string, err error) {
	var found []problem
	if err != nil {
		found = []problem{{subject: subject, text: subject + ": " + err.Error(), silent: true}}
	}
	e.setProblems(subject, found)
}

// setProblems replaces one reporter's problems, and tells the person of each new one.
func (e *Engine) setProblems(reporter string, found []problem) {
	before, after, changed := e.problems.replace(reporter, found)
	if !changed {
		return
	}
	told := slices.ContainsFunc(slices.Collect(maps.Values(before)), func(p problem) bool { return p.blocking })
	for _, p := range found {
		if _, known := before[p.subject]; known {
			continue
		}
		before[p.subject] = p
		e.options.Log.Warn("problem", "text", p.text)
		if !p.silent {
			// One cause often hits several servers at once.
			e.emit(api.Event{Quiet: p.blocking && told, Record: history.Record{
				Kind: history.KindProblem, Outcome: history.Failed, By: history.ByYesMan, Text: p.text,
			}})
		}
		told = told || p.blocking
	}
	for subject := range before {
		if _, stays := after[subject]; !stays {
			e.options.Log.Info("problem ended", "subject", subject)
		}
	}
	e.board.changed()
}

func (ps *problems) replace(reporter string, found []problem) (before, after map[string]problem, changed bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if slices.Equal(ps.byReporter[reporter], found) {
		return nil, nil, false
	}
	if ps.byReporter == nil {
		ps.byReporter = map[string][]problem{}
	}
	before = ps.bySubject()
	ps.byReporter[reporter] = found
	if len(found) == 0 {
		delete(ps.byReporter, reporter)
	}
	return before, ps.bySubject(), true
}

func (ps *problems) bySubject() map[string]problem {
	all := map[string]problem{}
	for _, found := range ps.byReporter {
		for _, p := range found {
			all[p.subject] = p
		}
	}
	return all
}

func (ps *problems) has(subject string) bool {
	return slices.ContainsFunc(ps.list(), func(p problem) bool { return p.subject == subject })
}

// list puts the blocking problems first.
func (ps *problems) list() []problem {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	rank := map[bool]int{true: 0, false: 1}
	return slices.SortedFunc(maps.Values(ps.bySubject()), func(a, b problem) int {
		return cmp.Or(rank[a.blocking]-rank[b.blocking], strings.Compare(a.text, b.text))
	})
}
