package checkpoint

import (
	"cmp"
	"slices"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

const stillRuns = "a command still runs in the background"

// netChange is what a run has made of one path.
type netChange struct {
	from, to tree.Meta
	// made is set if the run surely made the file, and did not just move it there.
	made bool
}

// count adds the changes of one of its records.
func (r *runState) count(e entered) {
	r.counted = e.Seq
	for i, changes := range e.changes {
		r.countIn(e.record, e.Before[i], changes)
	}
}

func (r *runState) countIn(of *record, before root, changes []rewind.Change) {
	isMade := madeAmong(before, changes)
	for c := range eachListed(slices.Values(changes)) {
		r.first = cmp.Or(r.first, of.stepID())
		if c.Git != "" || onlyFolders(c) {
			continue
		}
		path := before.path(c.Path)
		if r.files[path] == nil {
			r.files[path] = &netChange{from: c.From}
		}
		net := r.files[path]
		net.to = c.To
		net.made = of.Doubt == "" && isMade(c, net.made)
	}
}

func (r *runState) totals(failure error) Totals {
	totals := Totals{Checkpoint: r.first, Unseen: r.unseen}
	if slices.ContainsFunc(r.session.steps, func(st *stepState) bool { return st.run == r && st.phase == running }) {
		totals.Unseen = cmp.Or(totals.Unseen, stillRuns)
	}
	if failure != nil {
		totals.Unseen = failure.Error()
	}
	for _, net := range r.files {
		change := rewind.Change{From: net.from, To: net.to}
		switch verb := verbOf(change); {
		case change.IsNone():
		case verb == Added:
			totals.Added++
		case verb == Deleted:
			totals.Deleted++
		default:
			totals.Changed++
		}
	}
	return totals
}

// countEarlier gives the runs their records that were written before a restart, or by another process.
func (w *worker) countEarlier() error {
	w.store.mu.Lock()
	behind := slices.DeleteFunc(slices.Clone(w.session.runs), func(r *runState) bool { return w.line.lastOf[r.ID] <= r.counted })
	w.store.mu.Unlock()
	if len(behind) == 0 {
		return nil
	}
	records, _, err := w.records("")
	reader := tree.NewReader(w.objects)
	for _, r := range behind {
		for _, earlier := range records {
			w.store.mu.Lock()
			isNew := earlier.Run == r.ID && !earlier.Open && earlier.Seq > r.counted
			w.store.mu.Unlock()
			if !isNew {
				continue
			}
			reader.Trim()
			_, changes, failed := earlier.closedWith(reader, earlier.After)
			w.store.mu.Lock()
			r.count(entered{earlier, changes})
			if failed != nil {
				r.unseen = failed.Error()
			}
			w.store.mu.Unlock()
		}
	}
	return err
}
