package shell

import "errors"

// The limits on reading one request. Loops, variables and nested shells can
// multiply text, so work is counted, in bytes handled, and not only input.
const (
	MaxLength = 1 << 20
	MaxDir    = 1024 // the length of a folder's path
	MaxDepth  = 100
	maxWork   = 16 << 20
	stepWork  = 100 // what a word or a statement costs beyond its text
	argWork   = 300 // what the rules spend on a program or an argument
	maxArgs   = 2000
)

// The ways in which a command can be beyond the limits.
var (
	ErrTooLong = errors.New("it is too long")
	ErrTooDeep = errors.New("it is nested too deeply")
)

// Reading is what all the scopes of one request share.
type Reading struct {
	// Start is called with each command that would run, and returns its output.
	Start func(*Command, *Scope) []Word
	Err   error // the first reason why some of the text was not read
	// Literal is set when the shell is a guess. Text that was meant for another shell then runs nothing.
	Literal bool
	// Involved is set by any construct beyond plain commands in lists and pipelines, such as a redirection to a file.
	Involved bool
	Status   Truth // whether the last command succeeded
	Forks    int   // how often a jump was made in only one of two branches
	// Load returns a list with the content of files in place of the words that stand for it.
	Load func([]Word) []Word

	work, depth int
}

// Fail notes that some of the text could not be read.
func (r *Reading) Fail(err error) {
	if r.Err == nil {
		r.Err = err
	}
}

// Spend counts one step that handles size bytes, and reports whether reading may go on.
func (r *Reading) Spend(size int) bool {
	if r.work <= maxWork {
		r.work += stepWork + size
	}
	if r.work > maxWork {
		r.Fail(ErrTooLong)
		return false
	}
	return true
}

// Afford counts the handling of list. It returns list, or nothing once the work is spent.
func (r *Reading) Afford(list []Word) []Word {
	for _, w := range list {
		if !r.Spend(len(w.Text)) {
			return nil
		}
	}
	return list
}

// Enter goes one level deeper if the limits allow. The caller then calls Leave.
func (r *Reading) Enter() bool {
	if r.depth >= MaxDepth {
		r.Fail(ErrTooDeep)
		return false
	}
	if !r.Spend(0) {
		return false
	}
	r.depth++
	return true
}

// Leave undoes Enter.
func (r *Reading) Leave() { r.depth-- }
