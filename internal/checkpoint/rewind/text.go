package rewind

import (
	"bytes"

	"github.com/aymanbagabas/go-udiff"

	"yesman/internal/checkpoint/tree"
)

// maxMerge is the size past which a file's lines are not merged.
const maxMerge = 2 << 20

func isMergeable(file tree.Meta) bool { return file.Kind == tree.File && file.Size <= maxMerge }

// revertLines takes the edits that led from one text to another out of a later text. It fails if other edits touch them.
func revertLines(from, to, later []byte) (reverted []byte, ok bool) {
	for _, text := range [][]byte{from, to, later} {
		if bytes.IndexByte(text, 0) >= 0 {
			return nil, false
		}
	}
	base := string(to)
	ours, theirs := udiff.Lines(base, string(from)), udiff.Lines(base, string(later))
	if touch(ours, theirs) {
		return nil, false
	}
	edits, ok := udiff.Merge(ours, theirs)
	reverted, err := udiff.ApplyBytes(to, edits)
	return reverted, ok && err == nil
}

// touch reports whether two different edits overlap or meet. udiff.Merge would join those, and git would not.
func touch(x, y []udiff.Edit) bool {
	for len(x) > 0 && len(y) > 0 {
		switch {
		case x[0] == y[0]:
			x, y = x[1:], y[1:]
		case x[0].End < y[0].Start:
			x = x[1:]
		case y[0].End < x[0].Start:
			y = y[1:]
		default:
			return true
		}
	}
	return false
}
