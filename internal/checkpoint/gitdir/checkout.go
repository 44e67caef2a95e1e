package gitdir

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

// operationNames are the files and refs by which git knows that a merge, rebase or the like is under way.
var operationNames = []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_*", "rebase-*", "sequencer"}

// operation sums up what is under way in a worktree.
func (r *Repository) operation(prefix string) string {
	var parts []string
	belongs := func(path string) bool {
		own, name := splitWorktree(path)
		first, _, _ := strings.Cut(name, "/")
		return own == prefix && matches(operationNames, first)
	}
	for path, file := range r.files {
		if belongs(path) && file.Kind != tree.Folder {
			parts = append(parts, fmt.Sprintf("%s %x", path, file.Hash))
		}
	}
	for ref, value := range r.refs {
		if belongs(ref) {
			parts = append(parts, ref+" "+value)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}

func (p *planner) trackOf(value func(*Repository) string) *track {
	one := tracks{}
	for _, s := range p.steps {
		one.add("", value(s.from), value(s.to), s.Doubt)
	}
	return one[""]
}

// judgeWorktree lets a worktree's HEAD, its branch, its index and its tracked files go back together or not at all.
func (p *planner) judgeWorktree(ctx context.Context, prefix string, reasons map[string]Left) error {
	head := p.trackOf(func(r *Repository) string { return checkedOut(r.refs, prefix) })
	operation := p.trackOf(func(r *Repository) string { return r.operation(prefix) })
	headRef, branch := prefix+"HEAD", p.now.branch(prefix)
	isDue := head.isDue(checkedOut(p.now.refs, prefix)) || operation.isDue(p.now.operation(prefix))
	if !isDue {
		if checkedOut(p.after, prefix) != checkedOut(p.now.refs, prefix) {
			p.keep(branch)
			p.keep(headRef)
			reasons[cmp.Or(branch, headRef)] = Left{Reason: "it has been checked out since"}
		}
		return p.judgeIndex(ctx, prefix, p.indexSpans(prefix))
	}
	if why := p.moveHead(prefix, head, operation); why.Reason != "" {
		p.hold(prefix, why, reasons)
		return p.holdFiles(prefix, !why.Conflict && p.refusal == "")
	}
	p.restoreOperation(prefix)
	if p.Since && p.Force { // Everybody's files and commits go back, so the index must not keep a part of them.
		return p.judgeIndex(ctx, prefix, []Span{{From: p.steps[0].from.files[prefix+"index"], To: p.now.files[prefix+"index"]}})
	}
	return p.judgeIndex(ctx, prefix, p.indexSpans(prefix))
}

// moveHead sets a worktree's HEAD in after, or says why it cannot go back.
func (p *planner) moveHead(prefix string, head, operation *track) Left {
	now := checkedOut(p.now.refs, prefix)
	conflict := cmp.Or(head.conflict(now), operation.conflict(p.now.operation(prefix)))
	switch {
	case p.refusal != "":
		return Left{Reason: p.refusal}
	case p.isLocked(prefix):
		return Left{Reason: lockedIndex}
	case !p.Since && wouldMixBranches(head, now):
		return Left{Reason: "it has changed again since, and its files would end up on another branch" + p.advice()}
	case conflict != "" && !p.Force:
		return Left{conflict + p.advice(), true}
	case !head.isDue(now):
		return Left{}
	}
	branch, want := splitCheckedOut(head.first())
	if branch != "" {
		want = symbolicPrefix + branch
	}
	if user := p.otherUserOf(branch); user != "" && want != p.now.refs[prefix+"HEAD"] {
		return Left{Reason: label(branch) + " is checked out in " + user}
	}
	p.after[prefix+"HEAD"] = want
	switch after := checkedOut(p.after, prefix); {
	case after == head.first():
	case after == now || strings.HasSuffix(after, " "):
		return Left{Reason: label(branch) + " cannot go back"}
	case !p.Force:
		return Left{label(branch) + " has changed again since" + p.advice(), true}
	}
	return Left{}
}

// wouldMixBranches reports whether HEAD would go to another branch from a commit that the steps never had
// checked out. Only the steps' files go back, so that commit's would stay.
func wouldMixBranches(head *track, now string) bool {
	if !head.isDue(now) {
		return false
	}
	want, _ := splitCheckedOut(head.first())
	present, commit := splitCheckedOut(now)
	return want != present && !slices.ContainsFunc(head.values, func(value string) bool {
		_, known := splitCheckedOut(value)
		return known == commit
	})
}

// advice names the undo that reaches further, unless this is that one.
func (p *planner) advice() string {
	if p.Since {
		return ""
	}
	return "; 'yesman undo --since WHEN' takes back the agents' later steps too"
}

// hold keeps all the refs on which a worktree stands.
func (p *planner) hold(prefix string, why Left, reasons map[string]Left) {
	branch := p.now.branch(prefix)
	for ref := range p.refs {
		if own, name := splitWorktree(ref); ref == branch || own == prefix && !strings.HasPrefix(name, "refs/") {
			p.keep(ref)
			delete(reasons, ref)
		}
	}
	p.keep(prefix + "HEAD")
	p.leave("the checked-out "+cmp.Or(label(branch), "commit"), why)
}

func (p *planner) holdFiles(prefix string, isFirm bool) error {
	hold := Hold{Folder: p.folders[prefix], IsFirm: isFirm, Tracked: map[string]bool{}}
	for _, state := range []*Repository{p.steps[0].from, p.steps[len(p.steps)-1].to, p.now} {
		x, err := readIndex(p.reader, state.files[prefix+"index"])
		if err != nil {
			return err
		}
		for path := range x.entries {
			for ; path != "" && !hold.Tracked[path]; path, _ = tree.Split(path) {
				hold.Tracked[path] = true
			}
		}
	}
	p.Holds = append(p.Holds, hold)
	return nil
}

// restoreOperation puts back the files of a merge or rebase, as they were before the first step that changed them.
func (p *planner) restoreOperation(prefix string) {
	wanted := map[string]tree.Meta{}
	for _, s := range slices.Backward(p.steps) {
		for _, path := range differences(s.from.files, s.to.files) {
			if !s.from.files[path].Same(s.to.files[path]) {
				wanted[path] = s.from.files[path]
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		own, name := splitWorktree(path)
		now, want := p.now.files[path], wanted[path]
		if own == prefix && !slices.Contains([]string{"index", "gitdir", "commondir", "shallow"}, name) &&
			!now.Same(want) && !now.Kind.HasNoCopy() && !want.Kind.HasNoCopy() {
			p.Late = append(p.Late, File{Path: path, Now: now, Want: want})
		}
	}
	if p.trackOf(func(r *Repository) string { return r.operation(prefix) }).isDue(p.now.operation(prefix)) {
		p.Items = append(p.Items, Item{GoesBack, "a merge or rebase under way"})
	}
}

const lockedIndex = "git is at work in it, or has left index.lock behind"

func (p *planner) isLocked(prefix string) bool {
	lock, _ := p.reader.Lookup(p.Now, prefix+"index.lock") // The folder has been read already.
	return lock.Kind != tree.Absent
}
