package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
	"yesman/lsclient/sim"
)

const (
	checkpointRounds = 31
	manyCheckpoints  = 1000
	peakTarget       = 80 // MB
	idleTarget       = 30 // MB
)

// agentRun is the built program, and a simulated agent at work in a real folder.
type agentRun struct {
	server    *sim.Process
	app       process
	store     *checkpoint.Store
	workspace string
	answers   int
}

func (b *bench) startRun(workspace string, settings ...string) (*agentRun, error) {
	state, err := b.tempDir()
	if err != nil {
		return nil, err
	}
	text := "notifications = \"off\"\n[undo]\nwait = \"5m\"\n" + strings.Join(settings, "\n")
	if err := os.WriteFile(paths.Under(state).ConfigFile(), []byte(text), 0o600); err != nil {
		return nil, err
	}
	r := &agentRun{store: checkpoint.Open(state), workspace: workspace}
	if r.server, err = sim.Spawn(sim.Options{Home: home, Folders: []string{workspace}}); err != nil {
		return nil, err
	}
	b.stops = append(b.stops, r.server.Kill)
	r.app, err = b.startApp(os.Stderr, paths.HomeVariable+"="+state)
	r.server.Put(sim.Conversation{ID: "run", Title: "Save and change", Folders: []string{workspace}})
	return r, err
}

// ask times a prompt inside the server, and returns once the program has finished with it.
func (r *agentRun) ask(line string) (time.Duration, error) {
	r.server.Append("run", sim.Command(line, r.workspace))
	answers := r.server.Answers(r.answers, 5*time.Minute)
	if r.answers++; len(answers) != 1 || !answers[0].Accept {
		return 0, errors.Join(fmt.Errorf("%q got the answers %v", line, answers), r.server.Err())
	}
	for busy := time.Hour; busy > time.Millisecond; {
		before := r.app.cpu()
		time.Sleep(20 * time.Millisecond)
		busy = r.app.cpu() - before
	}
	return answers[0].Waited, nil
}

// write asks for a command that may write. Each differs, or the guard would see a loop.
func (r *agentRun) write() (time.Duration, error) { return r.ask(fmt.Sprint("make step-", r.answers)) }

// wantWhole makes sure that the figures are those of real checkpoints.
func (r *agentRun) wantWhole(count int) error {
	list, err := r.store.List(checkpoint.Filter{})
	if len(list) != count || slices.ContainsFunc(list, func(c checkpoint.Checkpoint) bool { return c.Uncovered != "" }) {
		return cmp.Or(err, fmt.Errorf("there are %d checkpoints, want %d that are whole", len(list), count))
	}
	return err
}

func measureCheckpoints(b *bench) error {
	peak, err := b.compareWithGit(1, peakTarget)
	if err == nil {
		_, err = b.compareWithGit(10, 10*peak)
	}
	return cmp.Or(err, b.saveLargeFile(), b.fillSmallStore())
}

func (b *bench) reportAgainstGit(what string, ours, git time.Duration) {
	b.report(what, fmt.Sprintf("%v, git %v: %.2f of it", ours.Round(100*time.Microsecond), git.Round(100*time.Microsecond), ours.Seconds()/git.Seconds()),
		"faster than git; aim for half", ours < git)
}

func median(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }

