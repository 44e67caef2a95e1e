package lsclient

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
)

func changeOf(line lspb.UnifiedDiffLineType) agent.Change {
	switch line {
	case lspb.UnifiedDiffLineType_UNIFIED_DIFF_LINE_TYPE_INSERT:
		return agent.Added
	case lspb.UnifiedDiffLineType_UNIFIED_DIFF_LINE_TYPE_DELETE:
		return agent.Removed
	}
	return agent.Unchanged
}

var editTools = []string{"edit_file", "write_file", "write_to_file", "replace_file_content", "multi_replace_file_content"}

// editedURIs returns the files that an edit names, as URIs or as paths.
func editedURIs(call toolCall) []string {
	action := call.raw.GetCodeAction()
	spec := action.GetActionSpec()
	uris := appendText(nil, spec.GetCommand().GetFile().GetAbsoluteUri(), spec.GetCreateFile().GetPath().GetAbsoluteUri(),
		spec.GetDeleteFile().GetPath().GetAbsoluteUri(), action.GetActionResult().GetEdit().GetAbsoluteUri(),
		call.raw.GetFileChange().GetAbsolutePathUri())
	if len(uris) == 0 && slices.Contains(editTools, call.name) {
		return appendText(nil, call.arguments["Path"], call.arguments["TargetFile"])
	}
	return uris
}

func editedPaths(call toolCall) (paths []string) {
	for _, uri := range editedURIs(call) {
		paths = appendFolder(paths, uri)
	}
	return paths
}

// diffOf returns whatever the step shows of its edit, which may be nothing.
func diffOf(call toolCall) []agent.DiffLine {
	action := call.raw.GetCodeAction()
	diff := proposedDiff(action.GetActionSpec())
	if len(diff) == 0 {
		for _, line := range cmp.Or(action.GetActionResult().GetEdit().GetDiff(), call.raw.GetFileChange().GetDiff()).GetUnifiedDiff().GetLines() {
			diff = append(diff, agent.DiffLine{Change: changeOf(line.GetType()), Text: line.GetText()})
		}
	}
	if len(diff) == 0 {
		diff = diffInArguments(call)
	}
	return agent.CutDiff(diff)
}

func remark(text string) agent.DiffLine { return agent.DiffLine{Change: agent.Remark, Text: text} }

// diffInArguments serves a waiting edit on recent builds, which is a generic step.
func diffInArguments(call toolCall) (diff []agent.DiffLine) {
	switch {
	case call.isTrue("Append"):
		diff = append(diff, remark("This would be added at the end of the file."))
	case call.isTrue("Overwrite"):
		diff = append(diff, remark("This would replace all that the file holds."))
	}
	arguments := call.arguments
	return appendReplacement(diff, splitLines(cmp.Or(arguments["Target"], arguments["TargetContent"])),
		splitLines(cmp.Or(arguments["Replacement"], arguments["ReplacementContent"], arguments["Content"], arguments["CodeContent"])))
}

func proposedDiff(spec *lspb.ActionSpec) []agent.DiffLine {
	if spec.GetDeleteFile() != nil {
		return []agent.DiffLine{remark("The file would be deleted.")}
	}
	diff := appendLines(nil, agent.Added, splitLines(spec.GetCreateFile().GetInstruction()))
	for i, chunk := range spec.GetCommand().GetReplacementChunks() {
		if i > 0 {
			diff = append(diff, remark("…"))
		}
		diff = appendReplacement(diff, splitLines(chunk.GetTargetContent()), splitLines(chunk.GetReplacementContent()))
	}
	return diff
}

// appendReplacement shows the lines that both sides start and end with as context.
func appendReplacement(diff []agent.DiffLine, before, after []string) []agent.DiffLine {
	head, tail, shorter := 0, 0, min(len(before), len(after))
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	diff = appendLines(diff, agent.Unchanged, before[:head])
	diff = appendLines(diff, agent.Removed, before[head:len(before)-tail])
	diff = appendLines(diff, agent.Added, after[head:len(after)-tail])
	return appendLines(diff, agent.Unchanged, before[len(before)-tail:])
}

func appendLines(diff []agent.DiffLine, change agent.Change, lines []string) []agent.DiffLine {
	for _, line := range lines {
		diff = append(diff, agent.DiffLine{Change: change, Text: line})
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
