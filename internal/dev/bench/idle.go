package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"yesman/lsclient/sim"
)

const (
	idleServers       = 4
	idleConversations = 200
	otherProcesses    = 500
	idleTime          = time.Minute
)

type idleCost struct {
	percent, megabytes float64
	private            float64 // the megabytes that are not pages of the program's file
	stepReads          int
	hadChildren        bool
}

func (c idleCost) String() string {
	return fmt.Sprintf("%.2f%% of a core, %.1f MB (%.1f private)", c.percent, c.megabytes, c.private)
}

func measureIdle(b *bench) error {
	streamed, err := b.idleCostOf(idleConversations, true)
	if err != nil {
		return err
	}
	b.report("4 servers of 200, with a summary stream", streamed.String(), "under 0.3% and 30 MB", streamed.percent < 0.3 && streamed.megabytes < 30)
	usual, err := b.idleCostOf(idleConversations, false)
	if err != nil {
		return err
	}
	usual.stepReads, usual.hadChildren = usual.stepReads+streamed.stepReads, usual.hadChildren || streamed.hadChildren
	b.report("4 servers of 200, without", usual.String(), "under 2% and 30 MB", usual.percent < 2 && usual.megabytes < 30)
	b.report("step reads, child processes", fmt.Sprintf("%d, %t", usual.stepReads, usual.hadChildren), "none", usual.stepReads == 0 && !usual.hadChildren)
	tenfold, err := b.idleCostOf(10*idleConversations, false)
	if err == nil {
		b.report("4 servers of 2,000, without", tenfold.String(), "at most ten times that",
			tenfold.percent <= 10*usual.percent && tenfold.megabytes <= 10*usual.megabytes)
	}
	return err
}

func (b *bench) idleCostOf(conversations int, streams bool) (cost idleCost, err error) {
	defer b.stopAll()
	for range otherProcesses {
		if err := b.start(exec.Command("sleep", "600")); err != nil {
			return cost, err
		}
	}
	servers := make([]*sim.Process, idleServers)
	for i := range servers {
		// The ids are as long as real ones.
		if servers[i], err = b.startServer(fmt.Sprintf("2399249c-4a48-40f1-bf3b-4c6e5d3a%d", i), conversations, 10, true); err != nil {
			return cost, err
		}
		if !streams {
			servers[i].SetFaults(sim.NoStreams())
		}
	}
	app, err := b.startApp(os.Stderr)
	if err != nil {
		return cost, err
	}
	before := app.cpu()
	time.Sleep(idleTime)
	cost = idleCost{percent: 100 * (app.cpu() - before).Seconds() / idleTime.Seconds(), megabytes: app.megabytes("VmRSS"), hadChildren: app.hadChildren()}
	cost.private = app.megabytes("RssAnon")
	for _, server := range servers {
		calls := server.Calls()
		cost.stepReads += calls[sim.Steps]
		if !streams && calls[sim.Summaries] < 2*int(idleTime.Seconds())*9/10 {
			return cost, errors.New("a server without a stream was not polled twice a second")
		}
	}
	return cost, nil
}
