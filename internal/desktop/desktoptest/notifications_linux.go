package desktoptest

import (
	"html"
	"regexp"
	"slices"
	"sync"

	"github.com/godbus/dbus/v5"
)

const (
	notifierName = "org.freedesktop.Notifications"
	notifierPath = "/org/freedesktop/Notifications"
)

// Notification is what the notification server was asked to show.
type Notification struct {
	App, Title string
	// Body is the text that a person would read, once any markup has been applied.
	Body    string
	Urgency byte // 0 low, 1 normal, 2 critical
	Silent  bool
	HasIcon bool
}

type notifier struct {
	conn *dbus.Conn

	mu       sync.Mutex
	received []Notification
	expired  int
	plain    bool
	hanging  bool
}

func (s *Session) startNotifier() *notifier {
	s.t.Helper()
	n := &notifier{conn: s.connect()}
	s.must(n.conn.Export(n, notifierPath, notifierName))
	s.own(n.conn, notifierName)
	return n
}

// Notifications lists all that the current server has received, oldest first.
func (s *Session) Notifications() []Notification {
	s.notifier.mu.Lock()
	defer s.notifier.mu.Unlock()
	return slices.Clone(s.notifier.received)
}

// ExpireNotifications announces that every notification so far has timed out.
func (s *Session) ExpireNotifications() {
	s.t.Helper()
	const timedOut = uint32(1)
	n := s.notifier
	n.mu.Lock()
	defer n.mu.Unlock()
	for n.expired < len(n.received) {
		n.expired++
		s.must(n.conn.Emit(notifierPath, notifierName+".NotificationClosed", uint32(n.expired), timedOut))
	}
	s.must(n.conn.BusObject().Call("org.freedesktop.DBus.GetId", 0).Err) // the bus has passed them on by its reply
}

// HangNotifications makes the server neither show nor answer any new
// notification, until resume is called.
func (s *Session) HangNotifications() (resume func()) {
	n := s.notifier
	set := func(hanging bool) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.hanging = hanging
	}
	set(true)
	return func() { set(false) }
}

// DisableMarkup makes the server one that shows a body as it comes.
func (s *Session) DisableMarkup() {
	s.notifier.mu.Lock()
	defer s.notifier.mu.Unlock()
	s.notifier.plain = true
}

// StopNotifications leaves the session without a notification server.
func (s *Session) StopNotifications() {
	s.t.Helper()
	s.leave(s.notifier.conn, notifierName)
}

func (n *notifier) GetServerInformation() (name, vendor, version, specification string, err *dbus.Error) {
	return "desktoptest", "YesMan", "1.0", "1.2", nil
}

func (n *notifier) GetCapabilities() ([]string, *dbus.Error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.plain {
		return []string{"body"}, nil
	}
	return []string{"body", "body-markup"}, nil
}

var tag = regexp.MustCompile(`<[^>]*>`)

func (n *notifier) Notify(app string, _ uint32, icon, title, body string, _ []string,
	hints map[string]dbus.Variant, _ int32,
) (uint32, *dbus.Error) {
	n.mu.Lock()
	if n.hanging {
		n.mu.Unlock()
		<-n.conn.Context().Done()
		return 0, dbus.MakeFailedError(dbus.ErrClosed)
	}
	defer n.mu.Unlock()
	if !n.plain {
		body = html.UnescapeString(tag.ReplaceAllString(body, ""))
	}
	shown := Notification{App: app, Title: title, Body: body}
	shown.Urgency, _ = hints["urgency"].Value().(byte)
	shown.Silent, _ = hints["suppress-sound"].Value().(bool)
	shown.HasIcon = icon != "" || isImage(hints["image-data"])
	n.received = append(n.received, shown)
	return uint32(len(n.received)), nil
}

func isImage(hint dbus.Variant) bool {
	var image struct {
		Width, Height, Stride   int32
		HasAlpha                bool
		BitsPerSample, Channels int32
		Pixels                  []byte
	}
	return hint.Value() != nil && dbus.Store([]any{hint.Value()}, &image) == nil &&
		image.Width > 0 && len(image.Pixels) == int(image.Stride*image.Height)
}
