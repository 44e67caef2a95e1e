package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/platform/backlog"
	"yesman/internal/platform/deadline"
)

const (
	// intentPatience keeps a hung disk from stopping the answers.
	intentPatience = time.Second
	// maxUnwritten bounds the records that wait in memory for a full disk.
	maxUnwritten = 10_000
	writeAgain   = 10 * time.Second
)

// recorder writes the history. Its goroutine owns unwritten and dropped.
type recorder struct {
	writer    *history.Writer
	intents   *history.Intents
	events    *backlog.Backlog[api.Event]
	recovered chan struct{} // closed once the last process's intents are dealt with
	hung      atomic.Bool   // the last intent is still being written

	unwritten []api.Event
	dropped   int
}

func newRecorder(dir string) *recorder {
	return &recorder{
		writer: history.NewWriter(dir), intents: history.NewIntents(dir),
		events: backlog.New[api.Event](), recovered: make(chan struct{}),
	}
}

// intend stores the record of an answer before that is sent. The answer goes even
// if this fails: the disk's trouble is told when the record itself cannot be written.
func (r *recorder) intend(ctx context.Context, record history.Record) (withdraw func()) {
	r.withinPatience(ctx, func() { _ = r.intents.Write(record) })
	return func() { r.withinPatience(ctx, func() { r.intents.Withdraw(record.ID) }) }
}

// withinPatience leaves work behind if it is slow, and skips all later work until that has ended.
func (r *recorder) withinPatience(ctx context.Context, work func()) {
	if r.hung.Load() {
		return
	}
	done := make(chan struct{})
	_, err := deadline.Within(context.WithoutCancel(ctx), intentPatience, func(context.Context) (struct{}, error) {
		defer close(done)
		<-r.recovered
		work()
		return struct{}{}, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		r.hung.Store(true)
		go func() {
			<-done
			r.hung.Store(false)
		}()
	}
}

// run writes the events until ctx has ended. It calls wrote after each try.
func (r *recorder) run(ctx context.Context, wrote func(error)) error {
	wrote(r.intents.Recover(r.writer))
	close(r.recovered)
	retry := time.AfterFunc(writeAgain, r.events.Wake)
	defer retry.Stop()
	r.events.Drain(ctx, func(events []api.Event) {
		err := r.write(events)
		if len(r.unwritten) > 0 {
			retry.Reset(writeAgain)
		}
		wrote(err)
	})
	return errors.Join(r.write(nil), r.writer.Close())
}

// write keeps what it cannot store for the next try.
func (r *recorder) write(events []api.Event) error {
	r.unwritten = append(r.unwritten, events...)
	for len(r.unwritten) > 0 {
		done, err := r.writeFirst()
		r.unwritten = r.unwritten[done:]
		if err != nil {
			return r.trim(err)
		}
	}
	r.unwritten = nil
	r.dropped = 0
	return nil
}

// writeFirst stores one exit code, or the records up to the next, and returns how many events are dealt with.
func (r *recorder) writeFirst() (done int, err error) {
	if first := r.unwritten[0]; first.Notice == api.Exited {
		err := r.writer.Amend(first.ID, *first.ExitCode)
		// The record may have been deleted, or the command may have run before YesMan started.
		if err != nil && !errors.Is(err, history.ErrNoRecord) {
			slog.Warn("an exit code is lost", "error", err) // It must not hold up the records behind it.
		}
		return 1, nil
	}
	var records []history.Record
	for _, event := range r.unwritten {
		if event.Notice == api.Exited {
			break
		}
		records = append(records, event.Record)
	}
	done = len(records)
	err = r.writer.Append(records...)
	if partial, is := errors.AsType[*history.WriteError](err); is {
		done = partial.Stored
	}
	r.intents.Settle(records[:done])
	return done, err
}

// trim drops the oldest records past the limit, and says so with the cause.
func (r *recorder) trim(cause error) error {
	if over := len(r.unwritten) - maxUnwritten; over > 0 {
		r.unwritten = r.unwritten[over:]
		r.dropped += over
	}
	if r.dropped > 0 {
		return fmt.Errorf("%w. The oldest of those that waited are lost", cause)
	}
	return fmt.Errorf("%w. They are kept until it works or YesMan ends", cause)
}
