package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
	"golang.org/x/image/draw"

	"yesman/assets"
	"yesman/internal/desktop"
	"yesman/internal/display"
)

const (
	serverName = "org.freedesktop.Notifications"
	serverPath = "/org/freedesktop/Notifications"
)

// Desktop shows notifications over a connection of its own. On the one that
// systray uses, the signal of an expired notification stops systray from
// following the panel's restarts.
type Desktop struct {
	mu     sync.Mutex
	conn   *dbus.Conn
	closed bool
}

// NewDesktop returns a Desktop that connects when it is first needed, and again after a loss.
func NewDesktop() *Desktop { return &Desktop{} }

// Send shows m as plain text. It gives up after a few seconds.
func (d *Desktop) Send(ctx context.Context, m Message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	conn, err := d.connection(ctx)
	if err == nil {
		// Closing also frees a write to a bus that has stopped reading.
		spare := context.AfterFunc(ctx, func() { _ = conn.Close() })
		err = show(ctx, conn.Object(serverName, serverPath), m.readable())
		if !spare() {
			_ = conn.Close() // before the next Send looks at it
		}
	}
	if err != nil {
		return fmt.Errorf("cannot show a notification: %w", explain(cmp.Or(ctx.Err(), err)))
	}
	return nil
}

// Close ends the connection. Send fails from then on.
func (d *Desktop) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	if d.conn != nil {
		_ = d.conn.Close()
	}
}

func (d *Desktop) connection(ctx context.Context) (conn *dbus.Conn, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, errClosed
	}
	if d.conn == nil || !d.conn.Connected() {
		d.conn, err = desktop.ConnectBus(ctx)
	}
	return d.conn, err
}

var markupEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func show(ctx context.Context, server dbus.BusObject, m Message) error {
	// Asked each time, since another server may have taken over.
	var capabilities []string
	if err := server.CallWithContext(ctx, serverName+".GetCapabilities", 0).Store(&capabilities); err != nil {
		return err
	}
	if slices.Contains(capabilities, "body-markup") {
		m.Body = markupEscaper.Replace(m.Body)
	}
	// GNOME shows no banner for the lowest urgency, and keeps a critical one until it is seen.
	const normal, critical = byte(1), byte(2)
	urgency := normal
	if m.Urgent {
		urgency = critical
	}
	icon, err := appIcon()
	if err != nil {
		return err
	}
	hints := map[string]dbus.Variant{
		"urgency":        dbus.MakeVariant(urgency),
		"suppress-sound": dbus.MakeVariant(!m.Urgent),
		"transient":      dbus.MakeVariant(!m.Urgent), // a night of accepts is for the history
		"image-data":     dbus.MakeVariant(icon),
	}
	const replacesNone, defaultExpiry = uint32(0), int32(-1)
	return server.CallWithContext(ctx, serverName+".Notify", 0,
		appName, replacesNone, "", m.Title, m.Body, []string{}, hints, defaultExpiry).Err
}

// imageData is a picture as the notification protocol carries it.
type imageData struct {
	Width, Height, Stride   int32
	HasAlpha                bool
	BitsPerSample, Channels int32
	Pixels                  []byte
}

// appIcon goes with each message, since YesMan may not be installed in any icon theme.
var appIcon = sync.OnceValues(func() (imageData, error) {
	const size = 48
	large, err := png.Decode(bytes.NewReader(assets.AppPNG()))
	if err != nil {
		return imageData{}, err
	}
	small := image.NewNRGBA(image.Rect(0, 0, size, size))
	draw.BiLinear.Scale(small, small.Rect, large, large.Bounds(), draw.Src, nil)
	return imageData{size, size, int32(small.Stride), true, 8, 4, small.Pix}, nil
})

// Check names the notification server, and shows nothing.
func Check(ctx context.Context) (server string, err error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	conn, err := desktop.ConnectBus(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	var name, vendor, version, specification string
	call := conn.Object(serverName, serverPath).CallWithContext(ctx, serverName+".GetServerInformation", 0)
	if err := call.Store(&name, &vendor, &version, &specification); err != nil {
		return "", explain(err)
	}
	return display.Line(name+" "+version, maxTitle), nil
}

func explain(err error) error {
	if refusal, ok := errors.AsType[dbus.Error](err); ok && refusal.Name == "org.freedesktop.DBus.Error.ServiceUnknown" {
		return errors.New("no notification server is running; install one, such as dunst")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the notification server does not answer (%w); restart it", err)
	}
	return err
}
