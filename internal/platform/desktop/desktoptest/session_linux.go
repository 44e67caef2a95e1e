package desktoptest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

// Session is a private bus with a panel and a notification server. Its methods
// may fail the test, so they belong on the test's goroutine.
type Session struct {
	t       testing.TB
	address string
	daemon  *exec.Cmd
	client  *dbus.Conn

	panel    *panel
	notifier *notifier

	mu         sync.Mutex
	inhibitors []inhibitor
}

// busConfig has no service folders, so that the bus starts no real program.
const busConfig = `<busconfig>
  <type>session</type>
  <listen>%s</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
</busconfig>`

// Start begins a session that ends with the test. Without dbus-daemon it skips
// the test, or fails it when the variable CI is set.
func Start(t testing.TB) *Session {
	t.Helper()
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("dbus-daemon is missing, and no test may be skipped in CI; install dbus")
		}
		t.Skip("dbus-daemon is missing; install dbus to run the desktop tests")
	}
	s := &Session{t: t}
	s.StartBus()
	t.Cleanup(s.StopBus)
	return s
}

// StartBus brings a stopped session back at the same address, with a new panel
// and notification server.
func (s *Session) StartBus() {
	s.t.Helper()
	if s.address == "" {
		dir, err := os.MkdirTemp("", "bus") // a test's own folder can be too long for a socket
		s.must(err)
		s.t.Cleanup(func() { _ = os.RemoveAll(dir) })
		s.address = "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "socket"))
	}
	config := filepath.Join(s.t.TempDir(), "bus.conf")
	s.must(os.WriteFile(config, fmt.Appendf(nil, busConfig, s.address), 0o600))
	daemon := exec.Command("dbus-daemon", "--config-file", config, "--nofork", "--print-address")
	daemon.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	var complaints strings.Builder
	daemon.Stderr = &complaints
	stdout, err := daemon.StdoutPipe()
	s.must(err)
	s.must(daemon.Start())
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		s.t.Fatalf("dbus-daemon did not start (%v): %s", daemon.Wait(), &complaints)
	}
	s.daemon = daemon
	s.client = s.connect()
	s.panel = s.startPanel()
	s.notifier = s.startNotifier()
}

// StopBus ends the bus, as a logout does.
func (s *Session) StopBus() {
	if s.daemon != nil {
		_ = s.daemon.Process.Kill()
		_ = s.daemon.Wait() // it reports the kill
		s.daemon, s.panel = nil, nil
	}
}

// Environ puts a child process in the session. The bus is its system bus too,
// so that it cannot reach the machine's own.
func (s *Session) Environ() []string {
	return []string{"DBUS_SESSION_BUS_ADDRESS=" + s.address, "DBUS_SYSTEM_BUS_ADDRESS=" + s.address}
}

// Enter puts the test's own process in the session.
func (s *Session) Enter() {
	for _, variable := range s.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		s.t.Setenv(name, value)
	}
}

// Eventually waits for something that another process does, and fails the test if it never happens.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	deadline := time.After(20 * time.Second)
	for tick := time.Tick(5 * time.Millisecond); !happened(); {
		select {
		case <-tick:
		case <-deadline:
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}

func (s *Session) connect() *dbus.Conn {
	s.t.Helper()
	conn, err := dbus.Connect(s.address)
	s.must(err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (s *Session) own(conn *dbus.Conn, name string) {
	s.t.Helper()
	reply, err := conn.RequestName(name, dbus.NameFlagDoNotQueue)
	s.must(err)
	if reply != dbus.RequestNameReplyPrimaryOwner {
		s.t.Fatalf("%s is taken", name)
	}
}

// leave gives up name first, so that it is free on return.
func (s *Session) leave(conn *dbus.Conn, name string) {
	s.t.Helper()
	_, err := conn.ReleaseName(name)
	s.must(err)
	s.must(conn.Close())
}

func (s *Session) isConnected(peer string) bool {
	var connected bool
	err := s.client.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, peer).Store(&connected)
	return err == nil && connected
}

func (s *Session) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("desktop session: %v", err)
	}
}
