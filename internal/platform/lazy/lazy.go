// Package lazy builds tables on first use. A hook is a process for each call, so
// whatever a package builds at the start delays every step of an agent.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a constant expression when it is first needed.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
