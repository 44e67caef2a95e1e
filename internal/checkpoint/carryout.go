package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// carryOut writes into the workspace only once its own checkpoint is on the disk.
func (v *review) carryOut(ctx context.Context, plans []folderPlan, preview UndoResult) (UndoResult, error) {
	owner, disown, err := v.own(ctx)
	if err != nil {
		return UndoResult{}, v.notSavedFirst(err)
	}
	defer disown()
	own := v.ownRecord(plans)
	own.Owner = owner
	if err := v.append(own); err != nil {
		return UndoResult{}, v.notSavedFirst(err)
	}
	if err := v.sync(); err != nil {
		return UndoResult{}, v.notSavedFirst(err)
	}

	folders := foldersOf(plans)
	means := rewind.Means{Reader: v.reader, Gate: v.store.gate, Advance: restoring(v.progress, folders)}
	result := preview
	err = v.returnArrivals(ctx, means)
	if err == nil {
		err = rewind.Apply(ctx, folders, means)
		result = v.result(preview, plans)
	}
	result.Checkpoint = own.ID
	own.Unfinished = err != nil || hasOutcome(plans, rewind.Failed)
	own.Conflicts = len(result.Left) > 0

	// Saving the state after needs as much memory again.
	for _, folder := range folders {
		*folder = rewind.Folder{}
	}
	clear(plans)
	v.folders = nil
	v.reader = tree.NewReader(v.objects)
	v.progress = nil
	// The files are back, and an open checkpoint can be undone too.
	v.store.logFailure("recording the state after an undo", v.close(context.WithoutCancel(ctx), own))
	return result, err
}

func (v *review) notSavedFirst(err error) error {
	return fmt.Errorf("nothing was changed, since the present state cannot be saved first: %w; %s", err, v.restoreAdvice())
}

func (v *review) restoreAdvice() string {
	return "'yesman restore " + v.chosen[0].stepID() + " --to DIR' can write the files to another folder"
}

func (v *review) ownRecord(plans []folderPlan) *record {
	var before []root
	for _, plan := range plans {
		before = append(before, plan.now)
	}
	own := &record{Before: before, Checkpoint: Checkpoint{
		ID: newID(), Time: time.Now(), Workspace: v.target.Workspace, Conversation: v.target.Conversation, Text: v.undoText(), Unsaved: []string{},
		Kind: KindUndo, Open: true, Undoes: v.target.ID, Partial: !slices.ContainsFunc(before, func(r root) bool { return r.isWhole() || r.Git }),
	}}
	for _, r := range v.chosen {
		if !r.IsEmpty() && (len(v.selection.Paths) == 0 || v.touching[r.ID]) {
			own.Undid = append(own.Undid, r.ID)
		}
	}
	return own
}

func (v *review) close(ctx context.Context, own *record) error {
	after := make([]root, len(own.Before))
	for i, before := range own.Before {
		now, err := v.save(ctx, before, effort{need: requested, lenient: true, anyNumber: true})
		if err != nil {
			return err
		}
		after[i] = now.root
	}
	clear(v.latest)
	closed, _, err := own.closedWith(v.reader, after)
	if err != nil {
		return err
	}
	return cmp.Or(v.extendLine(closed), v.sync())
}

// restoring counts the bytes that the folders' units write.
func restoring(progress Progress, folders []*rewind.Folder) func(bytes int64) {
	var total int64
	for _, folder := range folders {
		for _, unit := range folder.Units {
			for _, step := range unit.Steps {
				total += step.Want.Size
			}
		}
	}
	return counting(progress, "Restoring", total)
}
