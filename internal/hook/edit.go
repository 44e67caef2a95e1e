package hook

import (
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
)

// absolute resolves a path from a payload, by the style of cwd rather than of this system.
func absolute(cwd, path string) string {
	switch {
	case paths.IsWindows(cwd) && !paths.IsWindows(path) && strings.IndexAny(path, `/\`) == 0:
		return paths.Clean(volume(cwd) + path)
	case paths.IsWindows(cwd) && paths.IsWindows(path), strings.HasPrefix(path, "/"), cwd == "":
		return paths.Clean(path)
	}
	return paths.Clean(cwd + "/" + path)
}

// volume returns the drive or the network share of a Windows path.
func volume(path string) string {
	path = paths.Clean(path)
	if share, isShare := strings.CutPrefix(path, `\\`); isShare {
		names := strings.Split(share, `\`)
		return `\\` + strings.Join(names[:min(len(names), 2)], `\`)
	}
	return path[:len("C:")]
}

// editCall puts added in the place of removed, in one file. With nothing removed it writes the whole file.
func editCall(cwd, path, removed, added string) Call {
	if path == "" {
		return Call{Kind: agent.KindFileEdit}
	}
	var diff diffBuilder
	if removed == "" {
		diff.add(agent.Remark, "This would replace all that the file holds.")
	}
	for line := range strings.Lines(removed) {
		diff.add(agent.Removed, line)
	}
	for line := range strings.Lines(added) {
		diff.add(agent.Added, line)
	}
	path = absolute(cwd, path)
	return Call{Kind: agent.KindFileEdit, Text: path, Cwd: cwd, Paths: []string{path}, Diff: diff.finish(), NewText: added}
}

// patchCall reads the patch format of Codex, which opencode has too.
func patchCall(cwd, patch string) Call {
	call := Call{Kind: agent.KindFileEdit, Cwd: cwd, NewText: patch}
	var diff diffBuilder
	for line := range strings.Lines(patch) {
		path, namesFile := fileOfPatchLine(line)
		switch {
		case namesFile:
			call.Paths = append(call.Paths, absolute(cwd, path))
			diff.add(agent.Remark, strings.TrimLeft(line, "* \t"))
		case line[0] == '+':
			diff.add(agent.Added, line[1:])
		case line[0] == '-':
			diff.add(agent.Removed, line[1:])
		case line[0] == ' ':
			diff.add(agent.Unchanged, line[1:])
		}
	}
	slices.Sort(call.Paths)
	call.Paths = slices.Compact(call.Paths)
	call.Text = strings.Join(call.Paths, ", ")
	call.Diff = diff.finish()
	return call
}

func fileOfPatchLine(line string) (string, bool) {
	for _, label := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
		if path, found := strings.CutPrefix(strings.TrimSpace(line), label); found {
			return strings.TrimSpace(path), true
		}
	}
	return "", false
}

// diffBuilder keeps no more lines than are shown, so that a huge edit costs no more than its text.
type diffBuilder struct {
	lines          []agent.DiffLine
	added, removed int // of the lines left out
	isCut          bool
}

func (d *diffBuilder) add(change agent.Change, line string) {
	if len(d.lines) < agent.MaxDiffLines {
		d.lines = append(d.lines, agent.DiffLine{Change: change, Text: cut(strings.TrimRight(line, "\r\n"), maxLine)})
		return
	}
	d.isCut = true
	switch change {
	case agent.Added:
		d.added++
	case agent.Removed:
		d.removed++
	}
}

func (d *diffBuilder) finish() []agent.DiffLine {
	if !d.isCut {
		return d.lines
	}
	return append(d.lines, agent.DiffLine{Change: agent.Remark, Text: "More lines are not shown.", Added: d.added, Removed: d.removed})
}
