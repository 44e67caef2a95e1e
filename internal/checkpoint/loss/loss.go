// Package loss tells which of a step's changes lost something. A file is lost if it was there
// before the run, has been deleted or emptied, is no build product, and is not in git as it
// was. The package reads saved states, asks git and looks at the disk. It keeps no state.
package loss

import (
	"os"
	"path/filepath"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
)

// How says in which way a file was lost.
type How string

// The ways. A change counts as overwriting only for a file of secrets, a database,
// a file with no copy, and one that another was moved onto.
const (
	Deleted     How = "deleted"
	Emptied     How = "emptied"
	Overwritten How = "overwritten"
)

// Kind is what makes the loss of a single file serious.
type Kind string

// The kinds.
const (
	Ordinary   Kind = ""
	Secrets    Kind = "secrets"
	Database   Kind = "database"
	Repository Kind = "repository"
)

// File is something that was lost, as it was before.
type File struct {
	Path     string       `json:"-"`
	How      How          `json:"how"`
	Kind     Kind         `json:"kind,omitempty"`
	NoCopy   bool         `json:"no_copy,omitempty"`
	Size     int64        `json:"size"`
	Modified int64        `json:"modified"`
	Hash     objects.Hash `json:"hash,omitzero"`
	// Commits are the tips of a repository's branches.
	Commits []string `json:"commits,omitempty"`
	// Unasked is set if the file lay in a repository, and git could not say whether it has it.
	Unasked bool `json:"unasked,omitempty"`
}

// IsBack reports whether the file is on the disk again. Any content will do for an
// ordinary one, but an empty database or a template of settings must not pass for the real one.
func (f File) IsBack() bool {
	info, err := os.Lstat(f.Path)
	switch {
	case err != nil:
		return false
	case f.Kind == Repository:
		return !lacksAll(f.Path, f.Commits)
	case !info.Mode().IsRegular():
		return !info.IsDir() || f.Hash.IsZero() // A folder that could not be read has no hash.
	case f.Kind == Ordinary && f.How != Overwritten && !f.NoCopy:
		return info.Size() > 0 || f.Size == 0
	case info.Size() != f.Size:
		return false
	case f.Hash.IsZero():
		return f.How != Overwritten || info.ModTime().UnixNano() == f.Modified
	}
	hash, err := hashOf(f.Path, f.Size)
	return err == nil && hash == f.Hash
}

// Step is what one step did to one folder.
type Step struct {
	Folder string
	// Start is the folder as the run found it.
	Start, Before, After tree.Meta
}

func (s Step) path(name string) string { return filepath.Join(s.Folder, filepath.FromSlash(name)) }

// CountFiles counts the files of a saved folder that could be lost, and stops soon after most.
func CountFiles(reader *tree.Reader, folder tree.Meta, most int) (count int, err error) {
	err = reader.Compare("", folder, tree.Meta{}, func(name string, entry, _ tree.Meta) (bool, error) {
		_, base := tree.Split(name)
		if isFile(entry) && !isScratch(base) {
			count++
		}
		return count <= most && base != ".git" && !isOutputName(base), nil
	})
	return count, err
}

func isFile(m tree.Meta) bool { return m.Kind.HasContent() || m.Kind.Unsaved() }
