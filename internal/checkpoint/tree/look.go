package tree

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint/disk"
)

// names lists a folder in order. One that has not changed still has the names that it had.
func (s *Scan) names(dir disk.Dir, v visit) ([]string, error) {
	if s.device != 0 && v.device == s.device && s.isUnchanged(v.entry.Meta, v.earlier) {
		names := make([]string, len(v.earlier.Children))
		for i := range names {
			names[i] = v.earlier.Children[i].Name
		}
		return names, nil
	}
	names, err := dir.Names()
	slices.Sort(names)
	return slices.Compact(names), err
}

// look describes a name, with its hash if it has not changed. It is Absent if it is not to be listed.
func (s *Scan) look(dir disk.Dir, v *visit, name string, before *Entry) (meta Meta, device uint64) {
	if v.only != nil {
		if _, chosen := v.only[fold(name)]; !chosen {
			return meta, 0
		}
	}
	info, err := dir.Stat(name)
	switch {
	case isGone(err), err == nil && info.Type == disk.Special, strings.HasPrefix(name, TempPrefix):
		return meta, 0
	case v.keepsKnownOnly(name) && (before.Kind == Absent || before.Kind == Omitted):
		return Meta{Kind: Omitted}, 0
	case err != nil:
		return Meta{Kind: Unreadable}, 0
	}
	if p := lastMatch(s.patterns, v.path, name, info.Type == disk.Folder); p != nil && !p.negated && !v.inGit && !s.leadsToWorkspace(v.path, name) {
		return Meta{Kind: Omitted}, 0
	}
	meta = metaOf(info)
	switch {
	case !meta.Kind.HasContent():
	case s.isUnchanged(meta, before) && (v.inGit || !s.reread.has(v.path, name)):
		meta.Hash = before.Hash
	case meta.Size > s.options.MaxFile && meta.Kind == File && !v.inGit:
		meta.Kind = Large
	case before.Kind == NoRoom && s.options.KeepNoRoom && meta.Same(before.Meta) && !s.needed.has(v.path, name):
		meta.Kind = NoRoom
	}
	return meta, info.Device
}

// leadsToWorkspace reports whether a name is the workspace or a folder on the way to it, which nothing may leave out.
func (s *Scan) leadsToWorkspace(parent, name string) bool {
	return s.options.Workspace != "" && Within(Join(parent, name), s.options.Workspace)
}

// hasSameTimes reports whether an entry has a sound copy, and looks as it did then.
func hasSameTimes(now Meta, before *Entry) bool {
	now.Hash = before.Hash
	return now == before.Meta && !before.Hash.IsZero() && !before.Damaged
}

func metaOf(info disk.Info) Meta {
	kinds := [...]Kind{disk.Special: Unreadable, disk.File: File, disk.Folder: Folder, disk.Link: Link, disk.Junction: Junction, disk.Placeholder: Cloud}
	return Meta{Kind: kinds[info.Type], Mode: info.Mode, Size: info.Size, Modified: info.Modified, Changed: info.Changed, Inode: info.Inode}
}

// isUnchanged trusts an earlier entry only if the previous look came a clock tick
// after its last change. A second change within that tick would have left the same times.
func (s *Scan) isUnchanged(now Meta, before *Entry) bool {
	if !hasSameTimes(now, before) {
		return false
	}
	stamp := cmp.Or(now.Changed, now.Modified)
	return stamp+int64(Tick(stamp)) < s.options.Previous.Looked.UnixNano()
}

// Tick returns by how much a file's time may lag behind the clock, judging by how round it is.
func Tick(stamp int64) time.Duration {
	const usual = 40 * time.Millisecond
	if stamp%int64(time.Second) == 0 { // FAT counts in steps of two seconds.
		return usual + 2*time.Second
	}
	return usual
}
