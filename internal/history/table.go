package history

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"yesman/internal/display"
	"yesman/internal/folder"
)

// The most characters of a table's cells. WriteJSON gives the whole text.
const (
	nameWidth = 30
	textWidth = 200
)

// WriteTable prints a heading and a line a record, in local time. For no records it prints nothing.
func WriteTable(w io.Writer, records []Record) error {
	if len(records) == 0 {
		return nil
	}
	names := workspaceNames(records)
	widths := [...]int{len(time.DateTime), len("WORKSPACE"), len("OUTCOME"), len("yesman")}
	for _, name := range names {
		widths[1] = max(widths[1], utf8.RuneCountInString(name))
	}
	for i := range records {
		widths[2] = max(widths[2], min(len(records[i].Outcome), nameWidth))
	}
	// A tabwriter would hold the whole table in memory, and take longer than all else together.
	out := bufio.NewWriterSize(w, blockSize)
	row := func(cells [len(widths)]string, last string) {
		line := out.AvailableBuffer()
		for i, cell := range cells {
			line = append(line, cell...)
			for range max(widths[i]-utf8.RuneCountInString(cell), 0) + 2 {
				line = append(line, ' ')
			}
		}
		_, _ = out.Write(append(append(line, last...), '\n')) // Flush reports the error
	}
	row([...]string{"TIME", "WORKSPACE", "OUTCOME", "BY"}, "WHAT")
	for i := range records {
		r := &records[i]
		row([...]string{
			r.Time.Local().Format(time.DateTime), names[r.Workspace],
			display.Line(string(r.Outcome), nameWidth), display.Line(r.By, nameWidth),
		}, describe(r))
	}
	return out.Flush()
}

func workspaceNames(records []Record) map[string]string {
	names := map[string]string{}
	for i := range records {
		names[records[i].Workspace] = GlobalName
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(path string) bool { return path == "" })
	for i, name := range folder.Names(paths, GlobalName) {
		names[paths[i]] = display.Line(name, nameWidth)
	}
	return names
}

func describe(r *Record) string {
	what := display.Line(cmp.Or(r.Text, r.Title), textWidth)
	if r.Run != nil {
		what = strings.TrimPrefix(display.Line(r.Title, textWidth)+": "+r.Run.String(), ": ")
	} else if r.Kind != "" && r.Kind != "command" {
		what = display.Line(r.Kind, nameWidth) + ": " + what
	}
	if r.Rule != "" || r.Reason != "" {
		what += "  [" + display.Line(strings.Trim(r.Rule+": "+r.Reason, ": "), textWidth) + "]"
	}
	if r.Error != "" {
		what += "  [error: " + display.Line(r.Error, textWidth) + "]"
	}
	return what
}

// String words the run: "12 accepted, 1 held, 3 files changed in 25 min (2 min waiting)".
func (r Run) String() string {
	text := fmt.Sprintf("%d accepted, %d held, %s changed in %s", r.Accepted, r.Held,
		display.Count(r.FilesChanged, "file"), display.Duration(time.Duration(r.Seconds)*time.Second))
	if r.WaitedSeconds > 0 {
		text += " (" + display.Duration(time.Duration(r.WaitedSeconds)*time.Second) + " waiting)"
	}
	return text
}
