package notify

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/platform/desktop/desktoptest"
)

func startDesktop(t *testing.T) (*desktoptest.Session, *Desktop) {
	t.Helper()
	return startDesktopFor(t, func(Action) {})
}

func startDesktopFor(t *testing.T, clicked func(Action)) (*desktoptest.Session, *Desktop) {
	t.Helper()
	session := desktoptest.Start(t)
	session.Enter()
	d := NewDesktop(DesktopOptions{Clicked: clicked})
	t.Cleanup(d.Close)
	return session, d
}

func mustSend(t *testing.T, d *Desktop, m Message) {
	t.Helper()
	if err := d.Send(t.Context(), m); err != nil {
		t.Fatal(err)
	}
}

func TestTextStaysTextWithAndWithoutMarkup(t *testing.T) {
	session, d := startDesktop(t)
	const body = "sort <a >b && echo '&amp; <b>'\nNote"
	mustSend(t, d, Message{Title: "a\x00\xff", Body: body})
	session.DisableMarkup()
	mustSend(t, d, Message{Title: "Held", Body: body, Urgent: true})
	want := []desktoptest.Notification{
		{App: "YesMan", Title: "a␀<0xFF>", Body: body, Urgency: 1, Silent: true, HasIcon: true},
		{App: "YesMan", Title: "Held", Body: body, Urgency: 2, HasIcon: true, Stays: true},
	}
	if diff := cmp.Diff(want, session.Notifications()); diff != "" {
		t.Error(diff)
	}
}

func TestSendOutlivesAHangingServer(t *testing.T) {
	session, d := startDesktop(t)
	resume := session.HangNotifications()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := d.Send(ctx, Message{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	resume()
	mustSend(t, d, Message{})
}

func TestSendOutlivesTheBus(t *testing.T) {
	session, d := startDesktop(t)
	mustSend(t, d, Message{})
	session.StopBus()
	if d.Send(t.Context(), Message{}) == nil {
		t.Fatal("sent without a bus")
	}
	session.StartBus()
	mustSend(t, d, Message{})
	d.Close()
	if err := d.Send(t.Context(), Message{}); !errors.Is(err, errClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestCheck(t *testing.T) {
	session, _ := startDesktop(t)
	if server, err := Check(t.Context()); server != "desktoptest 1.0" || err != nil || len(session.Notifications()) > 0 {
		t.Errorf("got %q, %v, and showed %v", server, err, session.Notifications())
	}
	session.StopNotifications()
	if _, err := Check(t.Context()); err == nil || !strings.Contains(err.Error(), "install one") {
		t.Errorf("got %v", err)
	}
}
