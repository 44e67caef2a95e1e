// Package rewind takes changes back. Changes compares two saved states of a folder,
// Merge sums up several steps, Plan decides what may go back without destroying other
// work, and Apply writes it. It is the only code in YesMan that writes into a workspace.
package rewind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/tree"
)

// Change is what happened at one path.
type Change struct {
	Path     string
	From, To tree.Meta
	// steps is set if the change is a sum. It has the steps that are yet to be taken back, oldest first.
	steps *[]span
	// Doubt says why the change may hold other work as well.
	Doubt string
	// Git describes the change of a repository's state. Path is then its git folder.
	Git string
	// InGit marks a setting or hook, which Git has already mentioned.
	InGit bool
	// TakenBack is set if an undo has dealt with it already.
	TakenBack bool
}

// IsNone reports whether the path ended as it began, as a database's untouched companion does.
func (c Change) IsNone() bool { return c.Git == "" && c.From.Same(c.To) }

// Changes lists by path what differs between two states of a folder. With paths, it lists only what lies within them.
func Changes(reader *tree.Reader, from, to tree.Meta, paths []string) ([]Change, error) {
	c := &comparison{reader: reader, paths: paths}
	if err := reader.Compare("", from, to, c.visitor("")); err != nil {
		return nil, err
	}
	if err := c.addCompanions(from, to); err != nil {
		return nil, err
	}
	slices.SortFunc(c.changes, byPath)
	return c.changes, nil
}

func byPath(a, b Change) int { return cmp.Compare(a.Path, b.Path) }

type comparison struct {
	reader  *tree.Reader
	paths   []string
	changes []Change
}

func (c *comparison) isChosen(path string) bool {
	return len(c.paths) == 0 || slices.ContainsFunc(c.paths, func(p string) bool { return tree.Within(p, path) })
}

// visitor compares within the git folder given, or outside any.
func (c *comparison) visitor(gitFolder string) func(string, tree.Meta, tree.Meta) (bool, error) {
	return func(path string, from, to tree.Meta) (bool, error) {
		chosen := c.isChosen(path)
		switch {
		case !chosen && !slices.ContainsFunc(c.paths, func(p string) bool { return tree.Within(path, p) }),
			from.Kind == tree.Omitted || to.Kind == tree.Omitted,
			gitFolder != "" && gitdir.RoleOf(path[len(gitFolder)+1:]) != gitdir.Ordinary:
			return false, nil
		}
		if isGit, err := c.repository(path, from, to); isGit || err != nil {
			return false, err
		}
		if chosen && !from.Same(to) {
			c.changes = append(c.changes, Change{Path: path, From: from, To: to, InGit: gitFolder != ""})
		}
		return !from.Kind.Unsaved() && !to.Kind.Unsaved(), nil
	}
}

func (c *comparison) repository(path string, from, to tree.Meta) (isGit bool, err error) {
	change := Change{Path: path, From: from, To: to}
	change.Git, isGit, err = describe(c.reader, from, to)
	if !isGit || err != nil {
		return false, err
	}
	if change.Git != "" && c.isChosen(path) {
		c.changes = append(c.changes, change)
	}
	return true, c.reader.Compare(path, from, to, c.visitor(path))
}

// DeletedRepository is the Git of a change that took a whole repository.
const DeletedRepository = "the repository was deleted"

const madeRepository = "a repository was made"

func describe(reader *tree.Reader, from, to tree.Meta) (description string, isGit bool, err error) {
	wasGit, err := gitdir.Is(reader, from)
	if err != nil {
		return "", false, err
	}
	if !wasGit {
		isGit, err = gitdir.Is(reader, to)
		if !isGit {
			return "", false, err
		}
		// A folder that held files before "git init --bare" is compared like any other.
		held, err := reader.List(from)
		return madeRepository, len(held) == 0 && !from.Kind.HasNoCopy(), err
	}
	if to.Kind != tree.Folder {
		return DeletedRepository, !to.Kind.Unsaved(), nil
	}
	phrases, err := gitdir.Describe(reader, from, to)
	const most = 6
	if len(phrases) > most {
		phrases = append(phrases[:most-1], fmt.Sprintf("and %d more", len(phrases)-most+1))
	}
	return strings.Join(phrases, "; "), true, err
}

// addCompanions lists the rest of each changed database, since its files must go back together.
func (c *comparison) addCompanions(from, to tree.Meta) error {
	listed := make(map[string]bool, len(c.changes))
	for _, change := range c.changes {
		listed[change.Path] = true
	}
	states := lookup{reader: c.reader}
	for _, change := range c.changes {
		if !isFile(change.From) && !isFile(change.To) {
			continue
		}
		for _, path := range Family(change.Path) {
			if listed[path] {
				continue
			}
			if before, after := states.at(from, path), states.at(to, path); isFile(before) || isFile(after) {
				listed[path] = true
				c.changes = append(c.changes, Change{Path: path, From: before, To: after, InGit: change.InGit})
			}
		}
	}
	return states.err
}

func isFile(m tree.Meta) bool { return m.Kind == tree.File || m.Kind.Unsaved() }
