// Command bench measures a built yesman against simulated servers in other
// processes, and prints each figure beside its target. It needs Linux's /proc.
//
//	go run ./internal/dev/bench PROGRAM [NAME...]
//
// Names choose among the measurements; a wrong one lists them.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"yesman/lsclient/sim"
)

var measurements = []struct {
	name string
	run  func(*bench) error
}{
	{"latency", measureLatency}, {"hook", measureHook}, {"discovery", measureDiscovery}, {"idle", measureIdle},
	{"busy", measureBusy}, {"long", measureLongHold}, {"buried", measureBuriedPrompt}, {"holds", measureHolds},
	{"burst", measureBurst}, {"soak", measureSoak}, {"oversize", measureOversize}, {"history", measureHistory},
	{"checkpoints", measureCheckpoints}, {"big-tree", measureBigTree}, {"large-files", measureLargeFiles}, {"small-store", measureSmallStore},
}

func main() {
	if sim.IsChild() {
		os.Exit(sim.RunChild())
	}
	var names []string
	for _, measurement := range measurements {
		names = append(names, measurement.name)
	}
	isUnknown := func(name string) bool { return !slices.Contains(names, name) }
	if len(os.Args) < 2 || runtime.GOOS != "linux" || slices.ContainsFunc(os.Args[2:], isUnknown) {
		fmt.Fprintf(os.Stderr, "usage, on Linux: bench PROGRAM [%s]...\n", strings.Join(names, "|"))
		os.Exit(2)
	}
	b, chosen := &bench{program: os.Args[1]}, os.Args[2:]
	for _, measurement := range measurements {
		if len(chosen) > 0 && !slices.Contains(chosen, measurement.name) {
			continue
		}
		fmt.Printf("\n%s\n", measurement.name)
		err := measurement.run(b)
		b.stopAll()
		if err != nil {
			fmt.Fprintln(os.Stderr, "bench:", err)
			os.Exit(1)
		}
	}
	if b.missed {
		os.Exit(1)
	}
}

// bench owns the processes of the measurement that is under way.
type bench struct {
	program string
	appHome string // of the app that was last started
	stops   []func()
	missed  bool
}

func (b *bench) stopAll() { b.stopSince(0) }

// stopSince ends all that was started after the first few things.
func (b *bench) stopSince(kept int) {
	for _, stop := range slices.Backward(b.stops[kept:]) {
		stop()
	}
	b.stops = b.stops[:kept]
}

func (b *bench) report(what, figure, target string, met bool) {
	mark := "ok    "
	switch {
	case target == "":
		mark = ""
	case !met:
		mark, b.missed = "MISSED", true
	}
	fmt.Printf("  %-42s %-46s %s %s\n", what, figure, mark, target)
}
