//go:build !windows

package inuse

import (
	"strconv"
	"strings"
)

// readLsof adds the writers in the output of "lsof -F pcfan0", where each field starts with its letter.
func readLsof(output string, writers map[string]string) {
	var pid int
	var name, access string
	for field := range strings.SplitSeq(output, "\x00") {
		field = strings.TrimPrefix(field, "\n")
		if field == "" {
			continue
		}
		switch value := field[1:]; field[0] {
		case 'p':
			pid, _ = strconv.Atoi(value)
		case 'c':
			name = value
		case 'f':
			access = ""
		case 'a':
			access = value
		case 'n':
			if access == "w" || access == "u" {
				writers[value] = program(name, pid)
			}
		}
	}
}
