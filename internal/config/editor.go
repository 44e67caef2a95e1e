package config

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// Editor returns the command that opens path in the editor that VISUAL or EDITOR
// names, or nil if neither is set.
func Editor(path string) (*exec.Cmd, error) {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if editor == "" {
		return nil, nil
	}
	// A path with spaces is often left unquoted, above all on Windows.
	if _, err := exec.LookPath(editor); err == nil {
		return exec.Command(editor, path), nil
	}
	words, err := shell.Fields(filepath.ToSlash(editor), nil)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("cannot read %q as a program and its arguments; check VISUAL and EDITOR", editor)
	}
	return exec.Command(words[0], append(words[1:], path)...), nil
}
