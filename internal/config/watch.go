package config

import (
	"bytes"
	"context"
	"fmt"
	"time"
)

// Together these stay under the two seconds within which an edit must take effect.
const (
	idleInterval   = time.Second
	settleInterval = 500 * time.Millisecond
)

// Watch calls changed with the present settings, or with what is wrong with the
// file, and again after each change, until ctx ends.
//
// A change counts once two reads agree, because a file that an editor has half
// written is often valid TOML. Watch compares content: change events and times
// miss edits on network drives, behind links and on coarse file systems.
func Watch(ctx context.Context, path string, changed func(Settings, error)) {
	reported := takeReading(path)
	changed(reported.settings(path))
	previous := reported
	timer := time.NewTimer(idleInterval)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		current, wait := takeReading(path), idleInterval
		switch {
		case current.equal(reported):
		case current.equal(previous):
			reported = current
			changed(reported.settings(path))
		default:
			wait = settleInterval
		}
		previous = current
		timer.Reset(wait)
	}
}

type reading struct {
	content []byte
	err     error
}

func takeReading(path string) reading {
	fileAccess.Lock()
	defer fileAccess.Unlock()
	content, err := readFile(path)
	return reading{content, err}
}

func (r reading) equal(other reading) bool {
	return bytes.Equal(r.content, other.content) && fmt.Sprint(r.err) == fmt.Sprint(other.err)
}

func (r reading) settings(path string) (Settings, error) {
	if r.err != nil {
		return Settings{}, r.err
	}
	doc, err := parseFile(path, r.content)
	return doc.settings, err
}
