package gitdir

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// Span is a change from one saved state to another.
type Span struct {
	From, To tree.Meta
	// Doubt says why the change may hold other work as well.
	Doubt string
}

// Situation is what a plan goes by.
type Situation struct {
	Dir       string   // the git folder's path
	Workspace string   // its real path
	Saved     []string // the folders that the checkpoints hold whole
	Steps     []Span   // the git folder around each undone step, oldest first
	Now       tree.Meta
	Force     bool
	// Since is set if the steps are all that agents did from some time on.
	Since bool
	// Lend writes the objects that the undo will put back into a folder, which lasts until NewPlan returns.
	Lend func() (dir string, err error)
}

// Plan is what an undo does to a repository.
type Plan struct {
	// Early are the files to write before the refs move, and Late those to write after.
	Early, Late []File
	// Items name all that goes or comes back.
	Items []Item
	Left  []Left
	Notes []string
	Holds []Hold
	// Others are the folders of other worktrees whose branch stays, so that their files must stay too.
	Others []string

	git     *runner
	moves   []move
	staging map[string]map[string]string // by worktree and path, the index entries to set
	now     *Repository
	// The stashes to bring back are in wanted, in their place among those that are there now.
	wanted, unwanted []stash
}

// File is a path in the git folder that is to be written or removed.
type File struct {
	Path      string
	Now, Want tree.Meta
	Content   []byte // stands in for Want's, if it is not nil
}

// Left is something that should go back and does not.
type Left struct {
	Reason string
	// Conflict is set if force would take it back.
	Conflict bool
}

// Hold keeps the tracked files of a worktree whose HEAD cannot go back.
type Hold struct {
	Folder  string
	Tracked map[string]bool // relative to Folder, with "/"
	// IsFirm is set if force does not move the files either. It does where git can never help, so that they can still be had.
	IsFirm bool
}

// move sets a ref. An empty value is a ref that does not exist.
type move struct{ ref, now, want string }

// step is a Span with its states read.
type step struct {
	Span
	from, to *Repository
}

type planner struct {
	*Plan
	Situation
	reader  *tree.Reader
	steps   []step
	folders map[string]string // of each worktree, by its prefix
	own     []string
	refs    tracks
	stashes tracks
	// after has the refs as they will be.
	after map[string]string
	// refusal says why nothing at all can move.
	refusal string
}

const checkedOutIn = " stays, since it is checked out in "

