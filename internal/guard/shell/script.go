package shell

import "strings"

// Location is a line of a file.
type Location struct {
	File string
	Line int
}

// Script is text for a reader, and where it starts. The File is empty for text that is part of a command.
type Script struct {
	Text string
	Location
}

// Lines finds the lines of offsets in a text. It is quick when they come in order.
type Lines struct {
	Text         string
	offset, line int
}

// At returns the number of line breaks before offset.
func (l *Lines) At(offset int) int {
	offset = min(offset, len(l.Text))
	if offset < l.offset {
		l.line -= strings.Count(l.Text[offset:l.offset], "\n")
	} else {
		l.line += strings.Count(l.Text[l.offset:offset], "\n")
	}
	l.offset = offset
	return l.line
}

// Below returns the location of the line that many lines further down.
func (l Location) Below(lines int) Location { return Location{l.File, l.Line + lines} }
