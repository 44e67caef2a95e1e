package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/lsclient/sim"
)

const (
	checkpointRounds = 31
	longRun          = 2000
	unaskedSteps     = 100
	editTarget       = 5 * time.Millisecond
	peakTarget       = 80 // MB
	idleTarget       = 30 // MB
	// sameCost is by how much two figures that should be equal may differ.
	sameCost = 1.25
)

// treeRun is an agent at work in a tree of sources.
type treeRun struct {
	*agentRun
	bench *bench
	tree  *sourceTree
	// bedtime is git's id of the tree as the run found it.
	bedtime string
	// slowestSave is the longest that a prompt has waited with nothing else going on.
	slowestSave time.Duration
	// noSave is how long one usually waits that needs no save.
	noSave time.Duration
}

func (b *bench) startTreeRun(copies int) (*treeRun, error) {
	tree, err := b.copyGoSource(copies)
	if err != nil {
		return nil, err
	}
	b.report("a tree of", fmt.Sprintf("%d files, %d MB", tree.files, tree.size/1e6), "", true)
	run, err := b.startRun(tree.dir)
	return &treeRun{agentRun: run, bench: b, tree: tree}, err
}

func inTurn(parts ...func() error) error {
	for _, part := range parts {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

func measureCheckpoints(b *bench) error {
	r, err := b.startTreeRun(1)
	if err != nil {
		return err
	}
	return inTurn(
		func() error { return r.firstCheckpoint(0.20) },
		func() error { return r.prompts(0.44) },
		r.longRun, r.undoLongRun, r.edits, r.unasked,
		func() error { return r.rest(peakTarget) },
	)
}

func measureBigTree(b *bench) error {
	r, err := b.startTreeRun(10)
	if err != nil {
		return err
	}
	return inTurn(
		func() error { return r.firstCheckpoint(0.5) },
		func() error { return r.prompts(0.5) },
		r.edits, r.unasked,
		func() error { return r.rest(2 * peakTarget) },
		r.undoDeletion,
	)
}

func brief(d time.Duration) time.Duration { return d.Round(10 * time.Microsecond) }

func (b *bench) reportAgainstGit(what string, ours, git time.Duration, most float64) {
	share := ours.Seconds() / git.Seconds()
	b.report(what, fmt.Sprintf("%v, git %v: %.2f of it", brief(ours), brief(git), share), fmt.Sprintf("at most %.2f", most), share < most+0.005)
}

func (b *bench) reportMedian(what string, all []time.Duration, limit time.Duration) {
	b.report(what, brief(median(all)).String(), "under "+limit.String(), median(all) < limit)
}

func median(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }

func (r *treeRun) firstCheckpoint(shareOfGit float64) error {
	ours, err := r.command(noEffect)
	if err != nil {
		return err
	}
	r.awaitQuiet()
	var git time.Duration
	r.bedtime, git, err = r.tree.gitCheckpoint()
	r.bench.reportAgainstGit("first checkpoint", ours, git, shareOfGit)
	return err
}

// prompts changes a file before each, as the person might, so that the accept has something to save.
func (r *treeRun) prompts(shareOfGit float64) error {
	var ours, git, reads []time.Duration
	for i := range checkpointRounds {
		changeErr := r.tree.changeOne()
		waited, err := r.command(noEffect)
		r.awaitQuiet()
		id, took, gitErr := r.tree.gitCheckpoint()
		read, readErr := r.ask(sim.Command(fmt.Sprint("ls dir-", i), r.workspace))
		if err := cmp.Or(changeErr, err, gitErr, readErr); err != nil {
			return err
		}
		r.awaitQuiet() // A change during the save after a command would count as that command's.
		r.bedtime = id
		ours = append(ours, waited)
		git = append(git, took)
		reads = append(reads, read.Waited)
	}
	r.slowestSave = slices.Max(ours)
	r.noSave = median(reads)
	r.bench.reportAgainstGit("prompt to answer, one file changed", median(ours), median(git), shareOfGit)
	r.bench.reportMedian("prompt to answer, a command that reads", reads, 5*time.Millisecond)
	return r.wantWhole()
}

// edits times the save before as what a prompt takes more than one that needs none, and the save after from when the store hears of it.
func (r *treeRun) edits() error {
	var before, after []time.Duration
	for range checkpointRounds {
		changeErr := r.tree.changeOne()
		answer, err := r.ask(sim.Edit(r.tree.changed(), "a", "b"))
		r.awaitQuiet()
		againErr := r.tree.changeOne()
		closed, recordErr := r.awaitRecord(filepath.Base(r.tree.changed()), func() {
			r.server.Append("run", sim.Done(sim.App.Editing(r.tree.changed(), "a", "b")))
		})
		after = append(after, time.Since(closed.Time))
		if err := cmp.Or(changeErr, err, againErr, recordErr); err != nil {
			return err
		}
		r.steps += 2
		before = append(before, answer.Waited-r.noSave)
		r.awaitQuiet()
	}
	r.bench.reportMedian("saving before an edit", before, editTarget)
	r.bench.reportMedian("saving after an edit", after, editTarget)
	return r.wantWhole()
}

// unasked plays ten steps a second, with a prompt after each tenth. If saves were not merged, those of a big tree would pile up.
func (r *treeRun) unasked() error {
	var longest time.Duration
	tick := time.Tick(100 * time.Millisecond)
	for i := range unaskedSteps - 1 {
		<-tick
		index := r.server.Append("run", r.writing(true))
		err := r.tree.changeOne()
		r.server.Finish("run", index, 0)
		if err == nil && i%10 == 4 {
			var waited time.Duration
			waited, err = r.command(noEffect)
			longest = max(longest, waited)
		}
		if err != nil {
			return err
		}
	}
	last := r.writing(true)
	closed, err := r.awaitRecord(fmt.Sprintf(`"make step-%d"`, r.steps), func() { r.server.Finish("run", r.server.Append("run", last), 0) })
	if err != nil {
		return err
	}
	behind := time.Since(closed.Time)
	target := fmt.Sprint("two saves: ", brief(2*r.slowestSave))
	r.bench.report("100 unasked steps, the longest prompt", brief(longest).String(), target, longest <= 2*r.slowestSave)
	r.bench.report("100 unasked steps, the last one's record", brief(behind).String(), target, behind <= 2*r.slowestSave)
	return r.wantWhole()
}

func (r *treeRun) longRun() error {
	const sample = 100
	size, err := r.store.Size()
	var waits, used []time.Duration
	for i := 0; i < longRun && err == nil; i++ {
		before := r.app.cpu()
		var waited time.Duration
		waited, err = r.command(r.tree.changeOne)
		waits = append(waits, waited)
		used = append(used, r.app.cpu()-before)
	}
	if err != nil {
		return err
	}
	compare := func(what string, all []time.Duration) {
		first, last := median(all[:sample]), median(all[longRun-sample:])
		r.bench.report(what, fmt.Sprintf("%v, the first %v", brief(last), brief(first)), "the same", last.Seconds() <= sameCost*first.Seconds())
	}
	compare("the 2,000th command, prompt to answer", waits)
	compare("the 2,000th command, processor time", used)
	grown, err := r.store.Size()
	r.bench.report("2,000 checkpoints of one small change", fmt.Sprintf("from %.1f MB, %.1f MB more", float64(size)/1e6, float64(grown-size)/1e6),
		"under 40 MB more", grown-size < 40e6)
	return cmp.Or(err, r.wantWhole())
}

func (r *treeRun) undoLongRun() error {
	took, peak, err := r.undo("last", "--run")
	if err != nil {
		return err
	}
	r.steps++
	r.bench.report("undo --run of 2,000 steps", fmt.Sprintf("%v, %.1f MB", took.Round(time.Millisecond), peak), "2 s, 100 MB", took <= 2*time.Second && peak <= 100)
	return r.tree.wantID(r.bedtime)
}

func (r *treeRun) undoDeletion() error {
	before, _, err := r.tree.gitCheckpoint()
	if err != nil {
		return err
	}
	r.setIdle(false)
	_, err = r.command(func() error {
		copies, err := os.ReadDir(r.workspace)
		for _, one := range copies {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(r.workspace, one.Name())))
		}
		return err
	})
	if err := cmp.Or(err, r.wantWhole()); err != nil {
		return err
	}
	took, peak, err := r.undo("last")
	if err != nil {
		return err
	}
	r.bench.report("undoing the deletion of all its files", fmt.Sprintf("%v, %.1f MB", took.Round(time.Millisecond), peak), "under 200 MB", peak < 200)
	return r.tree.wantID(before)
}

// rest ends the run, and watches the program afterwards.
func (r *treeRun) rest(mostMemory float64) error {
	peak := r.app.megabytes("VmHWM")
	r.bench.report("peak memory", fmt.Sprintf("%.1f MB", peak), fmt.Sprintf("at most %.0f MB", mostMemory), peak <= mostMemory)
	r.setIdle(true)
	time.Sleep(15 * time.Second)
	diskBytes := func() string {
		_, counts, _ := strings.Cut(r.app.read("io"), "read_bytes")
		return counts
	}
	before := diskBytes()
	time.Sleep(10 * time.Second)
	memory, quiet := r.app.megabytes("VmRSS"), before != "" && diskBytes() == before
	r.bench.report("after the run", fmt.Sprintf("%.1f MB, disk untouched: %t", memory, quiet), "under 30 MB, untouched", memory < idleTarget && quiet)
	return r.wantWhole()
}
