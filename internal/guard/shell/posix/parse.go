// Package posix reads the scripts of sh, bash and zsh into simple commands.
package posix

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/shell"
)

// Read runs script in scope, in thought only, and returns its output.
func Read(script shell.Script, scope *shell.Scope) []shell.Word {
	script.Text = strings.ReplaceAll(strings.ToValidUTF8(script.Text, "\uFFFD"), "\x00", "")
	statements, err := parse(script.Text, syntax.LangBash)
	if err != nil && !errors.Is(err, shell.ErrTooDeep) && !errors.Is(err, shell.ErrTooLong) {
		if scope.Literal { // It is meant for another shell.
			scope.Fail(err)
			return nil
		}
		if asZsh, zshErr := parse(script.Text, syntax.LangZsh); zshErr == nil {
			statements = asZsh
			err = nil
		}
	}
	if err != nil {
		scope.Fail(err)
	}
	sh := session{Scope: scope, script: &script}
	return sh.statements(statements, scope.Stdin)
}

// parse returns the statements before the first error too, as a shell runs those.
func parse(script string, language syntax.LangVariant) (statements []*syntax.Stmt, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			statements, err = nil, fmt.Errorf("the parser failed: %v", cause)
		}
	}()
	file, err := syntax.NewParser(syntax.Variant(language)).Parse(&shallowReader{rest: script}, "")
	if file != nil {
		statements = file.Stmts
	}
	if err != nil && len(statements) > 0 {
		statements = statements[:len(statements)-1] // it may be half built
	}
	return statements, err
}

const (
	chunkSize = 1024
	maxFrames = 2000
	// maxSeparators bounds the statements in the tree, and so its memory.
	maxSeparators = 150_000
)

// shallowReader bounds the parser's recursion, which has no limit of its own and
// whose overflow could not be recovered. It hands out the script in chunks and
// fails once it is called from too deep a stack. Counting brackets beforehand
// would instead mistake the text of a heredoc for nesting.
type shallowReader struct {
	rest       string
	begun      bool
	separators int
}

func (r *shallowReader) Read(buffer []byte) (int, error) {
	var frame [1]uintptr
	if r.begun && r.rest != "" && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, shell.ErrTooDeep
	}
	r.begun = true
	n, err := strings.NewReader(r.rest).Read(buffer[:min(len(buffer), chunkSize)])
	for _, separator := range []string{"|", "&", ";", "\n"} {
		r.separators += strings.Count(r.rest[:n], separator)
	}
	r.rest = r.rest[n:]
	if r.separators > maxSeparators {
		return 0, shell.ErrTooLong
	}
	return n, err
}
