package lsclient

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	psnet "github.com/shirou/gopsutil/v3/net"
	"github.com/shirou/gopsutil/v3/process"
)

// ScopeVariable names the environment variable that limits discovery to the
// descendants of one process.
const ScopeVariable = "YESMAN_SERVERS_UNDER"

// Machine is the computer on which servers are looked for.
type Machine interface {
	// Scan is not safe for concurrent use; the other methods are.
	Scan(ctx context.Context) (Scan, error)
	// Addresses lists the loopback addresses at which a process listens.
	Addresses(ctx context.Context, pid int32) ([]netip.AddrPort, error)
	Dial(ctx context.Context, pid int32, address netip.AddrPort) (net.Conn, error)
}

// Scan is what the process table shows of the current user's Antigravity.
type Scan struct {
	Servers    []Process
	AppRunning bool
	Remotes    []Remote // the kinds of remote window that are open
}

// A process is looked at again at growing intervals: soon while it may be a
// fork that has yet to exec, and seldom later, in case its pid is reused.
const (
	firstRelook  = time.Second
	serverRelook = 5 * time.Second
)

// lastRelook is shorter on Windows, which alone hands a pid out again within seconds.
func lastRelook() time.Duration {
	if runtime.GOOS == "windows" {
		return 30 * time.Second
	}
	return 2 * time.Minute
}

type localMachine struct {
	ancestor int32 // 0: every process is in scope
	seen     map[int32]*sighting
	scans    int
}

// role is what a process is to Antigravity. For most it is the zero value.
type role struct {
	server *Process
	isApp  bool
	remote Remote
}

type sighting struct {
	role
	inScope  bool
	isOld    bool // it was there before YesMan, so it has most likely settled
	interval time.Duration
	nextLook time.Time
	lastScan int
}

func init() {
	// Otherwise each look at a process's parent reads all of /proc/stat as well.
	process.EnableBootTimeCache(true)
}

// LocalMachine returns this computer, limited by [ScopeVariable] if that is set.
func LocalMachine() (Machine, error) {
	machine := &localMachine{seen: map[int32]*sighting{}}
	if scope := os.Getenv(ScopeVariable); scope != "" {
		pid, err := strconv.ParseInt(scope, 10, 32)
		if err != nil || pid <= 0 {
			return nil, fmt.Errorf("%s is %q, which is not a process id; correct or unset it", ScopeVariable, scope)
		}
		machine.ancestor = int32(pid)
	}
	return machine, nil
}

func (m *localMachine) Scan(ctx context.Context) (Scan, error) {
	pids, err := process.PidsWithContext(ctx)
	if err != nil {
		return Scan{}, fmt.Errorf("cannot list processes: %w", err)
	}
	m.scans++
	var scan Scan
	now, inScope := time.Now(), map[int32]bool{}
	for _, pid := range pids {
		seen := m.seen[pid]
		if seen == nil {
			seen = &sighting{isOld: m.scans == 1}
			m.seen[pid] = seen
		}
		seen.lastScan = m.scans
		if !now.Before(seen.nextLook) {
			// Scope comes first, because gopsutil reads the arguments to complete a long name.
			if seen.interval == 0 || seen.interval == lastRelook() {
				seen.inScope = m.ancestor == 0 || m.descends(ctx, pid, inScope)
			}
			seen.role = role{}
			if seen.inScope {
				seen.role = look(ctx, pid)
			}
			seen.schedule(now)
		}
		if seen.server != nil {
			scan.Servers = append(scan.Servers, *seen.server)
		}
		scan.AppRunning = scan.AppRunning || seen.isApp
		if seen.remote != "" && !slices.Contains(scan.Remotes, seen.remote) {
			scan.Remotes = append(scan.Remotes, seen.remote)
		}
	}
	slices.Sort(scan.Remotes)
	for pid, seen := range m.seen {
		if seen.lastScan != m.scans {
			delete(m.seen, pid)
		}
	}
	return scan, nil
}

func (s *sighting) schedule(now time.Time) {
	longest := lastRelook()
	if s.server != nil {
		longest = serverRelook
	}
	if s.isOld && s.interval > 0 {
		s.interval = longest
	}
	s.interval = min(max(2*s.interval, firstRelook), longest)
	s.nextLook = now.Add(s.interval - scanInterval/2)
}

// look reads the name, then the owner, and only then anything private.
func look(ctx context.Context, pid int32) role {
	// process.NewProcess would leave a descriptor open for each.
	candidate := &process.Process{Pid: pid}
	name, err := candidate.NameWithContext(ctx)
	isServer := strings.HasPrefix(strings.ToLower(name), serverNamePrefix) || isAgyName(name)
	switch {
	case err != nil:
		return role{}
	case !isServer && !appName().MatchString(name):
		return role{remote: remoteOf(ctx, candidate, name)}
	case !isOwnProcess(ctx, candidate):
		return role{}
	case !isServer:
		return role{isApp: true}
	}
	launch := readLaunch(ctx, candidate)
	launch.Name = name
	if found, ok := Identify(pid, launch); ok {
		return role{server: &found}
	}
	return role{}
}

func (m *localMachine) descends(ctx context.Context, pid int32, known map[int32]bool) bool {
	if result, ok := known[pid]; ok {
		return result
	}
	known[pid] = false // On Windows, reused pids can make a cycle of parents.
	parent, err := (&process.Process{Pid: pid}).PpidWithContext(ctx)
	known[pid] = err == nil && parent > 0 && (parent == m.ancestor || m.descends(ctx, parent, known))
	return known[pid]
}

func (*localMachine) Addresses(ctx context.Context, pid int32) ([]netip.AddrPort, error) {
	sockets, err := psnet.ConnectionsPidWithContext(ctx, "tcp", pid)
	if err != nil {
		return nil, fmt.Errorf("cannot list its ports: %w", err)
	}
	var addresses []netip.AddrPort
	for _, socket := range sockets {
		if host, ok := loopbackFor(socket.Laddr.IP); ok && socket.Status == "LISTEN" {
			addresses = append(addresses, netip.AddrPortFrom(host, uint16(socket.Laddr.Port)))
		}
	}
	slices.SortFunc(addresses, netip.AddrPort.Compare)
	return slices.Compact(addresses), nil
}

// loopbackFor returns the loopback address that reaches a socket bound to host.
func loopbackFor(host string) (netip.Addr, bool) {
	address, err := netip.ParseAddr(host)
	if host == "*" || err == nil && address.IsUnspecified() {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), true
	}
	return address.Unmap(), err == nil && address.Unmap().IsLoopback()
}

// Dial refuses once the process has ended, when its port may be a stranger's.
func (*localMachine) Dial(ctx context.Context, pid int32, address netip.AddrPort) (net.Conn, error) {
	if !isRunning(ctx, pid) {
		return nil, errors.New("the process has ended")
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address.String())
}

func lookupVariable(environment []string, name string) string {
	for _, entry := range environment {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return strings.Clone(value) // The rest holds the user's secrets, and must not stay reachable.
		}
	}
	return ""
}
