package rewind

import (
	"crypto/sha256"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

const changedBetween = "something else changed it between two of the steps"

// version is a state of a path, with its content if no saved state has that.
type version struct {
	tree.Meta
	merged []byte
}

func (p *planner) judge(unit *Unit, c Change) {
	now := p.at(p.folder.Now, c.Path)
	isDatabase := len(unit.Changes) > 1
	remade := c.From.Kind == tree.Folder && c.To.Kind != tree.Folder && now.Kind == tree.Folder
	want, conflict := version{Meta: c.From}, ""
	switch {
	case remade && len(p.folder.Interrupted) > 0: // Its mode is set last.
	case remade || now.Same(c.From):
		return
	case isDatabase && (p.Force || strings.HasSuffix(c.Path, "-shm")): // Every reader of a database writes that file.
	case p.Force && p.wantsExactly(c):
	case c.TakenBack && !now.Same(c.To):
		return
	case c.TakenBack:
		conflict = c.Doubt
	default:
		want, conflict = p.revert(c, now, !isDatabase)
	}
	switch {
	case conflict != "" && p.Force:
		want, conflict = version{Meta: c.From}, ""
	case conflict == "" || now.Kind != tree.Absent || c.To.Kind != tree.Absent:
	case isDatabase || want.Kind != tree.File:
		want, conflict = version{Meta: c.From}, "" // Nothing is there to be lost.
	default:
		unit.Reason, conflict = "it comes back as it was when it was deleted, since "+conflict, ""
	}
	switch {
	case conflict == "" && now.Same(want.Meta) && !remade:
		return
	case want.Kind.Unsaved() || conflict != "" && c.From.Kind.Unsaved():
		unit.stop(Lost, notSaved+max(want.Kind, c.From.Kind).Why())
	case now.Kind.HasNoCopy():
		unit.stop(Lost, cannotSaveFirst+now.Kind.Why())
	case conflict != "":
		unit.stop(Conflict, conflict)
	case want.merged != nil:
		unit.setContent(c.Path, want.merged)
	}
	unit.add(Step{c.Path, now, want.Meta})
}

// wantsExactly reports whether force puts a file back as it was although it is no conflict. Otherwise it leaves
// the edits that a merge would, since the person who adds it to settle one file has been told that those stay.
func (p *planner) wantsExactly(c Change) bool {
	// A file that was changed and then deleted may have come back only as it was when it was deleted.
	mayBeHalfBack := c.TakenBack && c.steps != nil && c.To.Kind == tree.Absent
	return p.Since || mayBeHalfBack || p.Named[p.folder.absolute(c.Path)]
}

// HoldsOtherWork reports whether a path may have more in it now than the steps did to it.
func (c Change) HoldsOtherWork(now tree.Meta) bool {
	spans := c.spans()
	isAsLeft := now.Same(c.To) || slices.ContainsFunc(spans, func(s span) bool { return slices.ContainsFunc(s.between, now.Same) })
	return !isAsLeft || len(spans) > 1 || c.Doubt != ""
}

// revert goes back from the present, span by span, as far as it can. It says why it stops short, if it does.
func (p *planner) revert(c Change, now tree.Meta, mayMerge bool) (want version, conflict string) {
	want = version{Meta: now}
	spans := c.spans()
	for i, s := range slices.Backward(spans) {
		isLast := i == len(spans)-1
		isAsLeft := want.Same(s.To) || slices.ContainsFunc(s.between, want.Same) || isLast && p.isHalfSwapped(c, now)
		switch {
		case want.Same(s.From):
		case s.Doubt != "" && want.Kind != tree.Absent:
			return want, s.Doubt
		case isAsLeft:
			want = version{Meta: s.From}
		case mayMerge && p.mergeOut(s, &want):
		case isLast:
			return want, changedSince
		default:
			return want, changedBetween
		}
	}
	return want, ""
}

// isHalfSwapped reports whether a path where a folder and a file changed places is as the steps or an interrupted undo left it.
func (p *planner) isHalfSwapped(c Change, now tree.Meta) bool {
	swapsFolder := (c.From.Kind == tree.Folder) != (c.To.Kind == tree.Folder)
	return swapsFolder && (now.Kind == tree.Folder || now.Kind == tree.Absent && len(p.folder.Interrupted) > 0)
}

// mergeOut takes a span's edits out of a text file that has others too, and reports whether it could.
func (p *planner) mergeOut(s span, file *version) bool {
	if !isMergeable(s.From) || !isMergeable(s.To) || !isMergeable(file.Meta) {
		return false
	}
	// A damaged copy makes this a conflict, and must not stop the other files.
	copies := lookup{reader: p.reader}
	later := file.merged
	if later == nil {
		later = copies.content(file.Meta)
	}
	merged, ok := revertLines(copies.content(s.From), copies.content(s.To), later)
	if !ok || copies.err != nil {
		return false
	}
	if file.Mode == s.To.Mode {
		file.Mode = s.From.Mode
	}
	file.merged = append([]byte{}, merged...)
	file.Size, file.Hash = int64(len(merged)), sha256.Sum256(merged)
	return true
}

// IsBack reports whether a change is gone from a state of its folder.
func IsBack(reader *tree.Reader, c Change, top tree.Meta) (bool, error) {
	states := lookup{reader: reader}
	now := states.at(top, c.Path)
	switch {
	case c.Git == "":
		return now.Same(c.From) || c.TakenBack && now.Kind == tree.File && !now.Same(c.To), states.err
	case c.TakenBack:
		return true, states.err
	}
	isBack := states.sameWork(now, c.From) && !states.sameWork(c.From, c.To)
	return isBack, states.err
}
