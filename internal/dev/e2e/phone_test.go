package e2e

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// phoneArgument has the test program play an on_attention program, on every system.
const phoneArgument = "play-phone"

// playPhone adds its input to a file, and returns an exit status.
func playPhone(path string) int {
	input, readErr := io.ReadAll(os.Stdin)
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = file.Write(input)
		err = errors.Join(readErr, err, file.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// phone gets the alerts of an app that has its setting.
type phone struct {
	w             *world
	file, setting string
}

// alert is the input of on_attention.
type alert struct {
	record
	Event   string `json:"event"`
	Message string `json:"message"`
}

func (w *world) newPhone() phone {
	self, err := os.Executable()
	w.must(err)
	file := filepath.Join(w.root, "phone")
	w.env = append(w.env, "GORACE=atexit_sleep_ms=0")
	w.Cleanup(func() { w.note("the phone", w.read(file)) })
	return phone{w, file, fmt.Sprintf("on_attention = [%q, %q, %q]", self, phoneArgument, file)}
}

// await waits until the alerts so far are exactly of these events, and returns the last.
func (p phone) await(want ...string) (last alert) {
	p.w.Helper()
	p.w.eventually(fmt.Sprintf("the alerts are %q", want), func() bool {
		var events []string
		for line := range strings.Lines(p.w.read(p.file)) {
			last = decode[alert](p.w, line)
			events = append(events, last.Event)
		}
		return slices.Equal(events, want)
	})
	return last
}
