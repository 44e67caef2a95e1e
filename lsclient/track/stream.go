package track

import (
	"context"
	"time"

	"yesman/lsclient"
)

// stream is the state of a copy's stream of steps.
type stream struct {
	stop    context.CancelFunc // nil unless it is kept open
	frames  int                // since it was opened, or was found to have missed a prompt
	frameAt time.Time
	waiting []lsclient.Step // in the last frame that had any
}

// isAlive reports whether the stream has sent more than its opening snapshot.
func (s *stream) isAlive() bool { return s.frames > 1 }

// openStream follows a copy's steps for the sake of speed, and because some
// servers are said to take no answer without a subscriber.
func (t *Tracker) openStream(c *conversation, k *serverCopy) {
	if k.stream.stop != nil {
		return
	}
	var ctx context.Context
	ctx, k.stream.stop = context.WithCancel(t.ctx)
	whileOpen := func(f func()) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if ctx.Err() == nil {
			f()
		}
	}
	current := func() (summary lsclient.Summary) {
		t.locked(func() { summary = k.summary })
		return summary
	}
	t.spawn(func() {
		k.server.StreamSteps(ctx, current,
			func(steps []lsclient.Step) { whileOpen(func() { t.takeFrame(c, k, steps) }) },
			func() { whileOpen(func() { k.stream.frames = 0 }) })
	})
}

func (t *Tracker) takeFrame(c *conversation, k *serverCopy, steps []lsclient.Step) {
	k.stream.frames++
	if len(steps) == 0 {
		return
	}
	k.stream.frameAt = time.Now()
	c.noteNews(k, steps)
	if fresh := waitingOnlyIn(steps, k.stream.waiting); len(fresh) > 0 {
		k.stream.waiting = waitingOnlyIn(steps, nil)
		c.hint(k, fresh)
	}
	if !k.reading || len(k.news) == maxNews {
		c.readForChanges(k, steps)
	}
	t.proceed(c)
}

// readForChanges has a copy read if a frame shows more than its last read did, other than new output.
func (c *conversation) readForChanges(k *serverCopy, steps []lsclient.Step) {
	for _, step := range steps {
		switch {
		case step.Progress == lsclient.Waiting, step.Progress == lsclient.Underway && c.steps.noteOutput(step):
		case k.cursor.isUnfinished(step.Index):
			k.cursor.include(step.Index)
			k.schedule.soon()
		case step.Index >= k.cursor.end:
			k.schedule.soon()
		}
	}
}
