package main

import (
	"os"
	"time"

	"yesman/lsclient/sim"
)

const discoveries = 10

// measureDiscovery starts servers one after another, each with a prompt already waiting.
func measureDiscovery(b *bench) error {
	if _, err := b.startApp(os.Stderr); err != nil {
		return err
	}
	var slowest time.Duration
	for range discoveries {
		server, err := b.startServer("", 1, 1, false)
		if err != nil {
			return err
		}
		listening := time.Now()
		server.Append("0", sim.Command(command, workspace(0)))
		if _, err := awaitAnswers(server, 0, 1); err != nil {
			return err
		}
		slowest = max(slowest, time.Since(listening))
		server.Kill()
	}
	b.report("a new server, slowest of 10", "served in "+slowest.Round(time.Millisecond).String(), "within 3 s", slowest < 3*time.Second)
	return nil
}