// NewPlan decides what goes back. lost, if it is not empty, says which of the repository's objects cannot be put back.
func NewPlan(ctx context.Context, reader *tree.Reader, s Situation, lost string) (*Plan, error) {
	p := &planner{Situation: s, reader: reader, refs: tracks{}, stashes: tracks{}}
	p.Plan = &Plan{git: &runner{dir: s.Dir}, staging: map[string]map[string]string{}}
	if err := p.read(); err != nil {
		return nil, err
	}
	p.follow()
	p.refusal = p.findRefusal(ctx, lost)
	p.after = maps.Clone(p.now.refs)
	reasons := p.judgeRefs()
	for _, prefix := range p.own {
		if err := p.judgeWorktree(ctx, prefix, reasons); err != nil {
			return nil, err
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(reasons)) {
		p.leave(label(ref), reasons[ref])
	}
	for _, ref := range differences(p.now.refs, p.after) {
		p.moves = append(p.moves, move{ref, p.now.refs[ref], p.after[ref]})
	}
	p.judgeStashes()
	p.listMoves(ctx)
	if lost != "" { // Their lines may name objects that are gone.
		return p.Plan, p.restoreWorktrees()
	}
	return p.Plan, cmp.Or(p.restoreWorktrees(), p.restoreReflogs())
}

func (p *planner) read() (err error) {
	if p.now, err = Read(p.reader, p.Now); err != nil {
		return err
	}
	for i, span := range p.Steps {
		next := step{Span: span}
		if i > 0 && p.Steps[i-1].To.Hash == span.From.Hash {
			next.from = p.steps[i-1].to
		} else if next.from, err = Read(p.reader, span.From); err != nil {
			return err
		}
		if next.to, err = Read(p.reader, span.To); err != nil {
			return err
		}
		p.steps = append(p.steps, next)
	}
	p.folders = map[string]string{}
	for _, state := range []*Repository{p.steps[0].from, p.now} {
		for _, prefix := range state.worktrees()[1:] {
			p.folders[prefix] = state.linkedFolder(p.Dir, prefix)
		}
	}
	p.folders[""], err = mainFolder(p.reader, p.Dir, p.Now)
	p.own = ownWorktrees(p.folders, p.Situation)
	p.own = slices.DeleteFunc(p.own, func(prefix string) bool { return !slices.Contains(p.now.worktrees(), prefix) })
	return err
}

// isOthers reports whether a worktree has files, and is not one in which the steps worked.
func (p *planner) isOthers(prefix string) bool {
	return p.folders[prefix] != "" && !slices.Contains(p.own, prefix)
}

// follow finds what the steps did to each ref and stash.
func (p *planner) follow() {
	for _, s := range p.steps {
		theirs, doubt := p.othersWork(s)
		for _, ref := range differences(s.from.refs, s.to.refs) {
			prefix, name := splitWorktree(ref)
			isShared := prefix == "" && strings.HasPrefix(name, "refs/")
			switch {
			case theirs[ref] != "":
				p.note(label(ref) + checkedOutIn + theirs[ref] + ".")
			case isRemote(ref), !isShared && p.isOthers(prefix):
			case !isShared && prefix != "" && !slices.Contains(p.own, prefix):
			case !isShared || slices.ContainsFunc(p.own, func(own string) bool { return s.to.branch(own) == ref }):
				p.refs.add(ref, s.from.refs[ref], s.to.refs[ref], s.Doubt)
			default:
				p.refs.add(ref, s.from.refs[ref], s.to.refs[ref], doubt)
			}
		}
		p.stashes.addEach(stashSet(s.from), stashSet(s.to), doubt)
	}
}

// othersWork returns the branches that other worktrees had checked out during a step, with their folders.
// If one of those worktrees was in use, all that they share with ours is in doubt.
func (p *planner) othersWork(s step) (theirs map[string]string, doubt string) {
	theirs, doubt = map[string]string{}, s.Doubt
	for _, prefix := range s.from.worktrees() {
		if !p.isOthers(prefix) || s.to.refs[prefix+"HEAD"] == "" {
			continue
		}
		theirs[s.from.branch(prefix)] = p.folders[prefix]
		theirs[s.to.branch(prefix)] = p.folders[prefix]
		if checkedOut(s.from.refs, prefix) != checkedOut(s.to.refs, prefix) {
			doubt = cmp.Or(doubt, "it may be the work of "+p.folders[prefix])
			if prefix != "" && !slices.Contains(p.Others, p.folders[prefix]) {
				p.Others = append(p.Others, p.folders[prefix])
			}
		}
	}
	return theirs, doubt
}

// findRefusal asks git only if there is something for it to do.
func (p *planner) findRefusal(ctx context.Context, lost string) string {
	var commits []string
	for ref, t := range p.refs {
		if t.isDue(p.now.refs[ref]) {
			commits = append(commits, t.first())
		}
	}
	for key, t := range p.stashes {
		if commit, _, _ := strings.Cut(key, " "); t.isDue(stashSet(p.now)[key]) {
			commits = append(commits, commit)
		}
	}
	switch {
	case p.now.broken || slices.ContainsFunc(p.steps, func(s step) bool { return s.from.broken || s.to.broken }):
		return "its refs could not be read when they were saved"
	case len(commits) == 0:
		return ""
	case p.git.unusable(ctx) != "":
		return p.git.unusable(ctx)
	case lost != "" && !p.git.hasAllOf(ctx, commits):
		return lost
	}
	return ""
}

// judgeRefs sets in after each ref that can go back, and returns the reasons why others cannot.
func (p *planner) judgeRefs() (reasons map[string]Left) {
	reasons = map[string]Left{}
	for _, ref := range slices.Sorted(maps.Keys(p.refs)) {
		t, now := p.refs[ref], p.now.refs[ref]
		switch conflict := t.conflict(now); {
		case !t.isDue(now):
		case p.otherUserOf(ref) != "":
			p.note(label(ref) + checkedOutIn + p.otherUserOf(ref) + ".")
		case t.first() == "" && strings.HasPrefix(ref, "refs/") && (!slices.Contains(t.values, now) || t.interrupted):
			p.note(label(ref) + " stays, since it holds other work.")
		case p.refusal != "":
			reasons[ref] = Left{Reason: p.refusal}
		case conflict != "" && !p.Force:
			reasons[ref] = Left{conflict, true}
		case t.first() == "":
			delete(p.after, ref)
		default:
			p.after[ref] = t.first()
		}
	}
	for _, ref := range differences(p.now.refs, p.after) {
		if other := p.inTheWayOf(ref); other != "" {
			p.keep(ref)
			reasons[ref] = Left{Reason: label(other) + " is in the way of its name"}
		}
	}
	return reasons
}

// otherUserOf returns the folder of another worktree that has a branch checked out now, or "".
func (p *planner) otherUserOf(ref string) string {
	for _, prefix := range p.now.worktrees() {
		if p.isOthers(prefix) && p.now.branch(prefix) == ref && ref != "" {
			return p.folders[prefix]
		}
	}
	return ""
}

// inTheWayOf returns a ref that stays and keeps a deleted one from being made, as "fix/login" does "fix".
func (p *planner) inTheWayOf(ref string) string {
	if p.now.refs[ref] != "" {
		return ""
	}
	for other := range p.after {
		if p.now.refs[other] != "" && nests(ref, other) {
			return other
		}
	}
	return ""
}

func nests(a, b string) bool { return strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/") }

// keep takes back the decision to move a ref.
func (p *planner) keep(ref string) {
	if now, exists := p.now.refs[ref]; exists {
		p.after[ref] = now
	} else {
		delete(p.after, ref)
	}
}

func (p *planner) leave(what string, why Left) {
	p.Left = append(p.Left, Left{what + " stays: " + why.Reason, why.Conflict})
}

func (p *Plan) note(sentence string) {
	sentence = strings.ToUpper(sentence[:1]) + sentence[1:]
	if !slices.Contains(p.Notes, sentence) {
		p.Notes = append(p.Notes, sentence)
	}
}

// restoreWorktrees puts back git's record of each worktree that the steps removed, if its files are there or come back.
func (p *planner) restoreWorktrees() error {
	first, last := p.steps[0], p.steps[len(p.steps)-1]
	for _, prefix := range first.from.worktrees()[1:] {
		folder, path := p.folders[prefix], strings.TrimSuffix(prefix, "/")
		hasFiles := exists(folder) || slices.ContainsFunc(p.Saved, func(saved string) bool { return paths.Holds(saved, folder) })
		if !hasFiles || slices.Contains(last.to.worktrees(), prefix) || slices.Contains(p.now.worktrees(), prefix) {
			continue
		}
		record, err := p.reader.Lookup(first.From, path)
		if err != nil {
			return err
		}
		err = p.reader.Walk(path, record, func(path string, entry tree.Meta) {
			if RoleOf(path) != Scratch && !entry.Kind.HasNoCopy() {
				p.Late = append(p.Late, File{Path: path, Want: entry})
			}
		})
		if err := cmp.Or(err, p.provide(&p.Late, path+"/HEAD")); err != nil {
			return err
		}
		p.Items = append(p.Items, Item{ComesBack, "the worktree " + folder})
	}
	return nil
}

// provide adds to a list the folders that a path needs and that are not there.
func (p *planner) provide(list *[]File, path string) error {
	parent, _ := tree.Split(path)
	now, err := p.reader.Lookup(p.Now, parent)
	if err != nil || now.Kind != tree.Absent || slices.ContainsFunc(*list, func(f File) bool { return f.Path == parent }) {
		return err
	}
	*list = append(*list, File{Path: parent, Want: tree.Meta{Kind: tree.Folder, Mode: p.Now.Mode}})
	return p.provide(list, parent)
}
