package doctor

import (
	"context"
	"errors"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"

	"yesman/lsclient"
)

// portlessMachine shows a fixed process table, in which nothing listens.
type portlessMachine struct {
	lsclient.Machine
	scan lsclient.Scan
	err  error
}

func (m portlessMachine) Scan(context.Context) (lsclient.Scan, error) { return m.scan, m.err }

func (portlessMachine) Addresses(context.Context, int32) ([]netip.AddrPort, error) { return nil, nil }

func TestEachFindingAboutServersHasANextStep(t *testing.T) {
	tokenless := lsclient.Scan{Servers: []lsclient.Process{{PID: 7, Product: "antigravity"}}}
	for name, test := range map[string]struct {
		machine  portlessMachine
		healthy  bool
		nextStep string
	}{
		"no Antigravity":   {portlessMachine{}, true, "Start Antigravity"},
		"no server":        {portlessMachine{scan: lsclient.Scan{AppRunning: true}}, false, "WSL or SSH"},
		"remote window":    {portlessMachine{scan: lsclient.Scan{AppRunning: true, Remotes: []lsclient.Remote{lsclient.WSL}}}, true, "inside WSL"},
		"no token":         {portlessMachine{scan: tokenless}, false, "runs as administrator"},
		"no process table": {portlessMachine{err: errors.New("access denied")}, false, "start it outside"},
	} {
		e := &examination{healthy: true}
		e.antigravity(t.Context(), test.machine)
		if e.healthy != test.healthy || !strings.Contains(e.text.String(), test.nextStep) {
			t.Errorf("%s: healthy is %t, with:\n%s", name, e.healthy, &e.text)
		}
	}
}

func TestAFailureIsFitForABugReport(t *testing.T) {
	e := &examination{home: filepath.FromSlash("/home/dev")}
	e.fail("settings", filepath.FromSlash("/home/dev/config.toml")+": API_KEY=0123456789abcdef \x1b[2J")
	if want := filepath.FromSlash("~/config.toml") + ": API_KEY=••• ␛[2J\n"; !strings.HasSuffix(e.text.String(), want) {
		t.Errorf("got %q, want it to end in %q", &e.text, want)
	}
}
