package notify

import (
	"bytes"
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

	"yesman/internal/platform/desktop"
	"yesman/internal/ui/text"
)

const (
	serverName = "org.freedesktop.Notifications"
	serverPath = "/org/freedesktop/Notifications"
	// defaultKey stands for a click on the notification itself.
	defaultKey = "default"
)

// server is the program that shows notifications now, by its unique name on the bus.
type server struct {
	dbus.BusObject
	capabilities []string
}

// findServer is called each time, since another server may have taken over.
func findServer(ctx context.Context, conn *dbus.Conn) (s server, err error) {
	// The first call also starts a server that runs on demand.
	err = conn.Object(serverName, serverPath).CallWithContext(ctx, serverName+".GetCapabilities", 0).Store(&s.capabilities)
	if err != nil {
		return server{}, err
	}
	var owner string
	err = conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, serverName).Store(&owner)
	s.BusObject = conn.Object(owner, serverPath)
	return s, err
}

var markupEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (s server) show(ctx context.Context, m Message, replaces uint32) (id uint32, err error) {
	if slices.Contains(s.capabilities, "body-markup") {
		m.Body = markupEscaper.Replace(m.Body)
	}
	// GNOME shows no banner for the lowest urgency, and keeps a critical one until it is seen.
	const normal, critical = byte(1), byte(2)
	const serversChoice, timeToClick, never = int32(-1), int32(30_000), int32(0) // in milliseconds
	urgency, expiry, icon := normal, serversChoice, appIcon
	switch {
	case m.Urgent:
		urgency, expiry, icon = critical, never, alertIcon
	case len(m.Buttons) > 0:
		expiry = timeToClick
	}
	picture, err := icon()
	if err != nil {
		return 0, err
	}
	hints := map[string]dbus.Variant{
		"urgency":        dbus.MakeVariant(urgency),
		"suppress-sound": dbus.MakeVariant(!m.Urgent),
		"transient":      dbus.MakeVariant(!m.Urgent && len(m.Buttons) == 0), // A night of accepts is for the history.
		"resident":       dbus.MakeVariant(m.Followed),                       // A click on Open does not settle it.
		"image-data":     dbus.MakeVariant(picture),
	}
	err = s.CallWithContext(ctx, serverName+".Notify", 0, appName, replaces, "", m.Title, m.Body, s.actions(m), hints, expiry).Store(&id)
	return id, err
}

// actions lists each button's key and label.
func (s server) actions(m Message) []string {
	actions := []string{}
	if !slices.Contains(s.capabilities, "actions") {
		return actions
	}
	if _, ok := m.onClick(); ok {
		actions = append(actions, defaultKey, "") // Some servers would draw a label as one more button.
	}
	for _, b := range m.Buttons {
		actions = append(actions, b.key(), b.Label)
	}
	return actions
}

func (s server) close(ctx context.Context, id uint32) error {
	return s.CallWithContext(ctx, serverName+".CloseNotification", 0, id).Err
}

// imageData is a picture as the notification protocol carries it.
type imageData struct {
	Width, Height, Stride   int32
	HasAlpha                bool
	BitsPerSample, Channels int32
	Pixels                  []byte
}

// An icon goes with each message, since YesMan may not be installed in any icon theme.
var appIcon, alertIcon = smallIcon(false), smallIcon(true)

func smallIcon(urgent bool) func() (imageData, error) {
	return sync.OnceValues(func() (imageData, error) {
		const size = 48
		large, err := png.Decode(bytes.NewReader(iconPNG(urgent)))
		if err != nil {
			return imageData{}, err
		}
		small := image.NewNRGBA(image.Rect(0, 0, size, size))
		draw.BiLinear.Scale(small, small.Rect, large, large.Bounds(), draw.Src, nil)
		return imageData{size, size, int32(small.Stride), true, 8, 4, small.Pix}, nil
	})
}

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
	return text.Line(name+" "+version, maxTitle), nil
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
