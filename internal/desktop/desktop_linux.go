package desktop

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
)

// Check returns nil if there is a desktop session to put a tray in, which here
// is a session bus that answers.
func Check() error {
	conn, err := ConnectBus(context.Background())
	if err != nil {
		return err
	}
	return conn.Close()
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
	present, err := HasService(ctx, conn, "org.kde.StatusNotifierWatcher")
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
