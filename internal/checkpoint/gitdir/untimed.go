package gitdir

import (
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

// HasUntimedWork reports whether several refs changed while git merged a reftable or packed
// its refs. No file's time then tells whether they changed together. What cannot be read may have.
func HasUntimedWork(reader *tree.Reader, from, to tree.Meta) bool {
	differs := func(name string) bool {
		before, _ := reader.Find(from, name)
		after, _ := reader.Find(to, name)
		return before.Hash != after.Hash
	}
	if !differs("reftable") && !differs("packed-refs") {
		return false
	}
	before, err := Read(reader, from)
	after, afterErr := Read(reader, to)
	if err != nil || afterErr != nil {
		return true
	}
	changed := slices.DeleteFunc(differences(before.refs, after.refs), func(name string) bool {
		return isRemote(name) || !strings.HasPrefix(name, "refs/")
	})
	if !slices.Equal(before.stashes, after.stashes) {
		changed = append(changed, stashRef)
	}
	return len(changed) > 1
}
