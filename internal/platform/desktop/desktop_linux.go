package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

const trayService = "org.kde.StatusNotifierWatcher"

// Check returns nil if there is a desktop session to put a tray in. A session bus
// is not enough, because systemd starts one under WSL and SSH too.
func Check() error {
	ctx, cancel := context.WithTimeout(context.Background(), busTimeout)
	defer cancel()
	conn, err := ConnectBus(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, service := range []string{trayService, "org.freedesktop.Notifications"} {
		if running, _ := HasService(ctx, conn, service); running {
			return nil
		}
	}
	return checkEnvironment()
}

// checkEnvironment tells a desktop whose panel has yet to start from no desktop.
// WSL and "ssh -X" give a display, but no panel will come to it.
func checkEnvironment() error {
	anySet := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return os.Getenv(name) != "" })
	}
	switch {
	case anySet("XDG_CURRENT_DESKTOP"):
		return nil
	case anySet("WSL_DISTRO_NAME", "WSL_INTEROP"):
		return errors.New("this session is inside WSL")
	case anySet("SSH_CONNECTION", "SSH_TTY"):
		return errors.New("this session came over SSH")
	case !anySet("DISPLAY", "WAYLAND_DISPLAY"):
		return errors.New("this session has no display")
	}
	return nil
}

// TrayHost returns nil if a panel is there to show a tray icon.
func TrayHost() error {
	ctx, cancel := context.WithTimeout(context.Background(), busTimeout)
	defer cancel()
	conn, err := ConnectBus(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	present, err := HasService(ctx, conn, trayService)
	if err != nil {
		return fmt.Errorf("cannot ask for the panel: %w", err)
	}
	if !present {
		return errors.New("no panel shows tray icons; on GNOME install and enable the AppIndicator extension " +
			"(gnome-shell-extension-appindicator), elsewhere add a status tray to the panel")
	}
	return nil
}

// Ended is closed when the session bus goes away, as at logout, and at once if
// there is none. The end of ctx stops the watching and does not close it.
func Ended(ctx context.Context) <-chan struct{} {
	ended := make(chan struct{})
	conn, err := ConnectBus(ctx)
	go func() {
		if err == nil {
			defer conn.Close()
			select {
			case <-conn.Context().Done():
			case <-ctx.Done():
			}
		}
		if ctx.Err() == nil {
			close(ended)
		}
	}()
	return ended
}

func browse(address string) error { return xdgOpen(address) }

func edit(path string) error { return xdgOpen(path) }

func xdgOpen(target string) error {
	cmd := exec.Command("xdg-open", target)
	if cmd.Err != nil {
		cmd = exec.Command("gio", "open", target)
	}
	if cmd.Err != nil {
		return errors.New("xdg-open is missing; install xdg-utils")
	}
	// In a session of its own, the browser outlives a Ctrl-C that is meant for YesMan.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return launch(cmd)
}
