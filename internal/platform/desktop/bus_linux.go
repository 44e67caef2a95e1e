package desktop

import (
	"context"
	"fmt"
	"time"

	"github.com/godbus/dbus/v5"
)

const busTimeout = 3 * time.Second

// ConnectBus opens a connection to the session bus that the caller owns, and
// never starts a bus. ctx and a deadline limit the connecting, not the connection.
func ConnectBus(ctx context.Context) (*dbus.Conn, error) {
	conn, err := connect(ctx, dbus.SessionBusPrivateNoAutoStartup)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the desktop's session bus: %w", err)
	}
	return conn, nil
}

// ConnectSystemBus is ConnectBus for the system bus.
func ConnectSystemBus(ctx context.Context) (*dbus.Conn, error) {
	conn, err := connect(ctx, dbus.SystemBusPrivate)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the system bus: %w", err)
	}
	return conn, nil
}

// HasService reports whether a running program owns name. It starts none.
func HasService(ctx context.Context, conn *dbus.Conn, name string) (bool, error) {
	var owned bool
	err := conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned)
	return owned, err
}

func connect(ctx context.Context, dial func(...dbus.ConnOption) (*dbus.Conn, error)) (*dbus.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, busTimeout)
	defer cancel()
	conn, err := dial()
	if err != nil {
		return nil, err
	}
	// The handshake takes no context; closing the socket is what ends it.
	spare := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = conn.Auth(nil)
	if err == nil {
		err = conn.Hello()
	}
	if !spare() {
		return nil, fmt.Errorf("no answer: %w", ctx.Err())
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
