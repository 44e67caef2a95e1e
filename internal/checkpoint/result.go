package checkpoint

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"time"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/history"
	"yesman/internal/ui/text"
)

// UndoResult says what an undo did or, in a dry run, would do.
type UndoResult struct {
	Subject
	// Checkpoint is the id of the undo's own checkpoint, which takes the undo back. It is "" if nothing was written.
	Checkpoint string `json:"checkpoint"`
	// Fingerprint stands for all that the undo does and leaves. See UndoRequest.Shown.
	Fingerprint string `json:"fingerprint"`
	// Undone are the changes that go back: a path that is Deleted here is restored, and one that is Added is removed.
	// A repository is one change.
	Undone []Change `json:"undone"`
	// Git names in the same way each commit, branch, tag and stash. Path is the git folder.
	Git []Change `json:"git"`
	// Left are the changes that should have gone back and did not.
	Left  []Left   `json:"left"`
	Notes []string `json:"notes"`
	// Incomplete is set if some of what was selected is beyond this undo. A note says why.
	Incomplete bool `json:"incomplete"`

	origin Checkpoint // whose run and agent the history names
}

// Left is a path that was left alone.
type Left struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Conflict is set if it has changed again since, so that Force would take it back.
	Conflict bool `json:"conflict"`
}

// Record returns the history's record of an undo that wrote something, as one with a Checkpoint did.
func (r UndoResult) Record() history.Record {
	reason := text.Count(len(r.Undone), "change") + " taken back"
	if len(r.Left) > 0 {
		reason += fmt.Sprintf(", %d left alone", len(r.Left))
	}
	return history.Record{
		Time: time.Now(), Workspace: r.Of.Workspace, Conversation: r.Of.Conversation, Kind: history.KindUndo,
		Text: r.Title, Outcome: history.Undone, By: history.ByUser, Reason: reason, Checkpoint: r.Checkpoint,
		RunID: r.origin.Run, Agent: r.origin.Agent,
	}
}

// origin is the target or, if that is an undo, the agent's step that it goes back to.
func (v *review) origin() Checkpoint {
	of := v.target
	for _, older := range slices.Backward(v.log) {
		if older.ID == of.Undoes {
			of = older
		}
	}
	return of.Checkpoint
}

// preview returns the part of a result that does not depend on how the writing goes.
func (v *review) preview(plans []folderPlan, force bool) UndoResult {
	result := UndoResult{Subject: v.subject(), Undone: []Change{}, Git: []Change{}, Left: []Left{}, origin: v.origin()}
	gaps := v.gaps()
	result.Incomplete = len(gaps) > 0
	result.Notes = slices.Concat(gaps, v.uncovered(), v.othersWork(plans, force))
	result.Fingerprint = v.fingerprint(plans)
	return result
}

