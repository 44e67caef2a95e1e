package lsclient

import (
	"regexp"
	"sync"
)

// pattern compiles an expression on first use, as most runs of the program need none.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
