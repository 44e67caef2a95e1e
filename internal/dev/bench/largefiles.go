package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"yesman/internal/api"
	"yesman/internal/api/socket"
	"yesman/internal/platform/paths"
)

func writeRandom(path string, size int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.Reader, size)
	return errors.Join(err, file.Close())
}

func measureLargeFiles(b *bench) error {
	tree, err := b.copyGoSource(1)
	if err != nil {
		return err
	}
	earlier := len(b.stops)
	without, _, err := b.firstPrompt(tree.dir)
	b.stopSince(earlier)
	for i := 0; i < 3 && err == nil; i++ {
		err = writeRandom(filepath.Join(tree.dir, fmt.Sprint("video-", i)), 1e9)
	}
	if err := cmp.Or(err, exec.Command("sync", "-f", tree.dir).Run()); err != nil {
		return err
	}
	with, run, err := b.firstPrompt(tree.dir)
	if err != nil {
		return err
	}
	b.report("first prompt with 3 GB of large files", fmt.Sprintf("%v, without them %v", brief(with), brief(without)), "the same",
		with.Seconds() <= sameCost*without.Seconds())
	start := time.Now()
	if err := run.awaitReady(); err != nil {
		return err
	}
	peak := run.app.megabytes("VmHWM")
	b.report("until all have a copy", fmt.Sprintf("%v, peak memory %.1f MB", time.Since(start).Round(100*time.Millisecond), peak), "under 80 MB", peak < peakTarget)
	if size, err := run.store.Size(); size < 3e9 {
		return cmp.Or(err, fmt.Errorf("the store has only %d bytes", size))
	}
	return nil
}

// firstPrompt returns the shortest wait of three first prompts, each with a new store, and the last of the runs.
func (b *bench) firstPrompt(workspace string) (shortest time.Duration, run *agentRun, err error) {
	shortest = savePatience
	earlier := len(b.stops)
	for range 3 {
		b.stopSince(earlier)
		run, err = b.startRun(workspace)
		if err != nil {
			return 0, nil, err
		}
		waited, err := run.command(noEffect)
		if err != nil {
			return 0, nil, err
		}
		shortest = min(shortest, waited)
	}
	return shortest, run, nil
}

// awaitReady returns once the status says that every file has a copy.
func (r *agentRun) awaitReady() error {
	client := socket.Client{RunDir: paths.Under(r.state).Run}
	for deadline := time.Now().Add(savePatience); ; time.Sleep(100 * time.Millisecond) {
		status, err := client.Status(context.Background())
		if len(status.Workspaces) == 1 && status.Workspaces[0].Undo == api.UndoReady {
			return nil
		}
		if time.Now().After(deadline) {
			return errors.Join(fmt.Errorf("undo is not ready: %+v", status.Workspaces), err)
		}
	}
}

func measureSmallStore(b *bench) error {
	dir, err := b.tempDir()
	if err != nil {
		return err
	}
	run, err := b.startRun(dir, `max_size = "10MB"`)
	var largest int64
	for i := 0; i < 500 && err == nil; i++ {
		_, askErr := run.command(func() error { return writeRandom(filepath.Join(dir, "build"), 100_000) })
		size, sizeErr := run.store.Size()
		largest = max(largest, size)
		err = cmp.Or(askErr, sizeErr)
	}
	b.report("50 MB of changes with max_size 10 MB", fmt.Sprintf("at most %.1f MB", float64(largest)/1e6), "never more", largest <= 10e6)
	return err
}
