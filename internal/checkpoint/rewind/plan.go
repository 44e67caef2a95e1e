package rewind

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
)

// Step turns what is at a path now into what is wanted there.
type Step struct {
	Path      string
	Now, Want tree.Meta
}

// Outcome is what becomes of a unit.
type Outcome uint8

// The outcomes.
const (
	Goes     Outcome = iota // it goes back, if it has steps
	Kept                    // it stays, and nothing is wrong
	Conflict                // it has changed again since, and goes back only by force
	Lost                    // it cannot go back
	Damaged                 // a copy that it needs is damaged
	Failed                  // a write failed
)

// Unit goes back as a whole or not at all: a path, a database's files, or a repository.
// One with no changes makes the folders that others need.
type Unit struct {
	Changes []Change
	Steps   []Step
	// Reason says why it stays or, if it goes, why it goes only a part of the way.
	Reason string
	// Git is set for a repository that goes back ref by ref. Steps are then the files to write before the refs move.
	Git *gitdir.Plan
	// contents are by path what is to be written that no saved state has.
	contents map[string][]byte

	Outcome Outcome
	// Tell is set if the person should hear that it is kept.
	Tell    bool
	written bool // ahead of the other files
}

func (u *Unit) stop(outcome Outcome, reason string) {
	if u.Outcome == Goes || u.Outcome == Conflict && outcome > Conflict {
		u.Outcome, u.Reason = outcome, reason
	}
	u.Steps = nil
}

func (u *Unit) add(step Step) {
	if u.Outcome == Goes {
		u.Steps = append(u.Steps, step)
	}
}

func (u *Unit) setContent(path string, content []byte) {
	if u.contents == nil {
		u.contents = map[string][]byte{}
	}
	u.contents[path] = content
}

// IsRepository reports whether the unit is a git folder.
func (u *Unit) IsRepository() bool { return len(u.Changes) == 1 && u.Changes[0].Git != "" }

// Acts reports whether the unit changes anything.
func (u *Unit) Acts() bool {
	return u.Outcome == Goes && (len(u.Steps) > 0 || u.Git != nil && !u.Git.IsEmpty())
}

// IsMerged reports whether the unit is a file in which other edits stay.
func (u *Unit) IsMerged() bool { return u.Git == nil && len(u.contents) > 0 }

// IsLeft reports whether some of the unit should go back and does not.
func (u *Unit) IsLeft() bool {
	return u.Outcome > Kept || u.Outcome == Goes && (u.Reason != "" || u.Git != nil && len(u.Git.Left) > 0)
}

// Folder is one saved folder in an undo.
type Folder struct {
	Path    string
	Changes []Change
	Before  tree.Meta // gives the modes of folders that must be made again
	Now     tree.Meta
	// Interrupted are the states at which earlier, unfinished undos of these changes began.
	Interrupted []tree.Meta
	// Units are set by Plan.
	Units []*Unit
}

func (f *Folder) absolute(path string) string { return filepath.Join(f.Path, filepath.FromSlash(path)) }

// Options is what a plan goes by, beside its folders.
type Options struct {
	Workspace string   // its real path
	Saved     []string // the folders that the checkpoints hold whole
	Force     bool
	// Since is set if the changes are all that agents did from some time on.
	Since bool
	// Named has the real paths that the person has given.
	Named map[string]bool
	// Writers returns, for each of the files that a program has open for writing, that program's name.
	Writers func(ctx context.Context, paths []string) map[string]string
	// Advance is called with the size of each copy that has been checked.
	Advance func(bytes int64)
}

// planner plans for one folder.
type planner struct {
	lookup
	Options
	folder  *Folder
	planned map[string]tree.Kind // what will be at a path
}

const (
	changedSince    = "it has changed again since"
	cannotSaveFirst = "what is there now cannot be saved first: "
	notSaved        = "it was not saved: "
)

// Plan decides what to do about each change. It reads every copy that the steps
// will write, and the copy of all that they will replace, so that damage stops them beforehand.
func Plan(ctx context.Context, reader *tree.Reader, folders []*Folder, options Options) error {
	// Repositories come first, since one that stays holds files, which may be in another folder.
	var planners []*planner
	var held holds
	for _, folder := range folders {
		p := &planner{lookup: lookup{reader: reader}, Options: options, folder: folder}
		folder.Units = p.group(folder.Changes)
		for _, unit := range folder.Units {
			if unit.IsRepository() {
				p.judgeRepository(ctx, unit)
			}
			held.learn(p, unit)
		}
		planners = append(planners, p)
	}
	for _, p := range planners {
		if err := p.judgeFiles(ctx, held); err != nil {
			return err
		}
	}
	if Any(folders, func(u *Unit) bool { return u.IsLeft() }) {
		keepStashes(folders)
	}
	return nil
}

// Any reports whether some unit of the folders matches.
func Any(folders []*Folder, matches func(*Unit) bool) bool {
	return slices.ContainsFunc(folders, func(f *Folder) bool { return slices.ContainsFunc(f.Units, matches) })
}

func keepStashes(folders []*Folder) {
	for _, folder := range folders {
		for _, unit := range folder.Units {
			if unit.Git != nil {
				unit.Git.KeepStashes()
			}
		}
	}
}

func (p *planner) judgeFiles(ctx context.Context, held holds) error {
	units := p.folder.Units
	for _, unit := range units {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !unit.IsRepository() {
			for _, change := range unit.Changes {
				p.judge(unit, change)
			}
		}
		held.apply(p, unit)
		p.verify(unit)
	}
	p.spareOpenFiles(ctx)
	p.planned = map[string]tree.Kind{}
	for _, unit := range slices.Backward(units) { // What is in a folder is settled before the folder.
		p.clearFolders(unit)
		for _, step := range unit.Steps {
			p.planned[step.Path] = step.Want.Kind
		}
	}
	parents := &Unit{}
	for _, unit := range units {
		p.provideParents(unit, parents)
	}
	p.folder.Units = append(p.folder.Units, parents)
	return p.err
}

func (p *planner) verify(unit *Unit) {
	for _, step := range unit.Steps {
		copies := []tree.Meta{step.Now, step.Want}
		if _, isMade := unit.contents[step.Path]; isMade {
			copies = copies[:1]
		}
		for _, meta := range copies {
			if !meta.Kind.HasContent() {
				continue
			}
			err := p.reader.Copy(io.Discard, meta)
			if errors.Is(err, objects.ErrDamaged) {
				unit.stop(Damaged, err.Error())
				return
			}
			p.note(err)
			p.Advance(meta.Size)
		}
	}
}
