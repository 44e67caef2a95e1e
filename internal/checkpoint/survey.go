package checkpoint

import (
	"cmp"
	"slices"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

// survey is what some states hold and lack.
type survey struct {
	files int // with a copy, outside git folders
	// unsaved are the first of the files that have no copy, and waiting all that are yet to get one, smallest first.
	unsaved, waiting []unsavedFile
	// lacking counts those that will get none.
	lacking int
}

type unsavedFile struct {
	root root
	path string
	tree.Meta
}

func (f unsavedFile) absolute() string { return f.root.path(f.path) }

func surveyOf(all []saved) *survey {
	s := &survey{}
	for _, one := range all {
		s.visit(one.root, nil, one.entry, false)
	}
	slices.SortStableFunc(s.waiting, func(a, b unsavedFile) int { return cmp.Compare(a.Size, b.Size) })
	s.unsaved = append(s.unsaved, s.waiting[:min(len(s.waiting), maxUnsaved-len(s.unsaved))]...)
	return s
}

func (s *survey) visit(r root, path []byte, folder *tree.Entry, inGit bool) {
	for i := range folder.Children {
		switch entry := &folder.Children[i]; {
		case entry.Kind == tree.Folder:
			s.visit(r, append(append(path, entry.Name...), '/'), entry, inGit || entry.Name == ".git")
		case entry.Kind == tree.Waiting:
			s.waiting = append(s.waiting, unsavedFile{r, string(path) + entry.Name, entry.Meta})
		case entry.Kind.Unsaved():
			s.lacking++
			if s.lacking <= maxUnsaved {
				s.unsaved = append(s.unsaved, unsavedFile{r, string(path) + entry.Name, entry.Meta})
			}
		case entry.Kind.HasContent() && !inGit:
			s.files++
		}
	}
}

// isOutdatedBy reports whether some differences may change which files have no copy.
func (s *survey) isOutdatedBy(differences []tree.Difference) bool {
	return slices.ContainsFunc(differences, func(d tree.Difference) bool {
		return d.To.Kind.Unsaved() || slices.ContainsFunc(slices.Concat(s.unsaved, s.waiting), func(f unsavedFile) bool { return tree.Within(d.Path, f.path) })
	})
}

func (s *survey) shown(base string) []string {
	list := []string{}
	for _, file := range s.unsaved {
		list = append(list, shown(base, file.root, file.path))
	}
	return list
}

// describe notes in a record what its state before holds and lacks.
func (s *survey) describe(r *record) {
	r.Files = s.files
	r.Unsaved = []string{}
	if len(s.unsaved) > 0 {
		r.Unsaved = s.shown(r.base())
		r.Uncovered = cmp.Or(r.Uncovered, s.uncovered(r.Workspace))
	}
}

func (s *survey) uncovered(workspace string) string {
	if len(s.unsaved) == 0 {
		return ""
	}
	return text.Count(s.lacking+len(s.waiting), "file") + " with no copy, such as " + s.example(workspace)
}

func (s *survey) example(workspace string) string {
	if workspace != "" {
		workspace = paths.Resolve(workspace)
	}
	return shown(workspace, s.unsaved[0].root, s.unsaved[0].path)
}

// lacks words the files that will get no copy. roomError is why there was no room, if that is known.
func (s *survey) lacks(workspace string, roomError error) string {
	return text.Count(s.lacking, "file") + " with no copy, such as " + s.example(workspace) + ": " + whyUnsaved(s.unsaved[0].Kind, roomError)
}

func whyUnsaved(kind tree.Kind, roomError error) string {
	switch {
	case kind == tree.Large:
		return "it is larger than undo.max_file"
	case kind == tree.NoRoom && roomError != nil:
		return roomError.Error()
	case kind == tree.NoRoom:
		return "there is " + kind.Why()
	case kind == tree.Cloud || kind == tree.Waiting:
		return "it is " + kind.Why()
	}
	return "it " + kind.Why()
}
