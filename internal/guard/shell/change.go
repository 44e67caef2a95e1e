package shell

import (
	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
)

// Action is what a command does to a path.
type Action int

// The actions. Those from RemovesFile on take things away.
const (
	Edits    Action = iota // the old content stays, or stays recoverable
	Discards               // git or a scaffolder drops work that lies there
	Moves
	Overwrites
	RemovesFile
	RemovesTree
	Mirrors // the folder loses whatever the source lacks
)

// Change is one action on the paths that one word stands for.
type Change struct {
	Action Action
	Text   string       // the path as written
	Path   machine.Path // with links followed as the command follows them; it may hold wildcards
	To     machine.Path // where it is moved

	// Found is what the disk shows that the action would hit.
	Found []machine.Found
	// Sure is set when it hits nothing else, and the path is the one that was meant.
	Sure bool
	// Perhaps is set when it hits only some of Found.
	Perhaps bool
}

// GitEffect is what a git command does in its repository.
type GitEffect struct {
	Dir machine.Path
	// Branch is the branch that is checked out, and PushesTo the one that a push
	// without a refspec updates. They are empty if that is not known.
	Branch, PushesTo string
	// Discards says what it throws away wholesale, unless there is surely nothing to lose.
	Discards Discard
	Lost     []machine.Found // the files with that work, where the disk shows them
	Sure     bool            // Lost has them all
}

// Discard is a kind of work that git throws away.
type Discard int

// The kinds of work.
const (
	Nothing Discard = iota
	Uncommitted
	Stashes
	Worktree
	History
)

// Search is a listing of a folder that is carried out only if something is done to its entries.
type Search struct {
	Text   string // the word that stands for the entries
	Dir    machine.Path
	Follow bool // it enters links
	// Picks says whether the entry at a relative path is listed, and whether the search goes on below it.
	Picks func(relative string, entry disk.Entry) (listed Truth, enter bool)
}
