package hook

import (
	"bufio"
	"io"
	"os"
	"sync"
)

// fromTheEnd is the offset of a transcript of which only what comes later is wanted.
const fromTheEnd = -1

// transcript is the file in which an agent writes its session down, one line at a time.
type transcript struct {
	path    string
	reading sync.Mutex // keeps its events in order, and guards offset
	offset  int64
}

// follow starts at the present end of a transcript. It returns nil if there is nothing to learn from one.
func (d dialect) follow(path string) *transcript {
	if d.readTranscript == nil || path == "" {
		return nil
	}
	t := &transcript{path: path}
	if info, err := os.Stat(path); err == nil {
		t.offset = info.Size()
	}
	return t
}

// read returns the events in the whole lines that are new.
func (t *transcript) read(parse func([]byte) Event) (events []Event, grew bool) {
	info, err := os.Stat(t.path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	if t.offset == fromTheEnd || t.offset >= info.Size() {
		t.offset = info.Size()
		return nil, false
	}
	file, err := os.Open(t.path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	lines := bufio.NewReader(io.NewSectionReader(file, t.offset, info.Size()-t.offset))
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return events, grew
		}
		t.offset += int64(len(line))
		grew = true
		if e := parse(line); e.Kind != "" {
			events = append(events, e)
		}
	}
}

// startFolder returns the folder that a transcript's first line names, if any.
func (d dialect) startFolder(path string) string {
	if info, err := os.Stat(path); d.readTranscript == nil || err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, maxPayload)).ReadBytes('\n')
	return d.readTranscript(line).Workspace
}
