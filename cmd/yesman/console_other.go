//go:build !windows

package main

import (
	"io"
	"os"
)

// leaveConsole does nothing: only Windows opens a console for a double-click.
func leaveConsole() bool { return false }

// orDialog returns stream: only Windows has programs that cannot print.
func orDialog(stream io.Writer) io.Writer { return stream }

func endProcess(status int) { os.Exit(status) }
