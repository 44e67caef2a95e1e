package notify

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/dev/bubble"
)

// screen records what a queue sends and reports.
type screen struct {
	mu       sync.Mutex
	hanging  bool
	shown    []Message
	standing map[string]bool // by tag
	reports  []error
}

func (s *screen) Send(ctx context.Context, m Message) error {
	s.mu.Lock()
	if s.hanging {
		s.mu.Unlock()
		<-ctx.Done()
		return ctx.Err()
	}
	defer s.mu.Unlock()
	s.shown, s.standing[m.Tag] = append(s.shown, m), true
	return nil
}

func (s *screen) Withdraw(_ context.Context, tag string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.standing, tag)
	return nil
}

func newScreen() *screen { return &screen{standing: map[string]bool{}} }

func (s *screen) hang(hanging bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hanging = hanging
}

// after returns what was shown since the last call, once d has passed.
func (s *screen) after(d time.Duration) (shown []Message) {
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	shown, s.shown = s.shown, nil
	return shown
}

func withQueue(t *testing.T, test func(t *testing.T, q *queue, s *screen)) {
	bubble.Test(t, func(t *testing.T) {
		s := newScreen()
		test(t, newQueue(s, func(err error) { s.reports = append(s.reports, err) }), s)
	})
}

func wantShown(t *testing.T, got []Message, want ...Message) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestToldGoesFirstAndAllIsMasked(t *testing.T) {
	withQueue(t, func(t *testing.T, q *queue, s *screen) {
		q.accepted("shop", "TOKEN=abc make\nls\u202E", "It left the sandbox.")
		q.tell(Message{Title: "Held\n", Body: "x --password abc\nWhy", Urgent: true})
		go q.run(t.Context())
		wantShown(t, s.after(0),
			Message{Title: "Held⏎", Body: "x --password •••\nWhy", Urgent: true},
			Message{Title: "Accepted in shop", Body: "TOKEN=••• make⏎ls<U+202E>\nIt left the sandbox.", Tag: acceptsTag})
	})
}

func TestABurstIsSummedUp(t *testing.T) {
	withQueue(t, func(t *testing.T, q *queue, s *screen) {
		go q.run(t.Context())
		for range burstSize {
			q.accepted("a", "ls", "")
			wantShown(t, s.after(time.Second), Message{Title: "Accepted in a", Body: "ls", Tag: acceptsTag})
		}
		for _, workspace := range []string{"a", "b", "a", "c", "d"} {
			q.accepted(workspace, "ls", "")
		}
		q.accepted("e", "KEY=abc make", "It left the sandbox.")
		q.tell(Message{Title: "Held"})
		wantShown(t, s.after(8*time.Second), Message{Title: "Held"})
		wantShown(t, s.after(time.Second), Message{
			Title: "Accepted 6 more commands",
			Body:  "In a (2), b (1), c (1), others (2)\nLast: KEY=••• make\nIt left the sandbox. (1)",
			Tag:   acceptsTag,
		})
		for range 3 * burstSize {
			q.accepted("a", "ls", "")
			wantShown(t, s.after(2*time.Second), Message{Title: "Accepted in a", Body: "ls", Tag: acceptsTag})
		}
	})
}

func TestAHangingServerCostsBoundedMemoryAndOneReport(t *testing.T) {
	withQueue(t, func(t *testing.T, q *queue, s *screen) {
		s.hang(true)
		go q.run(t.Context())
		for i := range 9000 {
			q.tell(Message{Title: fmt.Sprint(i)})
			q.accepted(fmt.Sprint(i), "ls", fmt.Sprint(i))
			s.after(7 * time.Millisecond)
		}
		s.hang(false)
		shown := s.after(time.Minute)
		if len(shown) != maxTold+1+burstSize+1 || shown[maxTold-1].Title != "8999" {
			t.Fatalf("%d messages were kept", len(shown))
		}
		// In those 63 seconds, 13 messages were tried and lost.
		if got := shown[maxTold].Title + "; " + shown[len(shown)-1].Title; got != "8731 notifications could not be shown; Accepted 8995 more commands" {
			t.Errorf("got %q", got)
		}
		if len(s.reports) != 2 || !errors.Is(s.reports[0], context.DeadlineExceeded) || s.reports[1] != nil {
			t.Errorf("reports: %v", s.reports)
		}
	})
}
