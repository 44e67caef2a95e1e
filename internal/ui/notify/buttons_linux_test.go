package notify

import (
	"slices"
	"testing"

	"yesman/internal/platform/desktop/desktoptest"
)

func wantStanding(t *testing.T, session *desktoptest.Session, titles ...string) {
	t.Helper()
	var got []string
	for _, n := range session.Notifications() {
		if !n.Gone {
			got = append(got, n.Title)
		}
	}
	if !slices.Equal(got, titles) {
		t.Errorf("%q stand, want %q", got, titles)
	}
}

func mustWithdraw(t *testing.T, d *Desktop, tag string) {
	t.Helper()
	if err := d.Withdraw(t.Context(), tag); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAnOfferedButtonThatTheServerReportsIsAClick(t *testing.T) {
	clicks := make(chan Action, 8)
	session, d := startDesktopFor(t, func(a Action) { clicks <- a })
	held := heldMessage
	held.Followed = true
	mustSend(t, d, held)
	session.ReportClick(false, 1, "reject:p1")
	session.ReportClick(true, 2, "reject:p1") // on another program's notification
	session.ReportClick(true, 1, "stop:c1")
	session.Press("Held", "")
	session.Press("Held", "Reject")
	for _, want := range []Action{{OpenPage, "#prompt=p1"}, {Reject, "p1"}} {
		if got := <-clicks; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	wantStanding(t, session, "Held")
	mustWithdraw(t, d, held.Tag)
	wantStanding(t, session)
}

func TestAcceptsReplaceOneAnotherWhileThePersonIsNeeded(t *testing.T) {
	session, d := startDesktop(t)
	accept := func(title string) { mustSend(t, d, Message{Title: title, Tag: acceptsTag}) }
	accept("1")
	accept("2")
	mustSend(t, d, heldMessage)
	accept("3")
	accept("4")
	mustSend(t, d, heldMessage) // as a reminder does
	wantStanding(t, session, "1", "4", "Held")
}

func TestAnIdOfAnEarlierServerIsNeverClosed(t *testing.T) {
	session, d := startDesktop(t)
	mustSend(t, d, heldMessage)
	session.RestartNotifications()
	other := NewDesktop(DesktopOptions{})
	defer other.Close()
	mustSend(t, other, Message{Title: "Mail"})
	mustWithdraw(t, d, heldMessage.Tag)
	wantStanding(t, session, "Mail")
}

func TestCloseWithdrawsButtonsThatWouldNoLongerWork(t *testing.T) {
	session, d := startDesktop(t)
	mustSend(t, d, heldMessage)
	mustSend(t, d, Message{Title: "Accepted", Tag: acceptsTag})
	d.Close()
	wantStanding(t, session, "Accepted")
}
