package awake

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"

	"yesman/internal/desktop"
)

const (
	appName = "YesMan"
	reason  = "An agent is working"
)

// inhibit asks whoever puts this desktop to sleep. No one way suits all:
//
//   - GNOME's session manager and KDE's power manager each take a request
//     against suspending alone, which ends with its bus connection.
//   - Xfce's power manager takes KDE's request too, but then also stops the
//     screen saver and with it the lock. So does logind's "idle" lock on KDE.
//   - logind's "sleep" lock leaves the screen alone and ends with its
//     descriptor. It also stands in the way of a suspend that the person asks
//     for, so it is the last resort.
func inhibit(ctx context.Context) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	session, err := desktop.ConnectBus(ctx)
	if err != nil {
		return blockSleep(ctx, false) // no desktop
	}
	running := func(name string) bool {
		found, _ := desktop.HasService(ctx, session, name)
		return found
	}
	var call *dbus.Call
	switch {
	case running("org.gnome.SessionManager"):
		const noWindow, suspendOnly = uint32(0), uint32(4)
		call = session.Object("org.gnome.SessionManager", "/org/gnome/SessionManager").
			CallWithContext(ctx, "org.gnome.SessionManager.Inhibit", 0, appName, noWindow, reason, suspendOnly)
	case running("org.kde.Solid.PowerManagement"):
		call = session.Object("org.freedesktop.PowerManagement", "/org/freedesktop/PowerManagement/Inhibit").
			CallWithContext(ctx, "org.freedesktop.PowerManagement.Inhibit.Inhibit", 0, appName, reason)
	}
	if call != nil && call.Err == nil {
		return func() { _ = session.Close() }, nil
	}
	defer session.Close()
	return blockSleep(ctx, running("org.xfce.PowerManager"))
}

// blockSleep takes logind's sleep lock. againstOwnUser says that the lock must
// bind a power manager that runs as this user.
func blockSleep(ctx context.Context, againstOwnUser bool) (release func(), err error) {
	system, err := desktop.ConnectSystemBus(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	defer system.Close()
	if againstOwnUser {
		// Before systemd 257 a user's own lock did not bind them. The version that changed that added this mode.
		releaseProbe, err := lock(ctx, system, "block-weak")
		if refusal, ok := errors.AsType[dbus.Error](err); ok && refusal.Name == "org.freedesktop.DBus.Error.InvalidArgs" {
			return nil, errors.New("before systemd 257, Xfce stays awake only without its screen lock; " + advice)
		}
		if err == nil {
			releaseProbe()
		}
	}
	return lock(ctx, system, "block")
}

const advice = "switch off automatic suspend in the power settings"

func lock(ctx context.Context, system *dbus.Conn, mode string) (release func(), err error) {
	var descriptor dbus.UnixFD
	call := system.Object("org.freedesktop.login1", "/org/freedesktop/login1").
		CallWithContext(ctx, "org.freedesktop.login1.Manager.Inhibit", 0, "sleep", appName, reason, mode)
	if err := call.Store(&descriptor); err != nil {
		return nil, fmt.Errorf("logind gave no lock: %w; %s", err, advice)
	}
	return func() { _ = syscall.Close(int(descriptor)) }, nil
}
