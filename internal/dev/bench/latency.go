package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"yesman/lsclient/sim"
)

// Prompts come in turn from several conversations, at a gap that does not
// divide 500 ms, so that they meet every phase of a poll alike.
const (
	latencyPrompts       = 500
	latencyConversations = 20
	promptGap            = 43 * time.Millisecond
)

type latencies struct{ median, p99, mean time.Duration }

func (l latencies) String() string {
	return fmt.Sprintf("median %.2f ms, p99 %.2f ms, mean %.2f ms", l.median.Seconds()*1e3, l.p99.Seconds()*1e3, l.mean.Seconds()*1e3)
}

func measureLatency(b *bench) error {
	baseline, err := b.latencyOf(sim.NoStreams(), b.startBaseline)
	if err != nil {
		return err
	}
	b.report("plain 500 ms poller", baseline.String(), "", true)
	startApp := func(*sim.Process) error {
		_, err := b.startApp(os.Stderr)
		return err
	}
	without := func(method sim.Method) sim.Faults {
		return sim.Faults{Calls: map[sim.Method]sim.Fault{method: sim.Missing}}
	}
	for _, c := range []struct {
		name   string
		faults sim.Faults
	}{
		{"both streams", sim.Faults{}},
		{"summary stream alone", without(sim.StateStream)},
		{"conversation stream alone", without(sim.SummaryStream)},
		{"both streams, Connect over plain HTTP", sim.Faults{NoTLS: true}},
	} {
		got, err := b.latencyOf(c.faults, startApp)
		if err != nil {
			return err
		}
		b.report(c.name, got.String(), "median 1/50 and p99 1/10 of the poller's", got.median <= baseline.median/50 && got.p99 <= baseline.p99/10)
	}
	got, err := b.latencyOf(sim.NoStreams(), startApp)
	if err == nil {
		b.report("no stream", got.String(), "mean at most 10% over the poller's", got.mean <= baseline.mean*11/10)
	}
	return err
}

// latencyOf times, inside the server, from a step turning waiting to its answer arriving.
func (b *bench) latencyOf(faults sim.Faults, startAccepter func(*sim.Process) error) (latencies, error) {
	defer b.stopAll()
	server, err := b.startServer("", latencyConversations, 1, false)
	if err != nil {
		return latencies{}, err
	}
	server.SetFaults(faults)
	if err := startAccepter(server); err != nil {
		return latencies{}, err
	}
	tick := time.Tick(promptGap)
	for i := range latencyPrompts {
		<-tick
		server.Append(strconv.Itoa(i%latencyConversations), sim.Command(command, workspace(0)))
	}
	answers, err := awaitAnswers(server, 0, latencyPrompts)
	if err != nil {
		return latencies{}, err
	}
	var waits []time.Duration
	var total time.Duration
	for _, answer := range answers {
		waits, total = append(waits, answer.Waited), total+answer.Waited
	}
	slices.Sort(waits)
	return latencies{median: waits[len(waits)/2], p99: waits[len(waits)*99/100], mean: total / time.Duration(len(waits))}, nil
}
