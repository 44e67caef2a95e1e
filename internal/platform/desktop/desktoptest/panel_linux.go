package desktoptest

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

const (
	watcherName   = "org.kde.StatusNotifierWatcher"
	itemInterface = "org.kde.StatusNotifierItem"
)

// panel remembers the latest tray item that registered with it.
type panel struct {
	conn *dbus.Conn

	mu   sync.Mutex
	peer string
	path dbus.ObjectPath
}

func (s *Session) startPanel() *panel {
	s.t.Helper()
	p := &panel{conn: s.connect()}
	s.must(p.conn.Export(p, "/StatusNotifierWatcher", watcherName))
	s.own(p.conn, watcherName)
	return p
}

// RegisterStatusNotifierItem takes an object path or a bus name, as real panels do.
func (p *panel) RegisterStatusNotifierItem(sender dbus.Sender, item string) *dbus.Error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.peer, p.path = item, "/StatusNotifierItem"
	if strings.HasPrefix(item, "/") {
		p.peer, p.path = string(sender), dbus.ObjectPath(item)
	}
	return nil
}

// StopPanel leaves the session without a panel.
func (s *Session) StopPanel() {
	s.t.Helper()
	if s.panel != nil {
		s.leave(s.panel.conn, watcherName)
		s.panel = nil
	}
}

// RestartPanel starts a new panel, which knows no item until one registers.
func (s *Session) RestartPanel() {
	s.t.Helper()
	s.StopPanel()
	s.panel = s.startPanel()
}

// Registered reports whether a running program has an item in the current panel.
func (s *Session) Registered() bool { return s.item() != nil }

func (s *Session) item() dbus.BusObject {
	if s.panel == nil {
		return nil
	}
	s.panel.mu.Lock()
	peer, path := s.panel.peer, s.panel.path
	s.panel.mu.Unlock()
	if peer == "" || !s.isConnected(peer) {
		return nil
	}
	return s.client.Object(peer, path)
}

// readProperty returns the item's program, or "" if the panel has no item.
func readProperty[T any](s *Session, name string, value *T) (peer string) {
	s.t.Helper()
	item := s.item()
	if item == nil {
		return ""
	}
	s.must(item.StoreProperty(itemInterface+"."+name, value))
	return item.Destination()
}

type pixmap struct {
	Width, Height int32
	ARGB          []byte
}

// Tooltip is the item's tooltip, or "" while there is no item.
func (s *Session) Tooltip() string {
	s.t.Helper()
	var tooltip struct {
		IconName           string
		Icons              []pixmap
		Title, Description string
	}
	readProperty(s, "ToolTip", &tooltip)
	return strings.TrimSpace(tooltip.Title + "\n" + tooltip.Description)
}

// Icon is the item's icon, or an empty image while there is none.
func (s *Session) Icon() *image.NRGBA {
	s.t.Helper()
	var sizes []pixmap
	readProperty(s, "IconPixmap", &sizes)
	if len(sizes) == 0 {
		return &image.NRGBA{}
	}
	argb := sizes[0].ARGB
	icon := image.NewNRGBA(image.Rect(0, 0, int(sizes[0].Width), int(sizes[0].Height)))
	for i := 0; i < len(icon.Pix); i += 4 {
		copy(icon.Pix[i:], argb[i+1:i+4])
		icon.Pix[i+3] = argb[i]
	}
	return icon
}

// ShowsIcon reports whether the item's icon has exactly the pixels of a PNG file.
func (s *Session) ShowsIcon(file []byte) bool {
	s.t.Helper()
	decoded, err := png.Decode(bytes.NewReader(file))
	s.must(err)
	want := image.NewNRGBA(decoded.Bounds())
	draw.Draw(want, want.Rect, decoded, image.Point{}, draw.Src)
	return bytes.Equal(s.Icon().Pix, want.Pix)
}
