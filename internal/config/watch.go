package config

import (
	"bytes"
	"context"
	"errors"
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
//
// Once the file has had content, its loss is reported as the defaults with Gone
// set, so that the caller can tell an accident from an edit.
func Watch(ctx context.Context, path string, changed func(Settings, error)) {
	hadContent, isGone := false, false
	report := func(r reading) {
		blank := r.isBlank()
		// Opening the settings makes a file of the defaults, which is no edit yet.
		isStillGone := isGone && bytes.Equal(r.content, defaultFile)
		isGone = isStillGone || blank && hadContent
		if isGone {
			gone := Defaults()
			gone.Gone = true
			changed(gone, nil)
			return
		}
		hadContent = hadContent || !blank && r.err == nil
		changed(r.settings(path))
	}
	reported := takeReading(path)
	report(reported)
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
			report(reported)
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

// isBlank reports whether the file is missing, a broken link, or only white space.
func (r reading) isBlank() bool {
	if r.err != nil {
		return errors.Is(r.err, errBrokenLink)
	}
	text, err := decode(r.content)
	return err == nil && len(bytes.TrimSpace(text)) == 0
}

func (r reading) equal(other reading) bool {
	return bytes.Equal(r.content, other.content) && fmt.Sprint(r.err) == fmt.Sprint(other.err)
}

func (r reading) settings(path string) (Settings, error) {
	doc, err := r.document(path)
	return doc.settings, err
}

func (r reading) document(path string) (document, error) {
	if r.err != nil {
		return document{}, r.err
	}
	return parseFile(path, r.content)
}
