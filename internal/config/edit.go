package config

import (
	"bytes"
	"slices"
	"strings"

	"yesman/internal/platform/lazy"
	"yesman/internal/platform/paths"
)

// The methods of this file return a document's text with one change, and with
// its comments, order and line ends as they were.

// withValue sets a key of b to a value that is written in TOML.
func (d document) withValue(b block, name, written string) []byte {
	if e, found := b.find(name); found {
		return d.replace(e.span, written)
	}
	section, short := splitKey(name)
	last, hasSibling := b.lastIn(section)
	t, hasTable := b.tables[section]
	isGeneral := b.start == 0
	shownAt, isShown := d.shownDefault(name)
	switch {
	case isGeneral && isShown:
		return d.withLine(shownAt, short+" = "+written)
	case t.inline && hasSibling:
		return d.replace(span{last.end, last.end}, ", "+short+" = "+written)
	case t.inline:
		return d.replace(span{t.end, t.end}, short+" = "+written)
	case hasTable:
		return d.withLine(max(t.end, last.end), short+" = "+written)
	case isGeneral && section == "":
		return d.replace(span{}, name+" = "+written+"\n")
	case isGeneral && !hasSibling:
		return d.withSection("[" + section + "]\n" + short + " = " + written + "\n")
	}
	return d.withLine(b.end, name+" = "+written)
}

// shownDefault finds the comment that shows a general key's default, where a line below it would set that key.
func (d document) shownDefault(name string) (offset int, found bool) {
	section, short := splitKey(name)
	t, hasTable := d.outline.top.tables[section]
	if section != "" && (!hasTable || t.inline) {
		return 0, false
	}
	offset = t.end
	for line := range bytes.Lines(d.text[offset:]) {
		isInValue := slices.ContainsFunc(d.outline.top.entries, func(e entry) bool { return e.start < offset && offset < e.end })
		switch {
		case isInValue:
		case bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")):
			return 0, false
		case bytes.HasPrefix(line, []byte("# "+short+" = ")):
			return offset, true
		}
		offset += len(line)
	}
	return 0, false
}

// lastIn returns the last entry of a section.
func (b block) lastIn(section string) (entry, bool) {
	for _, e := range slices.Backward(b.entries) {
		if strings.HasPrefix(e.name, section+".") {
			return e, true
		}
	}
	return entry{}, false
}

var (
	comment         = lazy.Regexp(`#.*`)
	leadingComments = lazy.Regexp(`^([ \t]*#.*\n)*`)
	restOfLine      = lazy.Regexp(`^[ \t]*(#.*|\r)?(\n|$)`)
	throughComma    = lazy.Regexp(`^(\s|#.*\n)*,[ \t]*`)
)

// withSection adds a general section after the general keys, and so above the blocks.
func (d document) withSection(text string) []byte {
	entries := d.outline.top.entries
	switch {
	case len(entries) > 0:
		at := d.lineEnd(entries[len(entries)-1].end)
		at += len(leadingComments().Find(d.text[at:]))
		return d.insertLines(at, "\n"+text)
	case len(d.outline.blocks) > 0:
		return d.insertLines(0, text+"\n")
	}
	return d.insertLines(len(d.text), text)
}

// withBlock adds a block for the one folder workspace.
func (d document) withBlock(workspace, name, written string) []byte {
	header := blockHeader(escapeWildcards.Replace(paths.Clean(workspace)))
	return d.insertLines(len(d.text), "\n"+header+name+" = "+written+"\n")
}

// withLine adds a line below the one that holds offset.
func (d document) withLine(offset int, line string) []byte {
	return d.insertLines(d.lineEnd(offset), line+"\n")
}

func (d document) insertLines(at int, lines string) []byte {
	if at > 0 && d.text[at-1] != '\n' {
		lines = "\n" + lines
	}
	return d.replace(span{at, at}, lines)
}

// without deletes an entry of a [[workspace]] block, and the block if only its
// path and no comment is left. It reports false for an entry that shares its line.
func (d document) without(b block, e entry) ([]byte, bool) {
	lines, alone := d.linesOf(e.pair)
	whole := span{d.lineStart(b.start), d.lineEnd(b.end)}
	if len(b.entries) == 2 && len(b.tables) == 0 && !comment().Match(d.text[whole.start:whole.end]) {
		lines = whole
		if above := d.lineStart(max(lines.start-1, 0)); len(bytes.TrimSpace(d.text[above:lines.start])) == 0 {
			lines.start = above
		}
	}
	return d.replace(lines, ""), alone
}

// withItem adds a line to the end of list, so that comments stay with their items.
func (d document) withItem(list value, item string) []byte {
	bracket := list.end - 1
	tail := span{bracket, bracket}
	comma := ""
	if len(list.items) > 0 {
		tail.start = list.items[len(list.items)-1].end
		if !bytes.Contains(comment().ReplaceAll(d.text[tail.start:bracket], nil), []byte(",")) {
			comma = ","
		}
	}
	kept := strings.TrimRight(strings.ReplaceAll(string(d.text[tail.start:bracket]), "\r\n", "\n"), " \t\n")
	return d.replace(tail, comma+kept+"\n  "+item+",\n")
}

// withoutItem deletes an item of a list with its comma, and its line if it has that to itself.
func (d document) withoutItem(item value) []byte {
	at := span{item.start, item.end + len(throughComma().Find(d.text[item.end:]))}
	if lines, alone := d.linesOf(at); alone {
		at = lines
	}
	return d.replace(at, "")
}

// linesOf returns the whole lines of a span, and whether they hold nothing else but a comment.
func (d document) linesOf(at span) (lines span, alone bool) {
	lines = span{d.lineStart(at.start), d.lineEnd(at.end)}
	return lines, len(bytes.TrimSpace(d.text[lines.start:at.start])) == 0 && restOfLine().Match(d.text[at.end:lines.end])
}

func (d document) lineStart(offset int) int { return bytes.LastIndexByte(d.text[:offset], '\n') + 1 }

func (d document) lineEnd(offset int) int {
	if i := bytes.IndexByte(d.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d.text)
}

// replace puts text, with the file's own line ends, in place of a span.
func (d document) replace(at span, text string) []byte {
	if bytes.Contains(d.text, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return slices.Concat(d.text[:at.start], []byte(text), d.text[at.end:])
}

// ownBlock returns the block of the one folder workspace in which a key decides
// for it: the last one that no later block overrides.
func (d document) ownBlock(workspace, name string) (own block, found bool) {
	folderKey := paths.Key(workspace)
	for i, candidate := range slices.Backward(d.settings.overrides) {
		if !candidate.path.matches(folderKey) {
			continue
		}
		b := d.outline.blocks[i]
		_, setsKey := b.find(name)
		if candidate.path.wildcard == nil && (setsKey || !found) {
			own, found = b, true
		}
		if setsKey {
			break
		}
	}
	return own, found
}

// withValueFor sets a key for the one folder workspace.
func (d document) withValueFor(workspace, name, written string) []byte {
	if b, found := d.ownBlock(workspace, name); found {
		return d.withValue(b, name, written)
	}
	return d.withBlock(workspace, name, written)
}
