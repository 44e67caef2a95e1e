package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/history"
	"yesman/internal/ui/text"
)

// UndoResult says what an undo did or, in a dry run, would do.
type UndoResult struct {
	Of  Checkpoint `json:"of"` // the one that was asked for
	Run bool       `json:"run"`
	// Checkpoint is the id of the undo's own checkpoint, which takes the undo back. It is "" if nothing was written.
	Checkpoint string `json:"checkpoint"`
	// Undone are the command's changes that go back: a path that is Deleted here is restored.
	Undone []Change `json:"undone"`
	// Left are the changes that should have gone back and did not.
	Left  []Left   `json:"left"`
	Notes []string `json:"notes"`

	runID string
}

// Left is a path that was left alone.
type Left struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Conflict is set if it has changed again since, so that Force would take it back.
	Conflict bool `json:"conflict"`
}

func undoText(of Checkpoint, run bool) string {
	if run {
		return "the run with " + of.Text
	}
	return of.Text
}

// Record returns the history's record of an undo that wrote something, as one with a Checkpoint did.
func (r UndoResult) Record() history.Record {
	reason := text.Count(len(r.Undone), "change") + " of checkpoint " + r.Of.ID + " taken back"
	if len(r.Left) > 0 {
		reason += fmt.Sprintf(", %d left alone", len(r.Left))
	}
	return history.Record{
		Time: time.Now(), Workspace: r.Of.Workspace, Conversation: r.Of.Conversation, Kind: history.KindUndo,
		Text: undoText(r.Of, r.Run), Outcome: history.Undone, By: history.ByUser, Reason: reason, Checkpoint: r.Checkpoint,
		RunID: r.runID,
	}
}

// runID is the run that the target belongs to. That of an undo is the run of what it took back.
func (v *review) runID() string {
	of := v.target
	for _, older := range slices.Backward(v.log) {
		if older.ID == of.Undoes {
			of = older
		}
	}
	return of.Run
}

func (v *review) result(request UndoRequest, plans []folderPlan, own string) UndoResult {
	result := UndoResult{Of: v.target.Checkpoint, Run: request.Run, Checkpoint: own, Undone: []Change{}, Left: []Left{}, Notes: []string{}, runID: v.runID()}
	for _, plan := range plans {
		var undone []rewind.Change
		for _, unit := range plan.units {
			if unit.Outcome == rewind.Goes && len(unit.Steps) > 0 {
				undone = append(undone, unit.Changes...)
			}
			v.explain(&result, plan, unit)
		}
		for _, c := range listed(undone) {
			result.Undone = append(result.Undone, v.change(plan.folderChanges, c))
		}
	}
	for _, r := range v.chosen {
		if len(r.Beyond) > 0 {
			result.Notes = append(result.Notes, "Undo brings back files only, and the command also "+strings.Join(r.Beyond, " and ")+".")
		}
		if r.Partial && r.Uncovered != "" {
			result.Notes = append(result.Notes, "Its checkpoint does not cover "+r.Uncovered+".")
		}
		if r.Thinned && request.Run {
			result.Notes = append(result.Notes, "Some checkpoints of this run were pruned, so their changes remain.")
		}
	}
	slices.Sort(result.Notes)
	result.Notes = slices.Compact(result.Notes)
	return result
}

// explain adds why a unit stays, if it does.
func (v *review) explain(result *UndoResult, plan folderPlan, unit *rewind.Unit) {
	if unit.Outcome == rewind.Kept && unit.Changes[0].Git != "" {
		result.Notes = append(result.Notes, fmt.Sprintf("%s stays: %s.", shown(v.base, plan.first, unit.Changes[0].Path), unit.Reason))
	}
	if unit.Outcome <= rewind.Kept {
		return
	}
	changes := unit.Changes
	if len(changes) == 0 { // It was to make the folders that others need.
		changes = []rewind.Change{{Path: unit.Steps[0].Path}}
	}
	for _, c := range changes {
		result.Left = append(result.Left, Left{cmp.Or(shown(v.base, plan.first, c.Path), "."), unit.Reason, unit.Outcome == rewind.Conflict})
	}
}
