package main

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

const (
	busyConversations = 20
	busyHistory       = 100     // the steps that each has at the start
	busyRate          = 100_000 // bytes a second, from all together
	longHistory       = 3000
	manyHolds         = 1000
	workTime          = 30 * time.Second

	heldCommand = "git push --force origin main"
)

// stepSize is that of the nth step: 6 KB, and 200 KB for every 25th.
func stepSize(n int) int {
	if n%25 == 24 {
		return 200_000
	}
	return 6_000
}

func pastSteps(count int) (steps []*lspb.Step) {
	for n := range count {
		steps = append(steps, sim.Output(stepSize(n)))
	}
	return steps
}

// cost is what the program used over some time.
type cost struct {
	percent   float64 // of a core
	megabytes float64 // that the server sent
}

func costOf(app process, server *sim.Process, work func()) cost {
	start, cpu, sent := time.Now(), app.cpu(), server.BytesSent()
	work()
	return cost{100 * (app.cpu() - cpu).Seconds() / time.Since(start).Seconds(), float64(server.BytesSent()-sent) / 1e6}
}

func idleFor(d time.Duration) func() { return func() { time.Sleep(d) } }

func measureBusy(b *bench) error {
	server, err := b.startServer("", busyConversations, 4, false)
	if err != nil {
		return err
	}
	for i := range busyConversations {
		server.Append(strconv.Itoa(i), pastSteps(busyHistory)...)
	}
	app, err := b.startApp(os.Stderr)
	if err != nil {
		return err
	}
	got := costOf(app, server, func() {
		for n, start, produced := 0, time.Now(), 0; time.Since(start) < workTime; n++ {
			server.Append(strconv.Itoa(n%busyConversations), sim.Output(stepSize(n)))
			produced += stepSize(n)
			time.Sleep(time.Until(start.Add(min(time.Duration(produced)*time.Second/busyRate, workTime))))
		}
	})
	rate := got.megabytes / workTime.Seconds()
	b.report("20 conversations produce 0.1 MB/s", fmt.Sprintf("%.2f MB/s read, %.2f%% of a core", rate, got.percent),
		"under 1 MB/s and 2%", rate < 1 && got.percent < 2)
	return server.Err()
}

func measureLongHold(b *bench) error {
	server, err := b.startServer("", 1, 1, false)
	if err != nil {
		return err
	}
	server.Append("0", append(pastSteps(longHistory), sim.Command(heldCommand, workspace(0)))...)
	app, err := b.startApp(os.Stderr)
	if err == nil {
		err = b.awaitPending(1)
	}
	if err != nil {
		return err
	}
	time.Sleep(workTime)
	first, later := float64(server.BytesSent())/1e6, costOf(app, server, idleFor(time.Minute))
	peak := app.megabytes("VmHWM")
	b.report("a hold after 3,000 steps (41 MB)", fmt.Sprintf("%.1f MB, then %.1f MB a minute; peak %.1f MB", first, later.megabytes, peak),
		"50 MB, then 2 MB; peak 60 MB", first < 50 && later.megabytes < 2 && peak < 60)
	return server.Err()
}

// measureBuriedPrompt puts a prompt where no summary or stream names it.
func measureBuriedPrompt(b *bench) error {
	server, err := b.startServer("", 1, 1, false)
	if err != nil {
		return err
	}
	server.SetFaults(sim.Faults{HideWaiting: true})
	server.Append("0", append([]*lspb.Step{sim.Command(command, workspace(0))}, pastSteps(longHistory)...)...)
	start := time.Now()
	if _, err := b.startApp(os.Stderr); err != nil {
		return err
	}
	answered, took := len(server.Answers(0, workTime)) == 1, time.Since(start)
	b.report("a prompt buried under 3,000 steps", fmt.Sprintf("answered: %t, after %s", answered, took.Round(time.Second)), "within 30 s", answered)
	return server.Err()
}

func measureHolds(b *bench) error {
	for _, c := range []struct {
		name   string
		faults sim.Faults
	}{{"1,000 holds, each in its own conversation", sim.Faults{}}, {"the same, with no stream", sim.NoStreams()}} {
		server, err := b.startServer("", manyHolds, 10, false)
		if err != nil {
			return err
		}
		server.SetFaults(c.faults)
		for i := range manyHolds {
			server.Append(strconv.Itoa(i), append(pastSteps(5), sim.Command(heldCommand, workspace(i%10)))...)
		}
		app, err := b.startApp(os.Stderr)
		if err == nil {
			err = b.awaitPending(manyHolds)
		}
		if err != nil {
			return err
		}
		time.Sleep(warmUp)
		got := costOf(app, server, idleFor(workTime))
		b.report(c.name, fmt.Sprintf("%.2f%% of a core, %.1f MB", got.percent, app.megabytes("VmRSS")), "under 5%", got.percent < 5)
		b.stopAll()
	}
	return nil
}