func (v *review) fingerprint(plans []folderPlan) string {
	sum := sha256.New()
	for _, a := range v.arrivals {
		fmt.Fprintf(sum, "%q %d\n", a.from, len(a.units))
	}
	for _, plan := range plans {
		for _, unit := range plan.Units {
			if unit.IsLeft() && len(unit.Changes) > 0 {
				fmt.Fprintf(sum, "%q %q left\n", plan.Path, unit.Changes[0].Path)
			}
			if unit.Git != nil {
				fmt.Fprintln(sum, unit.Git.Fingerprint())
				continue
			}
			for _, step := range unit.Steps {
				fmt.Fprintf(sum, "%q %q %s %s\n", plan.Path, step.Path, identity(step.Now), identity(step.Want))
			}
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

// identity leaves out times, and what a folder holds.
func identity(m tree.Meta) string {
	if !m.Kind.HasContent() {
		return fmt.Sprint(m.Kind, m.Mode)
	}
	return fmt.Sprintf("%v %o %x", m.Kind, m.Mode, m.Hash[:])
}

// result completes a preview with what became, or would become, of each unit.
func (v *review) result(result UndoResult, plans []folderPlan) UndoResult {
	var notes []string
	for _, plan := range plans {
		merged := map[string]bool{}
		for _, unit := range plan.Units {
			if unit.Acts() && unit.IsMerged() {
				merged[unit.Steps[0].Path] = true
			}
			notes = append(notes, v.explain(&result, plan, unit)...)
		}
		result.Undone = slices.Grow(result.Undone, len(plan.Units))
		for c := range eachListed(undoneChanges(plan.Units)) {
			change := v.change(plan.first, c)
			change.Merged = merged[c.Path]
			change.Forced = !change.Merged && plan.overwritesOtherWork(c)
			result.Undone = append(result.Undone, change)
		}
	}
	for _, a := range v.arrivals {
		if len(a.units) > 0 {
			result.Undone = append(result.Undone, Change{Path: shown(v.base, root{Folder: exactText(a.from)}, ""), Change: Deleted, Folder: a.entry.Kind == tree.Folder})
			notes = append(notes, a.from+" was moved in from there, and goes back.")
		}
	}
	result.Notes = append([]string{}, slices.Concat(notes, dependencyNote(result.Undone), result.Notes)...)
	return result
}

// undoneChanges describes what the units do, which may differ from what the steps did.
func undoneChanges(units []*rewind.Unit) iter.Seq[rewind.Change] {
	return func(yield func(rewind.Change) bool) {
		var whole []string // the repositories that come back file by file
		for _, unit := range units {
			if unit.IsRepository() && unit.Acts() && unit.Git == nil {
				whole = append(whole, unit.Changes[0].Path)
			}
			if !unit.Acts() || len(unit.Changes) == 0 || isSettingOf(whole, unit.Changes[0]) {
				continue
			}
			if unit.IsRepository() && !yield(unit.Changes[0]) {
				return
			}
			for _, step := range unit.Steps {
				if !unit.IsRepository() && !yield(rewind.Change{Path: step.Path, From: step.Want, To: step.Now}) {
					return
				}
			}
		}
	}
}

func isSettingOf(gitFolders []string, c rewind.Change) bool {
	return c.InGit && slices.ContainsFunc(gitFolders, func(dir string) bool { return dir != c.Path && tree.Within(dir, c.Path) })
}

// explain adds what a unit does in a repository and why it stays, if it does, and returns its notes.
func (v *review) explain(result *UndoResult, plan folderPlan, unit *rewind.Unit) (notes []string) {
	path := func(inside string) string { return cmp.Or(shown(v.base, plan.first, inside), ".") }
	if len(unit.Changes) == 0 { // It was to make the folders that others need.
		if unit.IsLeft() {
			result.Left = append(result.Left, Left{path(unit.Steps[0].Path), unit.Reason, false})
		}
		return nil
	}
	first := unit.Changes[0]
	if unit.Tell && unit.Outcome == rewind.Kept {
		notes = append(notes, fmt.Sprintf("%s stays: %s.", path(first.Path), unit.Reason))
	}
	if unit.Acts() && unit.WasSavedInUse() {
		notes = append(notes, path(first.Path)+" was in use when it was saved, so it comes back as after a power cut. Check it before you rely on it.")
	}
	if unit.Git != nil {
		notes = unit.Git.Notes
		for _, left := range unit.Git.Left {
			result.Left = append(result.Left, Left{path(first.Path), left.Reason, left.Conflict})
		}
	}
	if unit.Acts() {
		result.Git = append(result.Git, gitChanges(path(first.Path), unit)...)
	}
	if unit.Outcome > rewind.Kept || unit.Outcome == rewind.Goes && unit.Reason != "" {
		for _, c := range unit.Changes {
			result.Left = append(result.Left, Left{path(c.Path), unit.Reason, unit.Outcome <= rewind.Conflict})
		}
	}
	return notes
}

// gitChanges names what a unit at path does in a repository.
func gitChanges(path string, unit *rewind.Unit) (changes []Change) {
	switch {
	case !unit.IsRepository():
		return nil
	case unit.Git == nil:
		return []Change{{Path: path, Change: Deleted, Git: "the repository, with its branches, tags and stashes"}}
	case len(unit.Git.Items) == 0:
		return []Change{{Path: path, Change: Deleted, Git: "objects that were removed or repacked"}}
	}
	verbs := map[gitdir.Fate]Verb{gitdir.Goes: Added, gitdir.GoesBack: Changed, gitdir.ComesBack: Deleted}
	for _, item := range unit.Git.Items {
		changes = append(changes, Change{Path: path, Change: verbs[item.Fate], Git: item.Name})
	}
	return changes
}
