package disk

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"yesman/internal/dev/bubble"
)

func TestALookThatBlocksIsGivenUpAndNotRepeated(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dead")
	bubble.Test(t, func(t *testing.T) {
		var local Local
		looks, revived := 0, make(chan struct{})
		look := func(context.Context) (int, error) {
			looks++
			<-revived
			return looks, nil
		}
		start := time.Now()
		if _, err := within(t.Context(), &local, lookTimeout, path, look); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		if _, err := within(t.Context(), &local, lookTimeout, path, look); !errors.Is(err, errStuck) || time.Since(start) != lookTimeout {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
		close(revived)
		synctest.Wait()
		if got, err := within(t.Context(), &local, lookTimeout, path, look); got != 2 || err != nil {
			t.Errorf("once the drive is back: got %d looks, %v", got, err)
		}
	})
}
