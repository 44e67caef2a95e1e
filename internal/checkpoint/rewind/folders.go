package rewind

import (
	"slices"

	"yesman/internal/checkpoint/tree"
)

// clearFolders lets a folder go only if all that is in it goes too.
func (p *planner) clearFolders(unit *Unit) {
	if unit.IsRepository() {
		return
	}
	for _, step := range unit.Steps {
		if step.Now.Kind != tree.Folder || step.Want.Kind == tree.Folder {
			continue
		}
		var inside []Step
		p.note(p.reader.Compare(step.Path, step.Now, tree.Meta{}, func(path string, entry, _ tree.Meta) (bool, error) {
			kind, settled := p.planned[path]
			stays := !settled || kind != tree.Absent
			if stays {
				inside = append(inside, Step{Path: path, Now: entry})
			}
			return stays && p.Force && step.Want.Kind != tree.Absent, nil
		}))
		switch {
		case len(inside) == 0:
		case step.Want.Kind == tree.Absent:
			unit.stop(Kept, "it holds other files")
		case !p.Force:
			unit.stop(Conflict, "a folder with other files is in its place")
		case slices.ContainsFunc(inside, p.mustStay):
			unit.stop(Lost, "a folder is in its place, with a repository or unsaved files in it")
		default:
			unit.Steps = append(unit.Steps, inside...)
			p.verify(unit)
		}
	}
}

// provideParents makes sure that each path to be written will lie in real folders, and never behind a link.
func (p *planner) provideParents(unit, parents *Unit) {
	for _, step := range unit.Steps {
		for end := range len(step.Path) {
			if step.Path[end] != '/' || step.Want.Kind == tree.Absent {
				continue
			}
			if reason := p.provideFolder(step.Path[:end], parents); reason != "" {
				unit.stop(Conflict, reason)
				return
			}
		}
	}
}

func (p *planner) provideFolder(path string, parents *Unit) (refusal string) {
	kind, settled := p.planned[path]
	if kind == tree.Folder {
		return ""
	}
	now := p.at(p.folder.Now, path)
	if settled || now.Kind != tree.Folder && now.Kind != tree.Absent && (!p.Force || !now.Kind.HasContent()) {
		return path + " is no longer a folder"
	}
	if now.Kind != tree.Folder {
		want := p.at(p.folder.Before, path)
		if want.Kind != tree.Folder {
			want = tree.Meta{Kind: tree.Folder, Mode: 0o755}
		}
		one := &Unit{Steps: []Step{{path, now, want}}}
		p.verify(one)
		if one.Outcome != Goes {
			return one.Reason
		}
		parents.add(one.Steps[0])
	}
	p.planned[path] = tree.Folder
	return ""
}
