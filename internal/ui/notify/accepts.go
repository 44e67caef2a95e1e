package notify

import (
	"fmt"
	"slices"
	"strings"

	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// acceptsTag lets accepts replace one another, so that they push no other notification out.
const acceptsTag = "accepts"

// accept is a command as it came, not yet masked.
type accept struct{ workspace, command, note string }

func (a accept) message() Message {
	m := Message{Title: wording.Accepted.Name + " in " + safeLine(a.workspace), Body: safeLine(a.command), Tag: acceptsTag}
	if a.note != "" {
		m.Body += "\n" + safeLine(a.note)
	}
	return m
}

func safeLine(words string) string { return text.MaskedLine(words, maxLine) }

// burst sums up any number of accepts in bounded memory.
type burst struct {
	count             int
	last              accept
	workspaces, notes tally
}

func (b *burst) add(a accept) {
	b.count++
	b.last = a
	b.workspaces.add(a.workspace)
	if a.note != "" {
		b.notes.add(a.note)
	}
}

func (b *burst) message() Message {
	body := "In " + b.workspaces.String() + "\nLast: " + safeLine(b.last.command)
	if notes := b.notes.String(); notes != "" {
		body += "\n" + notes
	}
	return Message{Title: wording.Accepted.Name + " " + text.Count(b.count, "more command"), Body: body, Tag: acceptsTag}
}

// tally counts the first few texts by name, and the rest together.
type tally struct {
	texts  []string
	counts [3]int
	others int
}

func (t *tally) add(text string) {
	if i := slices.Index(t.texts, text); i >= 0 {
		t.counts[i]++
	} else if len(t.texts) < len(t.counts) {
		t.counts[len(t.texts)] = 1
		t.texts = append(t.texts, text)
	} else {
		t.others++
	}
}

func (t *tally) String() string {
	var parts []string
	for i, text := range t.texts {
		parts = append(parts, fmt.Sprintf("%s (%d)", safeLine(text), t.counts[i]))
	}
	if t.others > 0 {
		parts = append(parts, fmt.Sprintf("others (%d)", t.others))
	}
	return strings.Join(parts, ", ")
}
