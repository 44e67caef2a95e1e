package desktop

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yesman/internal/platform/desktop/desktoptest"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestASessionFromLoginToLogout(t *testing.T) {
	session := desktoptest.Start(t)
	session.Enter()
	if err := errors.Join(Check(), TrayHost()); err != nil {
		t.Fatal(err)
	}
	ended := Ended(t.Context())

	session.StopPanel()
	wantError(t, TrayHost(), "AppIndicator")
	select {
	case <-ended:
		t.Fatal("the session ended with its panel")
	default:
	}

	session.StopBus()
	<-ended
	wantError(t, Check(), "session bus")
	<-Ended(t.Context())
}

func TestConnectBusGivesUpOnASilentBus(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "bus")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+socket)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		if conn, err := listener.Accept(); err == nil {
			context.AfterFunc(t.Context(), func() { _ = conn.Close() })
		}
	}()
	if _, err := ConnectBus(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// installOpener makes a script the only program on the path.
func installOpener(t *testing.T, name, script string) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOpenAndEditDoNotWaitForTheProgram(t *testing.T) {
	defer func(usual time.Duration) { launchGrace = usual }(launchGrace)
	launchGrace = 0
	// The script stays for as long as it exists.
	opener := installOpener(t, "xdg-open", `echo "$1" >> "$0.log"; while [ -e "$0" ]; do /bin/sleep 0.05; done`)
	t.Chdir(filepath.Dir(opener))
	if err := errors.Join(Open("http://localhost/?a=$b&c"), Edit("xdg-open")); err != nil {
		t.Fatal(err)
	}
	desktoptest.Eventually(t, "both targets reach the opener", func() bool {
		log, _ := os.ReadFile(opener + ".log")
		return strings.Contains(string(log), "http://localhost/?a=$b&c\n") && strings.Contains(string(log), opener+"\n")
	})
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	installOpener(t, "other", "")
	wantError(t, Open("http://localhost/"), "install xdg-utils")
	installOpener(t, "gio", "exit 3")
	wantError(t, Open("http://localhost/"), "gio failed (exit status 3)")
}

func TestASessionBusAloneIsNoDesktop(t *testing.T) {
	session := desktoptest.Start(t)
	session.Enter()
	enter := func(variables string) {
		for _, name := range []string{"XDG_CURRENT_DESKTOP", "WSL_DISTRO_NAME", "WSL_INTEROP", "SSH_CONNECTION", "SSH_TTY", "DISPLAY", "WAYLAND_DISPLAY"} {
			t.Setenv(name, "")
		}
		for name := range strings.FieldsSeq(variables) {
			t.Setenv(name, "set")
		}
	}
	enter("SSH_CONNECTION")
	if err := Check(); err != nil {
		t.Errorf("with a panel: %v", err)
	}
	session.StopPanel()
	session.StopNotifications()
	for variables, cause := range map[string]string{
		"": "no display", "WSL_DISTRO_NAME DISPLAY WAYLAND_DISPLAY": "WSL", "SSH_CONNECTION": "SSH", "SSH_CONNECTION DISPLAY": "SSH",
	} {
		enter(variables)
		wantError(t, Check(), cause)
	}
	for _, atLogin := range []string{"DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME DISPLAY XDG_CURRENT_DESKTOP"} {
		enter(atLogin)
		if err := Check(); err != nil {
			t.Errorf("with %s: %v", atLogin, err)
		}
	}
}
