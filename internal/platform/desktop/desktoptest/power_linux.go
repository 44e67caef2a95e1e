package desktoptest

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/godbus/dbus/v5"
)

// inhibitor is a request to stay awake that a stand-in service has granted.
type inhibitor struct {
	description string
	isHeld      func() bool
}

// Inhibitors describes the requests to stay awake that are in force:
// "logind WHAT MODE", "gnome FLAGS" or "power-management".
func (s *Session) Inhibitors() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var held []string
	for _, inhibitor := range s.inhibitors {
		if inhibitor.isHeld() {
			held = append(held, inhibitor.description)
		}
	}
	return held
}

func (s *Session) grant(description string, isHeld func() bool) (cookie uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inhibitors = append(s.inhibitors, inhibitor{description, isHeld})
	return uint32(len(s.inhibitors))
}

// grantWhileConnected grants what the desktops' services do: a request that ends with its connection.
func (s *Session) grantWhileConnected(description string, sender dbus.Sender) (uint32, *dbus.Error) {
	return s.grant(description, func() bool { return s.isConnected(string(sender)) }), nil
}

// StartGNOME adds GNOME's session manager.
func (s *Session) StartGNOME() {
	s.t.Helper()
	const name = "org.gnome.SessionManager"
	s.serveInhibit(s.connect(), name, name,
		func(sender dbus.Sender, _ string, _ uint32, _ string, flags uint32) (uint32, *dbus.Error) {
			return s.grantWhileConnected(fmt.Sprint("gnome ", flags), sender)
		})
}

// StartKDE adds KDE's power manager.
func (s *Session) StartKDE() {
	s.t.Helper()
	s.startPowerManager("org.kde.Solid.PowerManagement")
}

// StartXfce adds Xfce's power manager.
func (s *Session) StartXfce() {
	s.t.Helper()
	s.startPowerManager("org.xfce.PowerManager")
}

func (s *Session) startPowerManager(name string) {
	s.t.Helper()
	conn := s.connect()
	s.own(conn, name)
	s.serveInhibit(conn, "org.freedesktop.PowerManagement", "org.freedesktop.PowerManagement.Inhibit",
		func(sender dbus.Sender, _, _ string) (uint32, *dbus.Error) {
			return s.grantWhileConnected("power-management", sender)
		})
}

// StartLogind adds the login manager of a version of systemd.
func (s *Session) StartLogind(version int) {
	s.t.Helper()
	const weakLocksSince = 257
	conn := s.connect()
	s.serveInhibit(conn, "org.freedesktop.login1", "org.freedesktop.login1.Manager",
		func(call dbus.Message, what, _, _, mode string) *dbus.Error {
			if mode == "block-weak" && version < weakLocksSince {
				return dbus.NewError("org.freedesktop.DBus.Error.InvalidArgs", []any{"Invalid mode specification"})
			}
			kept, handed, err := os.Pipe()
			if err != nil {
				return dbus.MakeFailedError(err)
			}
			defer kept.Close()
			s.grant("logind "+what+" "+mode, func() bool { return hasWriter(kept) })
			// The lock lasts while any copy of the descriptor is open. To close
			// ours after the reply, reply here and keep the library from doing so.
			conn.Send(replyWith(call, handed), nil)
			_ = handed.Close()
			<-conn.Context().Done()
			return nil
		})
}

func replyWith(call dbus.Message, file *os.File) *dbus.Message {
	descriptor := dbus.UnixFD(file.Fd())
	return &dbus.Message{
		Type: dbus.TypeMethodReply,
		Headers: map[dbus.HeaderField]dbus.Variant{
			dbus.FieldDestination: call.Headers[dbus.FieldSender],
			dbus.FieldReplySerial: dbus.MakeVariant(call.Serial()),
			dbus.FieldSignature:   dbus.MakeVariant(dbus.SignatureOf(descriptor)),
		},
		Body: []any{descriptor},
	}
}

func hasWriter(pipe *os.File) bool {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return false
	}
	var readErr error
	err = raw.Control(func(fd uintptr) { _, readErr = syscall.Read(int(fd), make([]byte, 1)) })
	return err == nil && errors.Is(readErr, syscall.EAGAIN)
}

func (s *Session) serveInhibit(conn *dbus.Conn, name, iface string, method any) {
	s.t.Helper()
	path := "/" + strings.ReplaceAll(strings.TrimSuffix(iface, ".Manager"), ".", "/")
	s.must(conn.ExportMethodTable(map[string]any{"Inhibit": method}, dbus.ObjectPath(path), iface))
	s.own(conn, name)
}
