package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/godbus/dbus/v5"

	"yesman/internal/platform/desktop"
)

// Desktop shows notifications over a connection of its own. On the one that
// systray uses, the signal of an expired notification stops systray from
// following the panel's restarts.
type Desktop struct {
	clicked func(Action)

	// mu is held during each call to the server, so that a click cannot arrive before its message is known.
	mu     sync.Mutex
	conn   *dbus.Conn
	closed bool
	// The ids in shown are those of this server on this bus. Another would use them anew.
	bus, server string
	shown       []banner // those with a tag
}

// banner is a message that the server shows.
type banner struct {
	Message
	id uint32
}

// NewDesktop returns a Desktop that connects when it is first needed, and again after a loss.
func NewDesktop(options DesktopOptions) *Desktop { return &Desktop{clicked: options.Clicked} }

// Send shows m as plain text. It gives up after a few seconds.
func (d *Desktop) Send(ctx context.Context, m Message) error {
	m = m.readable()
	err := d.withServer(ctx, func(ctx context.Context, s server) error {
		earlier := d.forget(func(b banner) bool { return b.Tag == m.Tag })
		var replaces uint32
		switch {
		case len(earlier) == 0:
		case m.Urgent: // Replaced in place, it would draw no attention.
			_ = s.close(ctx, earlier[0].id) // It may have gone just now.
		case slices.ContainsFunc(d.shown, func(b banner) bool { return b.Urgent }):
			// GNOME keeps only a few notifications an application, and drops the oldest.
			replaces = earlier[0].id
		}
		id, err := s.show(ctx, m, replaces)
		if err == nil && m.Tag != "" {
			d.shown = append(d.shown, banner{m, id})
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot show a notification: %w", err)
	}
	return nil
}

// Withdraw takes away the message with this tag, if it still shows.
func (d *Desktop) Withdraw(ctx context.Context, tag string) error {
	return d.withdraw(ctx, func(b banner) bool { return b.Tag == tag })
}

// Close withdraws the messages whose buttons would no longer work, and ends the
// connection. Send fails from then on.
func (d *Desktop) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = d.withdraw(ctx, func(b banner) bool { return len(b.Buttons) > 0 }) // The session may be gone.
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	if d.conn != nil {
		_ = d.conn.Close()
	}
}

func (d *Desktop) withdraw(ctx context.Context, which func(banner) bool) error {
	d.mu.Lock()
	showing := slices.ContainsFunc(d.shown, which)
	d.mu.Unlock()
	if !showing {
		return nil
	}
	return d.withServer(ctx, func(ctx context.Context, s server) (err error) {
		for _, b := range d.forget(which) {
			err = errors.Join(err, s.close(ctx, b.id))
		}
		return err
	})
}

// forget removes banners from those shown, and returns them. The caller holds mu.
func (d *Desktop) forget(which func(banner) bool) (removed []banner) {
	for _, b := range d.shown {
		if which(b) {
			removed = append(removed, b)
		}
	}
	d.shown = slices.DeleteFunc(d.shown, which)
	return removed
}

// withServer calls use with mu held, and gives up after a few seconds.
func (d *Desktop) withServer(ctx context.Context, use func(context.Context, server) error) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errClosed
	}
	if d.conn == nil || !d.conn.Connected() {
		if err := d.connect(ctx); err != nil {
			return err
		}
	}
	conn := d.conn
	// Closing also frees a write to a bus that has stopped reading.
	spare := context.AfterFunc(ctx, func() { _ = conn.Close() })
	s, err := findServer(ctx, conn)
	if err == nil {
		if s.Destination() != d.server {
			d.server, d.shown = s.Destination(), nil
		}
		err = use(ctx, s)
	}
	if !spare() {
		_ = conn.Close() // before the next call looks at it
	}
	if err != nil {
		return explain(cmp.Or(ctx.Err(), err))
	}
	return nil
}

func (d *Desktop) connect(ctx context.Context) error {
	conn, err := desktop.ConnectBus(ctx)
	if err != nil {
		return err
	}
	var bus string
	err = errors.Join(
		conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetId", 0).Store(&bus),
		conn.AddMatchSignalContext(ctx, dbus.WithMatchSender(serverName), dbus.WithMatchInterface(serverName)))
	if err != nil {
		_ = conn.Close()
		return err
	}
	if bus != d.bus {
		d.bus, d.shown = bus, nil
	}
	// The buffer keeps a click ahead of the closing that follows it.
	signals := make(chan *dbus.Signal, 64)
	conn.Signal(signals)
	go func() {
		for signal := range signals {
			if action, ok := d.read(signal); ok {
				d.clicked(action)
			}
		}
	}()
	d.conn = conn
	return nil
}

// read takes in a signal. It yields only a button that YesMan offered, and only on the server's word.
func (d *Desktop) read(signal *dbus.Signal) (clicked Action, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if signal.Sender != d.server || len(signal.Body) != 2 {
		return Action{}, false
	}
	i := slices.IndexFunc(d.shown, func(b banner) bool { return signal.Body[0] == b.id })
	if i < 0 {
		return Action{}, false
	}
	switch key, _ := signal.Body[1].(string); {
	case signal.Name == serverName+".NotificationClosed":
		d.shown = slices.Delete(d.shown, i, i+1)
	case signal.Name != serverName+".ActionInvoked":
	case key == defaultKey:
		return d.shown[i].onClick()
	case slices.ContainsFunc(d.shown[i].Buttons, func(b Button) bool { return b.key() == key }):
		return parseKey(key)
	}
	return Action{}, false
}
