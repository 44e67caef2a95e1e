package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"yesman/lsclient"
)

const (
	stopTime = 10 * time.Second
	// askGap is the time between two requests to stop. The end of a task can wake its agent.
	askGap = 2 * time.Second

	stopSubject = "stop"
)

// member is a copy of the conversation that is being stopped, or of one of its subagents.
type member struct {
	c       *conversation
	k       *serverCopy
	summary lsclient.Summary
	// tasksFrom is where its background tasks may begin, or -1 if it can have none.
	tasksFrom int
	tasks     []int
}

// Stop implements [agent.Source].
func (t *Tracker) Stop(ctx context.Context, id string) error {
	var root *conversation
	t.locked(func() { root = t.conversations[id] })
	if root == nil {
		return errors.New("no server lists that conversation")
	}
	t.markStopped(root, true)
	t.recall(ctx, root)
	return t.stop(ctx, root)
}

// stop asks until nothing of a conversation runs. It takes the mutex.
func (t *Tracker) stop(ctx context.Context, root *conversation) error {
	t.markStopped(root, true)
	limited, cancel := context.WithTimeout(ctx, stopTime+askGap)
	defer cancel()
	var askedAt time.Time
	var failure error
	for deadline := time.Now().Add(stopTime); time.Now().Before(deadline) && ctx.Err() == nil; {
		busy, err := t.busyMembers(limited, root)
		if len(busy) == 0 && err == nil {
			t.markStopped(root, true)
			if !askedAt.IsZero() {
				t.noteCall(stopSubject, "")
			}
			return nil
		}
		if time.Since(askedAt) >= askGap {
			askedAt = time.Now()
			err = cmp.Or(t.askToStop(limited, root, busy), err)
		}
		failure = cmp.Or(failure, err)
		lsclient.Sleep(limited, lookGap)
	}
	t.markStopped(root, false)
	if ctx.Err() != nil {
		return fmt.Errorf("it had not stopped yet; look in Antigravity: %w", ctx.Err())
	}
	why := "had no visible effect"
	if failure != nil {
		why = "failed: " + string(lsclient.FailureOf(failure))
	}
	t.noteCall(stopSubject, "A request to stop a run "+why+". Stop it in Antigravity itself.")
	return errors.New("the request " + why + "; stop it in Antigravity")
}

// markStopped takes the mutex.
func (t *Tracker) markStopped(c *conversation, stopped bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.stopped = stopped
	t.changed(c)
}

// family returns the usable copies of a conversation and of all its subagents. It takes the mutex.
func (t *Tracker) family(root *conversation) (members []member) {
	t.mu.Lock()
	defer t.mu.Unlock()
	children := map[string][]*conversation{}
	for _, c := range t.conversations {
		if c != root && c.parentID != "" {
			children[c.parentID] = append(children[c.parentID], c)
		}
	}
	for queue := []*conversation{root}; len(queue) > 0; queue = append(queue[1:], children[queue[0].id]...) {
		c := queue[0]
		for _, k := range c.copies {
			if !k.running() && k != c.lead() {
				continue
			}
			m := member{c: c, k: k, summary: k.summary, tasksFrom: -1}
			if k.summary.Tasks > 0 || c == root || len(c.steps.underway) > 0 {
				m.tasksFrom = max(k.summary.StepCount-lookBackLength, 0)
				for index := range c.steps.underway {
					m.tasksFrom = min(m.tasksFrom, index)
				}
			}
			members = append(members, m)
		}
	}
	return members
}

// busyMembers asks the servers afresh which members run or have tasks.
func (t *Tracker) busyMembers(ctx context.Context, root *conversation) (busy []member, err error) {
	refreshed := map[*server]bool{}
	for _, m := range t.family(root) {
		if !refreshed[m.k.server] {
			refreshed[m.k.server] = true
			err = cmp.Or(m.k.server.Refresh(ctx), err)
		}
	}
	for _, m := range t.family(root) {
		if !m.summary.Running && m.tasksFrom >= 0 {
			reading, _ := m.k.server.ReadOnce(ctx, m.summary, m.tasksFrom) // The summary must do without it.
			for _, step := range reading.Steps {
				if step.Background && step.Progress == lsclient.Underway {
					m.tasks = append(m.tasks, step.Index)
				}
			}
		}
		if m.summary.Running || m.summary.HasSubagents || m.summary.Tasks > 0 || len(m.tasks) > 0 {
			busy = append(busy, m)
		}
	}
	return busy, err
}

// askToStop uses every call that may help, as each build lacks or ignores some of them.
func (t *Tracker) askToStop(ctx context.Context, root *conversation, busy []member) (failure error) {
	var asked []*server
	for _, m := range busy {
		if !slices.Contains(asked, m.k.server) {
			asked = append(asked, m.k.server)
			_ = m.k.server.StopTree(ctx, root.id) // Each member is asked as well.
		}
		err := m.k.server.StopRun(ctx, m.c.id)
		if len(m.tasks) > 0 {
			err = cmp.Or(m.k.server.StopTasks(ctx, m.c.id, m.tasks), err)
		}
		if errors.Is(err, lsclient.ErrNotRunningHere) {
			t.locked(func() {
				if m.k.running() && m.k.summary.SameProgress(m.summary) {
					t.retire(m.c, m.k)
				}
			})
			continue
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}
