// Package checkpoint keeps one line of saved states for each workspace, in which every
// change has an author, and takes changes back on request. docs/dev/store.md describes the format.
//
// The app reports that runs and steps begin and end (steps.go). For that time a session owns
// the workspace's last state in memory, and its one worker makes every save: it looks at the
// disk, shares the differences out among their authors, and appends a record for each share.
// No report touches a disk, so a hung one delays only its own workspace's saves.
// The other methods work from the store's files alone, in any process.
package checkpoint

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/checkpoint/disk"
	"yesman/internal/checkpoint/inuse"
	"yesman/internal/platform/paths"
)

// Store is the checkpoints of all workspaces. It is safe for concurrent use, also beside other processes.
type Store struct {
	stateDir, dir string
	gate          disk.Gate
	freeSpace     func(path string) (int64, error)
	writers       func(ctx context.Context, paths []string) map[string]string
	usage         usage
	working       jobs
	keeper        keeper
	log           *slog.Logger
	tell          func(News)

	// mu guards these, and what reports change in the sessions. It is never held while a disk is used.
	mu       sync.Mutex
	sessions map[string]*session // by paths.Key of the workspace
	coverage map[string]Coverage // the same
	ended    endedRuns
}

// Open returns the store in YesMan's state folder. It touches no disk.
func Open(stateDir string) *Store {
	return &Store{
		stateDir: stateDir, dir: paths.Dirs{State: stateDir}.Checkpoints(), freeSpace: disk.Free, writers: inuse.Writers, log: slog.Default(),
		sessions: map[string]*session{}, coverage: map[string]Coverage{}, tell: func(News) {},
	}
}

// Limits are the [undo] settings. A zero field has its default.
type Limits struct {
	Keep     time.Duration `json:"keep"`
	MaxSize  int64         `json:"max_size"`
	MaxFile  int64         `json:"max_file"`
	MaxFiles int           `json:"max_files"`
	Exclude  []string      `json:"exclude"`
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Keep: cmp.Or(l.Keep, 7*24*time.Hour), MaxSize: cmp.Or(l.MaxSize, 5e9), MaxFile: cmp.Or(l.MaxFile, 2e9),
		MaxFiles: cmp.Or(l.MaxFiles, 200_000), Exclude: l.Exclude,
	}
}

// Cover says how far a command can be taken back.
type Cover struct {
	ID        string // "" if nothing was saved
	Uncovered string // names what is not covered, as in "all files, because …"
	// AtRisk is what the command destroys that exists and could not be saved.
	AtRisk []string
	// Cause says why those have no copy.
	Cause string
	// Unavailable says why the workspace gets no whole checkpoints, if that is so.
	Unavailable string
}

// Kind says who made a checkpoint's changes.
type Kind string

// The kinds of checkpoint.
const (
	KindCommand Kind = "command"
	KindEdit    Kind = "edit"
	KindOther   Kind = "other" // not an agent
	KindUndo    Kind = "undo"
)

// Checkpoint is a saved state, and what one step did to it. It has the keys of "yesman checkpoints --json".
type Checkpoint struct {
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	Workspace    string    `json:"workspace"`
	Conversation string    `json:"conversation"`
	Text         string    `json:"text"`
	Added        int       `json:"added"`
	Changed      int       `json:"changed"`
	Deleted      int       `json:"deleted"`
	Unsaved      []string  `json:"unsaved"` // the first hundred

	Kind  Kind       `json:"kind"`
	Agent agent.Name `json:"agent"` // "" unless an agent made the change

	Run       string   `json:"run,omitempty"`
	Asked     string   `json:"asked,omitempty"` // the person's message that started the run, masked
	Uncovered string   `json:"uncovered,omitempty"`
	Beyond    []string `json:"beyond,omitempty"`
	// Partial is set if only the paths that the command was seen to destroy were saved.
	Partial bool `json:"partial,omitempty"`
	// Open is set until the state after the command is recorded. The counts are then 0.
	Open bool `json:"open,omitempty"`
	// Held is set if its command waits for the person, or was never seen to run.
	Held bool `json:"held,omitempty"`
	// Undoes is set in the checkpoint that an undo made first, to the id that was taken back.
	Undoes string `json:"undoes,omitempty"`
	// UndoneAt is when an undo that still stands took back some or all of it. Only a list has it, and no record.
	UndoneAt time.Time `json:"undone_at,omitzero"`
	// LargeLoss is set if the command deleted or changed many saved files at once.
	LargeLoss bool `json:"large_loss,omitempty"`
}

// IsEmpty reports whether the command is known to have changed nothing.
func (c Checkpoint) IsEmpty() bool { return !c.Open && c.Added+c.Changed+c.Deleted == 0 }

// UnavailableError says why a workspace gets no whole checkpoints. It is no fault.
type UnavailableError struct{ Reason string }

func (e *UnavailableError) Error() string { return e.Reason }

// Progress is told how many bytes of a long job are done. It may be called from several goroutines.
type Progress func(doing string, done, total int64)
