package checkpoint

import (
	"slices"
	"time"

	"yesman/internal/checkpoint/rewind"
)

// earlierUndo is an undo with the paths on which it is still in force.
type earlierUndo struct {
	paths map[inFolder]bool
	// whole is set if it left nothing alone, which alone shows that a repository went back with all its refs.
	whole bool
}

type inFolder struct {
	folder exactText
	path   string
}

func (r *record) undid() []string {
	if len(r.Undid) == 0 {
		return []string{r.Undoes}
	}
	return r.Undid
}

// undosInForce returns, by record, when it was last taken back by an undo that has not been taken back itself.
func undosInForce(log []*record) map[string]time.Time {
	undone := map[string]time.Time{}
	for _, r := range slices.Backward(log) {
		if r.Undoes == "" || !undone[r.ID].IsZero() {
			continue
		}
		for _, id := range r.undid() {
			if undone[id].IsZero() {
				undone[id] = r.Time
			}
		}
	}
	return undone
}

// behindUndos returns the ids of the records that the chosen undos took back, and of those that these took back in turn.
func (v *review) behindUndos() map[string]bool {
	behind := map[string]bool{}
	for _, r := range slices.Backward(v.log) {
		if r.Undoes != "" && (behind[r.ID] || v.chooses(r)) {
			for _, id := range r.undid() {
				behind[id] = true
			}
		}
	}
	return behind
}

// findTakenBack finds the finished undos of the chosen steps. An undo that was itself taken back does not count where it was.
func (v *review) findTakenBack() error {
	concerned := map[string]bool{}
	for _, r := range v.chosen {
		concerned[r.ID] = true
	}
	var undos []*record
	for _, r := range v.log {
		if r.Undoes != "" && !r.Open && !r.Unfinished && slices.ContainsFunc(r.undid(), func(id string) bool { return concerned[id] }) {
			concerned[r.ID] = true
			undos = append(undos, r)
		}
	}
	v.takenBack = map[string][]*earlierUndo{}
	for _, r := range slices.Backward(undos) {
		undo := &earlierUndo{paths: map[inFolder]bool{}, whole: !r.Conflicts}
		for i, after := range r.After {
			changes, err := v.changesWithin(r.Before[i], after)
			if err != nil {
				return err
			}
			v.markTakenBack(r, after, changes)
			for _, c := range changes {
				undo.paths[inFolder{after.Folder, c.Path}] = !c.TakenBack
			}
		}
		for _, id := range r.undid() {
			v.takenBack[id] = append(v.takenBack[id], undo)
		}
	}
	return nil
}

func (v *review) markTakenBack(r *record, in root, changes []rewind.Change) {
	for _, undo := range v.takenBack[r.ID] {
		for i, c := range changes {
			if undo.paths[inFolder{in.Folder, c.Path}] && (undo.whole || c.Git == "") {
				changes[i].TakenBack = true
			}
		}
	}
}

// interrupted returns a folder's state at the start of each undo of these steps since the last one that finished.
func (v *review) interrupted(of root) (starts []root) {
	for _, r := range v.log {
		at := slices.IndexFunc(r.Before, of.hasFolder)
		switch {
		case at < 0 || r.Undoes == "" || !slices.ContainsFunc(v.chosen, func(chosen *record) bool { return chosen.stepID() == r.Undoes }):
		case r.Open || r.Unfinished:
			starts = append(starts, r.Before[at])
		default:
			starts = nil
		}
	}
	return starts
}
