// Package inmemory is a computer with simulated servers and no sockets. Its
// connections are real gRPC, TLS and HTTP over pipes, which lets a test run on synctest's clock.
package inmemory

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"

	"yesman/lsclient"
	"yesman/lsclient/sim"
)

var errRefused = errors.New("connection refused")

// Machine is an [lsclient.Machine]. Its zero value has no servers.
type Machine struct {
	mu         sync.Mutex
	servers    []*Server
	lastPID    int32
	appRunning bool
}

// Server is a simulated server on a Machine.
type Server struct {
	*sim.Server
	process lsclient.Process
	ports   map[netip.AddrPort]*port
	// Kill ends it, and returns once it has stopped serving.
	Kill func()
}

func (m *Machine) change(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

// SetAppRunning says whether Antigravity's own process shows.
func (m *Machine) SetAppRunning(running bool) { m.change(func() { m.appRunning = running }) }

// KillAll ends every server.
func (m *Machine) KillAll() {
	var servers []*Server
	m.change(func() { servers = slices.Clone(m.servers) })
	for _, s := range servers {
		s.Kill()
	}
}

// Start runs a server. Each edit may change how it appears in the process table.
func (m *Machine) Start(options sim.Options, edits ...func(*lsclient.Launch)) *Server {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastPID++
	s := &Server{Server: sim.New(options), ports: map[netip.AddrPort]*port{}}
	args, environment := s.Launch()
	launch := lsclient.Launch{Name: s.Name(), Args: args, Getenv: func(name string) string { return environment[name] }}
	for _, edit := range edits {
		edit(&launch)
	}
	s.process, _ = lsclient.Identify(m.lastPID, launch)
	listen := func() net.Listener {
		listener := &port{arrivals: make(chan net.Conn), closed: make(chan struct{})}
		s.ports[netip.AddrPortFrom(netip.IPv6Loopback(), uint16(10*int(m.lastPID)+len(s.ports)))] = listener
		return listener
	}
	listeners := sim.Listeners{LSP: listen(), Plain: listen(), TLS: listen()}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.Serve(ctx, listeners) })
	s.Kill = func() {
		m.change(func() { m.servers = slices.DeleteFunc(m.servers, func(other *Server) bool { return other == s }) })
		cancel()
		serving.Wait()
	}
	m.servers = append(m.servers, s)
	return s
}

// Scan implements [lsclient.Machine].
func (m *Machine) Scan(context.Context) (scan lsclient.Scan, err error) {
	m.change(func() {
		scan.AppRunning = m.appRunning
		for _, s := range m.servers {
			scan.Servers = append(scan.Servers, s.process)
		}
	})
	return scan, nil
}

func (m *Machine) portsOf(pid int32) (ports map[netip.AddrPort]*port) {
	m.change(func() {
		for _, s := range m.servers {
			if s.process.PID == pid {
				ports = s.ports
			}
		}
	})
	return ports
}

// Addresses implements [lsclient.Machine].
func (m *Machine) Addresses(_ context.Context, pid int32) (addresses []netip.AddrPort, err error) {
	for address := range m.portsOf(pid) {
		addresses = append(addresses, address)
	}
	return addresses, nil
}

// Dial implements [lsclient.Machine].
func (m *Machine) Dial(_ context.Context, pid int32, address netip.AddrPort) (net.Conn, error) {
	listener := m.portsOf(pid)[address]
	if listener == nil {
		return nil, errRefused
	}
	return listener.dial()
}

// port is a listener in memory.
type port struct {
	arrivals chan net.Conn
	closed   chan struct{}
	closing  sync.Once
}

// dial joins two pipes by a relay, which stands in for a socket's buffers.
func (p *port) dial() (net.Conn, error) {
	client, near := net.Pipe()
	far, accepted := net.Pipe()
	select {
	case p.arrivals <- accepted:
	case <-p.closed:
		return nil, errRefused
	}
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_, _ = to.Close(), from.Close()
	}
	go relay(near, far)
	go relay(far, near)
	return client, nil
}

func (p *port) Accept() (net.Conn, error) {
	select {
	case conn := <-p.arrivals:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *port) Close() error {
	p.closing.Do(func() { close(p.closed) })
	return nil
}

func (p *port) Addr() net.Addr { return &net.TCPAddr{} }
