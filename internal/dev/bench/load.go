package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"yesman/lsclient/sim"
)

const (
	burstWorkspaces = 50
	burstPrompts    = 200
	soakPrompts     = 10_000
	oversizeBytes   = 100 << 20
)

func measureBurst(b *bench) error {
	server, err := b.startServer("", burstPrompts, burstWorkspaces, true)
	if err == nil {
		_, err = b.startApp(os.Stderr)
	}
	if err != nil {
		return err
	}
	start := time.Now()
	for i := range burstPrompts {
		id, folder := strconv.Itoa(i), workspace(i%burstWorkspaces)
		server.Put(sim.Conversation{ID: id, Folders: []string{folder}})
		server.Append(id, sim.Command(command, folder))
	}
	if _, err := awaitAnswers(server, 0, burstPrompts); err != nil {
		return err
	}
	took := time.Since(start)
	b.report("200 prompts in 50 workspaces", "all answered in "+took.Round(time.Millisecond).String(), "within 2 s", took < 2*time.Second)
	return nil
}

func measureSoak(b *bench) error {
	server, err := b.startServer("", 1, 1, false)
	if err != nil {
		return err
	}
	trace, stderr := io.Pipe()
	defer stderr.Close()
	var goroutines atomic.Int64
	go countGoroutines(trace, &goroutines)
	app, err := b.startApp(stderr, "GODEBUG=schedtrace=250,scheddetail=1")
	if err != nil {
		return err
	}
	var megabytes []float64
	var counts []int64
	for n := range soakPrompts {
		server.Append("0", sim.Command(command+" # "+strconv.Itoa(n), workspace(0)))
		if _, err := awaitAnswers(server, n, 1); err != nil {
			return err
		}
		if done := n + 1; done == soakPrompts/5 || done == soakPrompts {
			time.Sleep(600 * time.Millisecond) // for the next trace
			megabytes, counts = append(megabytes, app.megabytes("VmRSS")), append(counts, goroutines.Load())
		}
	}
	extra := len(server.Answers(soakPrompts, time.Second))
	b.report("10,000 prompts in a row", fmt.Sprintf("all answered, %d twice", extra), "none lost or twice", extra == 0)
	b.report("memory after 2,000 and 10,000", fmt.Sprintf("%.1f MB, %.1f MB", megabytes[0], megabytes[1]), "within 10%", megabytes[1] < 1.1*megabytes[0])
	b.report("goroutines after 2,000 and 10,000", fmt.Sprintf("%d, %d", counts[0], counts[1]), "within 5", counts[0] > 0 && counts[1] <= counts[0]+5)
	return nil
}

// countGoroutines reads the runtime's scheduler trace, which lists every goroutine.
func countGoroutines(trace io.Reader, latest *atomic.Int64) {
	const dead = "status=6"
	var count int64
	for lines := bufio.NewScanner(trace); lines.Scan(); {
		switch line := lines.Text(); {
		case strings.HasPrefix(line, "SCHED"):
			latest.Store(count)
			count = 0
		case strings.HasPrefix(line, "  G") && !strings.Contains(line, dead):
			count++
		}
	}
}

func measureOversize(b *bench) error {
	server, err := b.startServer("", 1, 1, false)
	if err != nil {
		return err
	}
	server.Append("0", sim.Output(oversizeBytes), sim.Command(command, workspace(0)))
	app, err := b.startApp(os.Stderr)
	if err == nil {
		_, err = awaitAnswers(server, 0, 1)
	}
	if err == nil {
		peak := app.megabytes("VmHWM")
		b.report("a prompt behind a step of 100 MB", fmt.Sprintf("answered, at most %.1f MB", peak), "the reply is not held", peak < 50)
	}
	return err
}
