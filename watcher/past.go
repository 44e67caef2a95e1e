package watcher

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"yesman/internal/history"
	"yesman/internal/platform/deadline"
	"yesman/internal/run"
)

const (
	// recallTime bounds how long a slow disk can delay the first answer.
	recallTime   = 2 * time.Second
	deadRunsFile = "runs.json"
)

// past is what was under way when YesMan last ended. It never changes.
type past struct {
	runs run.Pasts
	dead []run.Saved
}

// recall reads the advice that was given, the last day of the history, and the runs that were dead.
func (e *Engine) recall(ctx context.Context) past {
	recalled, err := deadline.Within(ctx, recallTime, func(ctx context.Context) (past, error) {
		if err := e.advice.load(); err != nil {
			e.options.Log.Warn("the advice on unasked commands may be given again", "error", err)
		}
		p := past{runs: run.Pasts{}}
		_, err := history.Each(e.options.HistoryDir, history.Filter{Since: time.Now().Add(-listedFor)}, func(records []history.Record) error {
			for _, record := range records {
				p.runs.Add(record)
			}
			return ctx.Err()
		})
		if loadErr := load(&e.deadRuns.file, &p.dead); loadErr != nil {
			p.dead = p.runs.Dead()
			if !errors.Is(loadErr, fs.ErrNotExist) {
				err = errors.Join(err, loadErr)
			}
		}
		return p, err
	})
	if err != nil && ctx.Err() == nil {
		e.options.Log.Warn("runs from before the start may be counted anew", "error", err)
	}
	for _, saved := range recalled.dead {
		e.deadRuns.set(saved.Summary.Conversation, saved)
	}
	return recalled
}

// deadRuns are the runs that are dead or wait for Away, by conversation. They are kept in a file.
type deadRuns struct {
	file stateFile

	mu   sync.Mutex
	runs map[string]run.Saved
}

// set drops the conversation's run if saved is zero.
func (d *deadRuns) set(conversation string, saved run.Saved) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.runs == nil {
		d.runs = map[string]run.Saved{}
	}
	d.runs[conversation] = saved
	if saved == (run.Saved{}) {
		delete(d.runs, conversation)
	}
}

func (d *deadRuns) list() []run.Saved {
	d.mu.Lock()
	defer d.mu.Unlock()
	list := []run.Saved{}
	for _, conversation := range slices.Sorted(maps.Keys(d.runs)) {
		list = append(list, d.runs[conversation])
	}
	return list
}

func (e *Engine) keepDeadRun(conversation string, saved run.Saved) {
	e.deadRuns.set(conversation, saved.Masked())
	e.writers.start(func(context.Context) {
		if err := save(&e.deadRuns.file, e.deadRuns.list); err != nil {
			e.options.Log.Warn("a restart may forget the runs that are dead or wait for a retry", "error", err)
		}
	})
}
