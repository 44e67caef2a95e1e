package lsclient

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yesman/lsclient/lspb"
)

const maxDiffLines = 2000

// Change is what a line of a diff stands for.
type Change string

// The kinds of line in a diff.
const (
	Unchanged Change = "same"
	Added     Change = "added"
	Removed   Change = "removed"
	Remark    Change = "remark" // not the file's text: a gap, or a word about the edit
)

// DiffLine is one line of a proposed edit.
type DiffLine struct {
	Change Change `json:"change"`
	Text   string `json:"text"`
}

var changes = map[lspb.UnifiedDiffLineType]Change{
	lspb.UnifiedDiffLineType_UNIFIED_DIFF_LINE_TYPE_INSERT: Added,
	lspb.UnifiedDiffLineType_UNIFIED_DIFF_LINE_TYPE_DELETE: Removed,
}

func editedPaths(step *lspb.Step) []string {
	spec := step.GetCodeAction().GetActionSpec()
	var paths []string
	for _, uri := range []string{
		spec.GetCommand().GetFile().GetAbsoluteUri(),
		spec.GetCreateFile().GetPath().GetAbsoluteUri(),
		spec.GetDeleteFile().GetPath().GetAbsoluteUri(),
		step.GetCodeAction().GetActionResult().GetEdit().GetAbsoluteUri(),
		step.GetFileChange().GetAbsolutePathUri(),
	} {
		paths = appendFolder(paths, uri)
	}
	return paths
}

// diffOf returns whatever the step shows of its edit, which may be nothing.
func diffOf(step *lspb.Step) []DiffLine {
	diff := proposedDiff(step.GetCodeAction().GetActionSpec())
	if len(diff) == 0 {
		block := cmp.Or(step.GetCodeAction().GetActionResult().GetEdit().GetDiff(), step.GetFileChange().GetDiff())
		for _, line := range block.GetUnifiedDiff().GetLines() {
			diff = append(diff, DiffLine{cmp.Or(changes[line.GetType()], Unchanged), line.GetText()})
		}
	}
	if extra := len(diff) - maxDiffLines; extra > 0 {
		return append(slices.Clone(diff[:maxDiffLines]), DiffLine{Remark, fmt.Sprintf("%d more lines; see them in Antigravity", extra)})
	}
	return diff
}

func proposedDiff(spec *lspb.ActionSpec) []DiffLine {
	if spec.GetDeleteFile() != nil {
		return []DiffLine{{Remark, "The file would be deleted."}}
	}
	diff := appendLines(nil, Added, splitLines(spec.GetCreateFile().GetInstruction()))
	for i, chunk := range spec.GetCommand().GetReplacementChunks() {
		if i > 0 {
			diff = append(diff, DiffLine{Remark, "…"})
		}
		diff = appendReplacement(diff, splitLines(chunk.GetTargetContent()), splitLines(chunk.GetReplacementContent()))
	}
	return diff
}

// appendReplacement shows the lines that both sides start and end with as context.
func appendReplacement(diff []DiffLine, before, after []string) []DiffLine {
	head, tail, shorter := 0, 0, min(len(before), len(after))
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	diff = appendLines(diff, Unchanged, before[:head])
	diff = appendLines(diff, Removed, before[head:len(before)-tail])
	diff = appendLines(diff, Added, after[head:len(after)-tail])
	return appendLines(diff, Unchanged, before[len(before)-tail:])
}

func appendLines(diff []DiffLine, change Change, lines []string) []DiffLine {
	for _, line := range lines {
		diff = append(diff, DiffLine{change, line})
	}
	return diff
}

func splitLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}
