package awake

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"

	"yesman/internal/platform/desktop"
)

const (
	appName = "YesMan"
	advice  = "switch off automatic suspend in the power settings"
)

// screenHolds counts the requests that keep the screen from locking too.
var screenHolds atomic.Int32

func warning() error {
	if screenHolds.Load() > 0 {
		return errors.New("this Xfce does not lock the screen by itself while it is kept awake; lock it when you leave")
	}
	return nil
}

// inhibit asks whoever puts this desktop to sleep. No one way suits all:
//
//   - GNOME's session manager and KDE's power manager each take a request
//     against suspending alone, which ends with its bus connection.
//   - logind's "sleep" lock leaves the screen alone and ends with its descriptor.
//     It also stands in the way of a suspend that the person asks for, so it
//     comes second. Its "idle" lock would stop KDE's screen lock.
//   - Xfce's power manager takes KDE's request too, but then also stops the screen
//     saver and with it the lock. It is asked only where logind's lock does not bind it.
func inhibit(ctx context.Context) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	session, err := desktop.ConnectBus(ctx)
	if err != nil {
		return lockSleep(ctx, "block") // There is no desktop.
	}
	running := func(name string) bool {
		found, _ := desktop.HasService(ctx, session, name)
		return found
	}
	disconnect := func() { _ = session.Close() }
	switch {
	case running("org.gnome.SessionManager"):
		if askGNOME(ctx, session) == nil {
			return disconnect, nil
		}
	case running("org.kde.Solid.PowerManagement"):
		if askPowerManager(ctx, session) == nil {
			return disconnect, nil
		}
	case running("org.xfce.PowerManager") && !locksBindTheirOwner(ctx):
		if err := askPowerManager(ctx, session); err != nil {
			disconnect()
			return nil, fmt.Errorf("the power manager refused: %w; %s", err, advice)
		}
		screenHolds.Add(1)
		return func() { screenHolds.Add(-1); disconnect() }, nil
	}
	disconnect()
	return lockSleep(ctx, "block")
}

func askGNOME(ctx context.Context, session *dbus.Conn) error {
	const noWindow, suspendOnly = uint32(0), uint32(4)
	return session.Object("org.gnome.SessionManager", "/org/gnome/SessionManager").
		CallWithContext(ctx, "org.gnome.SessionManager.Inhibit", 0, appName, noWindow, reason, suspendOnly).Err
}

func askPowerManager(ctx context.Context, session *dbus.Conn) error {
	return session.Object("org.freedesktop.PowerManagement", "/org/freedesktop/PowerManagement/Inhibit").
		CallWithContext(ctx, "org.freedesktop.PowerManagement.Inhibit.Inhibit", 0, appName, reason).Err
}

// locksBindTheirOwner reports whether logind's lock stops a power manager that runs
// as this user. It does from systemd 257, which is also when the weak mode came.
func locksBindTheirOwner(ctx context.Context) bool {
	release, err := lockSleep(ctx, "block-weak")
	if err == nil {
		release()
	}
	return err == nil
}

func lockSleep(ctx context.Context, mode string) (release func(), err error) {
	system, err := desktop.ConnectSystemBus(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	defer system.Close()
	var descriptor dbus.UnixFD
	call := system.Object("org.freedesktop.login1", "/org/freedesktop/login1").
		CallWithContext(ctx, "org.freedesktop.login1.Manager.Inhibit", 0, "sleep", appName, reason, mode)
	if err := call.Store(&descriptor); err != nil {
		return nil, fmt.Errorf("logind gave no lock: %w; %s", err, advice)
	}
	return func() { _ = syscall.Close(int(descriptor)) }, nil
}
