package agent

import (
	"fmt"
	"slices"
)

// MaxDiffLines is how much of a proposed edit a prompt carries.
const MaxDiffLines = 2000

// CutDiff ends a long diff with a remark that counts what is left out.
func CutDiff(diff []DiffLine) []DiffLine {
	if len(diff) <= MaxDiffLines {
		return diff
	}
	rest := DiffLine{Change: Remark, Text: fmt.Sprintf("%d more lines are not shown", len(diff)-MaxDiffLines)}
	for _, line := range diff[MaxDiffLines:] {
		switch line.Change {
		case Added:
			rest.Added++
		case Removed:
			rest.Removed++
		}
	}
	return append(slices.Clone(diff[:MaxDiffLines]), rest)
}
