package lsclient

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"
)

const (
	// headStart is how long each transport has before the next is tried as well.
	headStart    = 400 * time.Millisecond
	probeTimeout = 2 * time.Second
)

var (
	errNoToken = errors.New("its token is in neither its arguments nor its environment")
	errNoPort  = errors.New("it listens on no loopback port")
)

type probeResult struct {
	link   *link
	window Window
	err    error
}

// probe tries the transports on every port of the process, and returns the
// first link over which it answers. One port never answers at all.
func probe(ctx context.Context, machine Machine, process Process, transports []Transport) (*link, Window, error) {
	if process.token == "" {
		return nil, Window{}, errNoToken
	}
	addresses, err := machine.Addresses(ctx, process.PID)
	if err != nil {
		return nil, Window{}, err
	}
	addresses = slices.DeleteFunc(addresses, func(a netip.AddrPort) bool {
		return slices.Contains(process.otherPorts[:], a.Port())
	})
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	results := make(chan probeResult)
	for rank, transport := range transports {
		for _, address := range addresses {
			go func() {
				if !Sleep(ctx, time.Duration(rank)*headStart) {
					results <- probeResult{err: ErrNoReply}
					return
				}
				results <- tryLink(ctx, machine, process, transport, address)
			}()
		}
	}
	best := probeResult{err: errNoPort}
	for range len(transports) * len(addresses) {
		switch result := <-results; {
		case best.link != nil && result.link != nil:
			result.link.close()
		case result.link != nil:
			best = result
			cancel()
		case best.link == nil && !errors.Is(best.err, ErrTokenRejected):
			best = result
		}
	}
	return best.link, best.window, best.err
}

func tryLink(ctx context.Context, machine Machine, process Process, transport Transport, address netip.AddrPort) probeResult {
	candidate, err := newLink(machine, process, transport, address)
	if err != nil {
		return probeResult{err: err}
	}
	// Not Heartbeat: one from a stranger may keep an orphaned server alive.
	window, err := readWindow(ctx, candidate)
	if err != nil {
		candidate.close()
		return probeResult{err: classify(err, process.token)}
	}
	return probeResult{link: candidate, window: window}
}
