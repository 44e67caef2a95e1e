package deadline

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"yesman/internal/dev/bubble"
	"yesman/internal/platform/crash"
)

func TestWorkThatEndsGivesItsResult(t *testing.T) {
	got, err := Run(t.Context(), func(context.Context) (int, error) { return 7, io.EOF })
	if got != 7 || !errors.Is(err, io.EOF) {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestWorkThatHangsIsLeftBehind(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		hung := make(chan int)
		defer close(hung)
		start := time.Now()
		_, err := Within(t.Context(), time.Second, func(context.Context) (int, error) { return <-hung, nil })
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestWorkIsNotStartedTooLate(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(io.EOF)
		started := false
		_, err := Run(ctx, func(context.Context) (int, error) {
			started = true
			return 0, nil
		})
		synctest.Wait()
		if started || !errors.Is(err, io.EOF) {
			t.Errorf("started: %v, with %v", started, err)
		}
	})
}

func TestAPanicIsAnError(t *testing.T) {
	_, err := Run(t.Context(), func(context.Context) (int, error) { panic("out of tea") })
	if _, is := errors.AsType[*crash.Error](err); !is {
		t.Errorf("got %v", err)
	}
}
