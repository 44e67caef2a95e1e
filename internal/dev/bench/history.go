package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"yesman/internal/history"
	"yesman/internal/platform/paths"
)

const (
	historyLines     = 1_000_000
	historyMegabytes = 50
)

func measureHistory(b *bench) error {
	dir, err := os.MkdirTemp("", "yesman-bench")
	if err != nil {
		return err
	}
	b.stops = append(b.stops, func() { _ = os.RemoveAll(dir) })
	if err := writeLongHistory(dir); err != nil {
		return err
	}
	inDir := paths.HomeVariable + "=" + dir
	report := func(what string, start time.Time, megabytes float64) {
		b.report(what, fmt.Sprintf("%.1f s, %.1f MB at the peak", time.Since(start).Seconds(), megabytes),
			fmt.Sprintf("under %d MB", historyMegabytes), megabytes > 0 && megabytes < historyMegabytes)
	}
	for _, args := range []string{"history", "history --json", "history --grep terraform", "history --limit 100000"} {
		start, listing := time.Now(), exec.Command(b.program, strings.Fields(args)...)
		listing.Env = append(os.Environ(), inDir)
		peak, err := runForPeak(listing)
		if err != nil {
			return err
		}
		report(args, start, peak)
	}

	app, err := b.startApp(os.Stderr, inDir)
	if err != nil {
		return err
	}
	open := exec.Command(b.program, "open", "--print")
	open.Env = append(os.Environ(), inDir)
	address, err := open.Output()
	if err != nil {
		return err
	}
	start := time.Now()
	for _, query := range []string{"history?last=5000", "history?last=200&text=terraform", "runs?last=50"} {
		if err := fetch(strings.TrimSpace(string(address)) + query); err != nil {
			return fmt.Errorf("the page's %s: %w", query, err)
		}
	}
	report("the page: 5,000 records, a search, runs", start, app.megabytes("VmHWM"))
	return nil
}

func writeLongHistory(dir string) error {
	const batch, apart = 1000, 2 * time.Second
	writer, moment := history.NewWriter(dir), time.Now().Add(-historyLines*apart)
	records := make([]history.Record, batch)
	for range historyLines / batch {
		for i := range records {
			moment = moment.Add(apart)
			records[i] = history.Record{
				Time: moment, Workspace: workspace(i % 20), Cwd: workspace(i % 20), Conversation: "2399249c-4a48-40f1-bf3b-4c6e5d3a0b17",
				Kind: history.KindCommand, Text: command, Outcome: history.Accepted, By: history.ByYesMan, Title: "Add pagination",
			}
		}
		if err := writer.Append(records...); err != nil {
			return err
		}
	}
	return nil
}

// runForPeak samples the peak while the program runs, since the figure that the
// system gives at its end starts from this process's own.
func runForPeak(program *exec.Cmd) (megabytes float64, err error) {
	if err := program.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- program.Wait() }()
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case err := <-ended:
			return megabytes, err
		case <-tick:
			megabytes = max(megabytes, process(program.Process.Pid).megabytes("VmHWM"))
		}
	}
}

func fetch(address string) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the reply is %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
