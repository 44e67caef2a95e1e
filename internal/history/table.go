package history

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

// The most characters of a table's cells. WriteJSON gives the whole text.
const (
	nameWidth = 30
	textWidth = 200
)

// Table prints records as they come, a line each, in local time. A later batch
// can widen a column or lengthen a workspace's name, since nothing is held back.
type Table struct {
	out     *bufio.Writer
	names   map[string]string // by workspace
	widths  [5]int
	outcome func(*Record) string
}

// NewTable returns a table that prints its heading with the first record. outcome words that column.
func NewTable(w io.Writer, outcome func(*Record) string) *Table {
	return &Table{
		out: bufio.NewWriterSize(w, blockSize), names: map[string]string{}, outcome: outcome,
		widths: [...]int{len(time.DateTime), len("WORKSPACE"), len("AGENT"), len("OUTCOME"), len(ByYesMan)},
	}
}

// Write prints a batch of records.
func (t *Table) Write(records []Record) error {
	isFirst := len(t.names) == 0 && len(records) > 0
	t.measure(records)
	if isFirst {
		t.row([...]string{"TIME", "WORKSPACE", "AGENT", "OUTCOME", "BY"}, "WHAT")
	}
	for i := range records {
		r := &records[i]
		t.row([...]string{
			r.Time.Local().Format(time.DateTime), t.names[r.Workspace],
			text.Line(agentOf(r), nameWidth), text.Line(t.outcome(r), nameWidth), text.Line(r.By, nameWidth),
		}, describe(r))
	}
	return t.out.Flush()
}

func (t *Table) measure(records []Record) {
	known := len(t.names)
	for i := range records {
		r := &records[i]
		if _, met := t.names[r.Workspace]; !met {
			t.names[r.Workspace] = GlobalName
		}
		t.widths[2] = max(t.widths[2], min(len(agentOf(r)), nameWidth))
		t.widths[3] = max(t.widths[3], min(len(t.outcome(r)), nameWidth))
		t.widths[4] = max(t.widths[4], min(len(r.By), nameWidth))
	}
	if len(t.names) == known {
		return
	}
	list := slices.DeleteFunc(slices.Sorted(maps.Keys(t.names)), func(path string) bool { return path == "" })
	for i, name := range paths.Names(list, GlobalName) {
		t.names[list[i]] = text.Line(name, nameWidth)
		t.widths[1] = max(t.widths[1], utf8.RuneCountInString(t.names[list[i]]))
	}
}

// agentOf names a record's agent. A conversation that has none was recorded by a release that knew only Antigravity.
func agentOf(r *Record) string {
	if r.Agent == "" && r.Conversation == "" {
		return "-"
	}
	return cmp.Or(r.Agent, agent.Antigravity).Title()
}

// row does not use a tabwriter, which would hold the whole table in memory.
func (t *Table) row(cells [5]string, last string) {
	line := t.out.AvailableBuffer()
	for i, cell := range cells {
		line = append(line, cell...)
		for range max(t.widths[i]-utf8.RuneCountInString(cell), 0) + 2 {
			line = append(line, ' ')
		}
	}
	_, _ = t.out.Write(append(append(line, last...), '\n')) // Flush reports the error.
}

// describe words the last column: the subject, and then notes in brackets.
func describe(r *Record) string {
	what, reason := text.Line(cmp.Or(r.Text, r.Title), textWidth), r.Reason
	if r.Run != nil {
		what = strings.TrimPrefix(text.Line(cmp.Or(r.Title, r.Text), textWidth)+": "+r.Run.String(), ": ")
		if r.Outcome == Finished || reason == r.Error {
			reason = "" // It repeats the summary or the error.
		}
	} else if r.Kind != "" && r.Kind != KindCommand {
		what = text.Line(r.Kind, nameWidth) + ": " + what
	}
	note := func(label, words string) {
		if words != "" {
			what += "  [" + label + text.Line(words, textWidth) + "]"
		}
	}
	if r.Rule != "" || reason != "" {
		note("", strings.Trim(r.Rule+": "+reason, ": "))
	}
	if r.Allowed {
		note("", "always allowed")
	}
	if r.ExitCode != nil {
		note("exit ", strconv.Itoa(*r.ExitCode))
	}
	note("checkpoint ", r.Checkpoint)
	note("not saved: ", r.Uncovered)
	note("error: ", r.Error)
	return what
}

// String words the run: "12 accepted, 1 held, 3 files changed in 25 min (2 min waiting)".
func (r Run) String() string {
	words := fmt.Sprintf("%d accepted, %d held, ", r.Accepted, r.Held)
	if r.Failed > 0 {
		words += fmt.Sprintf("%d failed, ", r.Failed)
	}
	if r.Lost > 0 {
		words += text.Count(r.Lost, "file") + " lost, "
	}
	words += r.Files() + " in " + text.Duration(time.Duration(r.Seconds)*time.Second)
	if r.WaitedSeconds > 0 {
		words += " (" + text.Duration(time.Duration(r.WaitedSeconds)*time.Second) + " waiting)"
	}
	if r.WaitsFor != "" {
		words += "; still waits for " + text.MaskedLine(r.WaitsFor, textWidth)
	}
	return words
}

// Files words how many files the run changed, and never gives a count for what was not looked at.
func (r Run) Files() string {
	switch {
	case r.Unseen == "":
		return text.Count(r.FilesChanged, "file") + " changed"
	case r.FilesChanged == 0:
		return "changes not counted"
	}
	return "at least " + text.Count(r.FilesChanged, "file") + " changed"
}
