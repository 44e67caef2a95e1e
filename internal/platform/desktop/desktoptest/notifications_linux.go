package desktoptest

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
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
	// Stays is set if it never expires.
	Stays   bool
	Buttons []string
	// Gone is set once it has been withdrawn or replaced, or has expired.
	Gone bool
}

// received is a notification and what the server knows of it.
type received struct {
	Notification
	id       uint32
	keys     map[string]string // of its buttons, by label
	resident bool
}

type notifier struct {
	conn *dbus.Conn

	mu       sync.Mutex
	received []*received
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
func (s *Session) Notifications() (all []Notification) {
	s.notifier.mu.Lock()
	defer s.notifier.mu.Unlock()
	for _, r := range s.notifier.received {
		all = append(all, r.Notification)
	}
	return all
}

// Press waits for a notification with this in its title, and presses its button.
// The label "" clicks the notification itself.
func (s *Session) Press(title, label string) {
	s.t.Helper()
	n := s.notifier
	Eventually(s.t, "a notification says "+title+" and offers "+label, func() bool {
		n.mu.Lock()
		defer n.mu.Unlock()
		i := slices.IndexFunc(n.received, func(r *received) bool {
			return !r.Gone && strings.Contains(r.Title, title) && r.keys[label] != ""
		})
		if i < 0 {
			return false
		}
		r := n.received[i]
		s.must(n.conn.Emit(notifierPath, notifierName+".ActionInvoked", r.id, r.keys[label]))
		if !r.resident {
			s.must(n.close(r, dismissed))
		}
		return true
	})
}

// ReportClick has the server, or else another program on the bus, report a click that never was.
func (s *Session) ReportClick(byServer bool, id uint32, key string) {
	s.t.Helper()
	conn := s.client
	if byServer {
		conn = s.notifier.conn
	}
	s.must(conn.Emit(notifierPath, notifierName+".ActionInvoked", id, key))
	s.must(conn.BusObject().Call("org.freedesktop.DBus.GetId", 0).Err) // The bus has passed it on by its reply.
}

// RestartNotifications replaces the server with one that counts its ids from 1 again.
func (s *Session) RestartNotifications() {
	s.t.Helper()
	s.StopNotifications()
	s.notifier = s.startNotifier()
}

// ExpireNotifications announces that every notification so far has timed out.
func (s *Session) ExpireNotifications() {
	s.t.Helper()
	n := s.notifier
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.received {
		s.must(n.close(r, timedOut))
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
		return []string{"actions", "body"}, nil
	}
	return []string{"actions", "body", "body-markup"}, nil
}

var tag = regexp.MustCompile(`<[^>]*>`)

func (n *notifier) Notify(app string, replaces uint32, icon, title, body string, actions []string,
	hints map[string]dbus.Variant, expiry int32,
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
	shown := &received{
		Notification: Notification{App: app, Title: title, Body: body, Stays: expiry == 0},
		id:           cmp.Or(replaces, uint32(len(n.received)+1)), keys: map[string]string{},
	}
	for action := range slices.Chunk(actions, 2) {
		shown.keys[action[1]] = action[0]
		if action[0] != "default" {
			shown.Buttons = append(shown.Buttons, action[1])
		}
	}
	for _, r := range n.received {
		r.Gone = r.Gone || r.id == replaces
	}
	shown.resident, _ = hints["resident"].Value().(bool)
	shown.Urgency, _ = hints["urgency"].Value().(byte)
	shown.Silent, _ = hints["suppress-sound"].Value().(bool)
	shown.HasIcon = icon != "" || isImage(hints["image-data"])
	n.received = append(n.received, shown)
	return shown.id, nil
}

// Why a notification was closed.
const timedOut, dismissed, withdrawn = uint32(1), uint32(2), uint32(3)

func (n *notifier) CloseNotification(id uint32) *dbus.Error {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.received {
		if r.id == id && n.close(r, withdrawn) != nil {
			return dbus.MakeFailedError(dbus.ErrClosed)
		}
	}
	return nil
}

func (n *notifier) close(r *received, reason uint32) error {
	if r.Gone {
		return nil
	}
	r.Gone = true
	return n.conn.Emit(notifierPath, notifierName+".NotificationClosed", r.id, reason)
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