func (b *bench) compareWithGit(copies int, mostMemory float64) (peak float64, err error) {
	defer b.stopAll()
	tree, err := b.copyGoSource(copies)
	if err != nil {
		return 0, err
	}
	b.report("a tree of", fmt.Sprintf("%d files, %d MB", tree.files, tree.size/1e6), "", true)
	run, err := b.startRun(tree.dir)
	if err != nil {
		return 0, err
	}
	first, err := run.write()
	gitFirst, gitErr := tree.gitCheckpoint()
	if err := cmp.Or(err, gitErr); err != nil {
		return 0, err
	}
	b.reportAgainstGit("first checkpoint", first, gitFirst)

	var ours, git, reads []time.Duration
	for i := range checkpointRounds {
		changeErr := tree.changeOne()
		waited, err := run.write()
		took, gitErr := tree.gitCheckpoint()
		read, readErr := run.ask(fmt.Sprint("ls dir-", i))
		if err := cmp.Or(changeErr, err, gitErr, readErr); err != nil {
			return 0, err
		}
		ours, git, reads = append(ours, waited), append(git, took), append(reads, read)
	}
	b.reportAgainstGit("prompt to answer, one file changed", median(ours), median(git))
	b.report("prompt to answer, a command that reads", median(reads).Round(10*time.Microsecond).String(), "under 5 ms", median(reads) < 5*time.Millisecond)
	if err := run.wantWhole(1 + checkpointRounds); err != nil {
		return 0, err
	}
	if copies == 1 {
		err = b.growStore(run, tree)
	}
	peak = run.app.megabytes("VmHWM")
	b.report("peak memory", fmt.Sprintf("%.1f MB", peak), fmt.Sprintf("at most %.0f MB", mostMemory), peak <= mostMemory)
	b.rest(run)
	return peak, err
}

func (b *bench) growStore(run *agentRun, tree *sourceTree) error {
	before, err := run.store.Size()
	for i := 0; i < manyCheckpoints && err == nil; i++ {
		if err = tree.changeOne(); err == nil {
			_, err = run.write()
		}
	}
	after, sizeErr := run.store.Size()
	b.report("1,000 checkpoints of one small change", fmt.Sprintf("from %.1f MB, %.1f MB more", float64(before)/1e6, float64(after-before)/1e6),
		"under 20 MB more", after-before < 20e6)
	return cmp.Or(err, sizeErr, run.wantWhole(1+checkpointRounds+manyCheckpoints))
}

// rest ends the run, and watches the program afterwards.
func (b *bench) rest(run *agentRun) {
	run.server.Put(sim.Conversation{ID: "run", Title: "Save and change", Folders: []string{run.workspace}, Idle: true})
	time.Sleep(15 * time.Second)
	diskBytes := func() string {
		_, counts, _ := strings.Cut(run.app.read("io"), "read_bytes")
		return counts
	}
	before := diskBytes()
	time.Sleep(10 * time.Second)
	memory, quiet := run.app.megabytes("VmRSS"), before != "" && diskBytes() == before
	b.report("after the run", fmt.Sprintf("%.1f MB, disk untouched: %t", memory, quiet), "under 30 MB, untouched", memory < idleTarget && quiet)
}

func writeRandom(path string, size int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.Reader, size)
	return errors.Join(err, file.Close())
}

func (b *bench) saveLargeFile() error {
	defer b.stopAll()
	dir, err := b.tempDir()
	if err == nil {
		err = writeRandom(filepath.Join(dir, "video"), 1e9)
	}
	if err != nil {
		return err
	}
	run, err := b.startRun(dir, `max_file = "2GB"`)
	if err != nil {
		return err
	}
	waited, err := run.write()
	peak := run.app.megabytes("VmHWM")
	b.report("one file of 1 GB", fmt.Sprintf("%v, peak memory %.1f MB", waited.Round(time.Millisecond), peak), "at most 80 MB", peak <= peakTarget)
	return cmp.Or(err, run.wantWhole(1))
}

func (b *bench) fillSmallStore() error {
	defer b.stopAll()
	dir, err := b.tempDir()
	if err != nil {
		return err
	}
	run, err := b.startRun(dir, `max_size = "10MB"`)
	var largest int64
	for i := 0; i < manyCheckpoints && err == nil; i++ {
		writeErr := writeRandom(filepath.Join(dir, "build"), 50_000)
		_, askErr := run.write()
		size, sizeErr := run.store.Size()
		largest, err = max(largest, size), cmp.Or(writeErr, askErr, sizeErr)
	}
	b.report("50 MB of changes with max_size 10 MB", fmt.Sprintf("at most %.1f MB", float64(largest)/1e6), "never more", largest <= 10e6)
	return err
}
