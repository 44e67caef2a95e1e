// Package autostart makes YesMan start when the user logs in: through a desktop
// entry on Linux, a launch agent on macOS and the Run key on Windows.
package autostart

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// store is where a system keeps YesMan's one login entry.
type store interface {
	// read says whether the entry is there and switched on, and names its
	// program if it can tell.
	read() (on bool, program string, err error)
	write(program string) error
	remove() error
}

// Enabled reports whether YesMan will start at the next login. It will not if
// the entry was switched off in the system's settings, or its program is gone.
func Enabled() (bool, error) { return enabled(systemStore()) }

// Enable makes this program start at login, by the path that the user starts it by.
func Enable() error {
	program, err := thisProgram()
	if err != nil {
		return fmt.Errorf("cannot turn on launch at login: %w", err)
	}
	return EnableProgram(program)
}

// EnableProgram makes the program at path start at login, in place of any earlier entry.
func EnableProgram(path string) error { return enable(systemStore(), path) }

// Disable removes the login entry, if there is one.
func Disable() error {
	if err := systemStore().remove(); err != nil {
		return fmt.Errorf("cannot turn off launch at login: %w", err)
	}
	return nil
}

func enabled(s store) (bool, error) {
	on, program, err := s.read()
	if err != nil {
		return false, fmt.Errorf("cannot read the login entry: %w", err)
	}
	if on && filepath.IsAbs(program) {
		_, err := os.Stat(program)
		on = !errors.Is(err, fs.ErrNotExist)
	}
	return on, nil
}

func enable(s store, path string) error {
	program, err := filepath.Abs(path)
	if err == nil {
		err = checkProgram(program)
	}
	if err == nil {
		err = s.write(program)
	}
	if err != nil {
		return fmt.Errorf("cannot turn on launch at login: %w", err)
	}
	return nil
}

func checkProgram(path string) error {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
		return fmt.Errorf("a login entry cannot hold the path %q; move the program to a folder with a plain name", path)
	}
	_, err := os.Stat(path)
	return err
}
