package autostart

import "strings"

// formatRunValue is the command line under Windows' Run key. A path there cannot
// hold a quote, and its backslashes need no escape.
func formatRunValue(program string) string { return `"` + program + `"` }

// parseRunValue also takes Task Manager's switch, whose first byte is odd for off.
func parseRunValue(command string, approval []byte) (on bool, program string) {
	if quoted, isQuoted := strings.CutPrefix(command, `"`); isQuoted {
		program, _, _ = strings.Cut(quoted, `"`)
	}
	return command != "" && (len(approval) == 0 || approval[0]%2 == 0), program
}
