package desktop

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"
	"time"

	"yesman/internal/dev/bubble"
)

func TestOnlyARefusalOfTheFolderIsReported(t *testing.T) {
	for answer, reported := range map[error]bool{nil: false, syscall.ENOENT: false, syscall.EACCES: false, &fs.PathError{Err: syscall.EPERM}: true} {
		err := awaitConsent(t.Context(), "/Users/dev/Documents/shop", func() error { return answer })
		if got := err != nil && strings.Contains(err.Error(), "Privacy & Security"); got != reported {
			t.Errorf("%v gives %v", answer, err)
		}
	}
}

func TestAnUnansweredQuestionIsNotAwaitedForEver(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		start := time.Now()
		err := awaitConsent(t.Context(), "/Users/dev/Documents/shop", func() error { <-t.Context().Done(); return nil })
		if waited := time.Since(start); err != nil || waited != consentPatience {
			t.Errorf("got %v after %s", err, waited)
		}
	})
}
