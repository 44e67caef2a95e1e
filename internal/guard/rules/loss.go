package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
)

// lostOutside returns what the disk shows that a change would take outside, and that someone would miss.
func lostOutside(each change) []machine.Found {
	// One tool's cache is no loss, but a wildcard over all of them, as in ~/.cache/*, is.
	whole, all := each.Path.Whole()
	cachesCount := all && !whole.Cache()
	return slices.DeleteFunc(slices.Clone(each.Found), func(f machine.Found) bool {
		switch {
		case !f.Outside() || f.State.Fresh || f.Cache() && !cachesCount:
			return true
		case f.State.Kind == disk.File:
			return f.Log() || f.State.Size == 0 && f.Settled()
		case f.State.Kind == disk.Folder:
			return f.Settled() && !f.HoldsHome() && f.Empty()
		}
		return true
	})
}

// describe says where a loss lies, and how large it is if that is quick to count.
func describe(each change, lost []machine.Found) string {
	amount, path := machine.Measure(lost), each.Path.Text
	if len(lost) == 1 && !strings.HasSuffix(path, "*") || strings.Contains(path, machine.Some) && len(lost) > 0 {
		path = lost[0].Text
		if len(lost) > 1 {
			dir, _ := each.Path.Fixed()
			path = dir.Text
		}
	}
	size := humanize.Bytes(uint64(amount.Bytes))
	switch {
	case each.Perhaps:
		dir, _ := each.Path.Fixed()
		return "some of the files in " + dir.Text
	case amount.Files == 0:
		return path
	case len(lost) == 1 && lost[0].State.Kind == disk.File:
		return "the file (" + size + ") " + lost[0].Text
	case !amount.Complete:
		return fmt.Sprintf("at least %d files (%s) in %s", amount.Files, size, path)
	case amount.Files == 1:
		return fmt.Sprintf("1 file (%s) in %s", size, path)
	}
	return fmt.Sprintf("%d files (%s) in %s", amount.Files, size, path)
}

// byLink explains a path that looks as if it were inside.
func byLink(c *command, each change) string {
	if c.Path(each.Text).Inside() && each.Path.Outside() && each.To == (machine.Path{}) {
		return "; " + each.Text + " leads there by a link"
	}
	return ""
}
