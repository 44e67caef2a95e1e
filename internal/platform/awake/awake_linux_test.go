package awake

import (
	"context"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"yesman/internal/platform/desktop/desktoptest"
)

// TestMain lets the test binary play a program that stays awake until its input ends.
func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{"hold"}) {
		release, err := Prevent(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		defer release()
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

var desktops = []struct {
	name  string
	start func(*desktoptest.Session)
	want  string
}{
	{"GNOME", (*desktoptest.Session).StartGNOME, "gnome 4"},
	{"KDE", (*desktoptest.Session).StartKDE, "power-management"},
	{"Xfce", (*desktoptest.Session).StartXfce, "logind sleep block"},
	{"another", func(*desktoptest.Session) {}, "logind sleep block"},
}

func awaitInhibitors(t *testing.T, session *desktoptest.Session, want ...string) {
	t.Helper()
	desktoptest.Eventually(t, "the inhibitors are: "+strings.Join(want, ", "), func() bool {
		return slices.Equal(session.Inhibitors(), want)
	})
}

func TestAwakeUntilReleasedOrKilled(t *testing.T) {
	for _, desktop := range desktops {
		t.Run(desktop.name, func(t *testing.T) {
			session := desktoptest.Start(t)
			session.Enter()
			session.StartLogind(257)
			desktop.start(session)

			ctx, cancel := context.WithCancel(t.Context())
			release, err := Prevent(ctx)
			cancel()
			if err != nil {
				t.Fatal(err)
			}
			awaitInhibitors(t, session, desktop.want)
			release()
			release()
			awaitInhibitors(t, session)

			holder := exec.CommandContext(t.Context(), os.Args[0], "hold")
			if _, err := holder.StdinPipe(); err != nil {
				t.Fatal(err)
			}
			if err := holder.Start(); err != nil {
				t.Fatal(err)
			}
			awaitInhibitors(t, session, desktop.want)
			_ = holder.Process.Kill()
			_ = holder.Wait()
			awaitInhibitors(t, session)
		})
	}
}

func TestSaysSoWhenNothingWouldWork(t *testing.T) {
	session := desktoptest.Start(t)
	session.Enter()
	if _, err := Prevent(t.Context()); err == nil || !strings.Contains(err.Error(), "logind gave no lock") {
		t.Errorf("got %v", err)
	}
	awaitInhibitors(t, session)
}

func TestXfceStaysAwakeWhereLogindCannotStopIt(t *testing.T) {
	for name, startLogind := range map[string]func(*desktoptest.Session){
		"systemd 252": func(s *desktoptest.Session) { s.StartLogind(252) },
		"no systemd":  func(*desktoptest.Session) {},
	} {
		t.Run(name, func(t *testing.T) {
			session := desktoptest.Start(t)
			session.Enter()
			startLogind(session)
			session.StartXfce()
			release, err := Prevent(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			awaitInhibitors(t, session, "power-management")
			if err := Warning(); err == nil || !strings.Contains(err.Error(), "does not lock the screen") {
				t.Errorf("the warning is %v", err)
			}
			release()
			awaitInhibitors(t, session)
			if err := Warning(); err != nil {
				t.Errorf("the warning stays: %v", err)
			}
		})
	}
}
