package checkpoint

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// Why a step's changes may hold other work as well.
const (
	inBackground     = "it changed while the command ran in the background, so this may be other work"
	withRivals       = "another agent was at work there too, so this may be its work"
	olderThanRun     = "the saved state is older than the run, so this may be other work"
	afterItsEnd      = "it changed after the command had ended, so this may be other work"
	sharedRepository = "the repository had also changed before the command began, so this may hold other work"
	severalRefs      = "several refs had changed since the last save, so some may be other work"
	unwatched        = "YesMan was not running, so this may be other work"
)

// The texts of the checkpoints of the kind other.
const (
	notAnAgent      = "changes that no agent made"
	inOtherWorktree = "work in another worktree"
	inOtherFolder   = "work of an agent in "
)

// author is somebody who may have made some of the changes that a look found.
type author struct {
	// draft is the open record. Its Before holds only the paths that were saved apart from the line.
	draft *record
	paths stepPaths
	// from and until bound the time in which it ran, if they are known.
	from, until time.Time
	accepted    bool // right after a save
	foreground  bool
	idle        bool // it has not run
	doubt       string
	// elsewhere are the roots of the other workspace in which it works, if it does.
	elsewhere []root
	// optional is set if it is no step, and so gets a checkpoint only for changes.
	optional bool

	closes, neverRan bool
	closed, hasParts bool // say what was recorded
}

// savedApart is the author of the changes that a step's own record holds already.
var savedApart = &author{}

func otherAuthor(workspace, text string) *author {
	return &author{draft: newRecord(workspace, KindOther, text), optional: true}
}

func (a *author) isForeign() bool { return len(a.elsewhere) > 0 }

func (a *author) isEdit() bool { return a.draft.Kind == KindEdit && len(a.paths.edits) > 0 }

// mayHaveMade reports whether it had begun when a change was made.
func (a *author) mayHaveMade(c change) bool {
	switch {
	case a.idle:
		return false
	case a.optional && !a.from.IsZero():
		return c.at.After(a.from)
	case a.isForeign() && a.endedBefore(c):
		return false
	}
	return a.accepted || c.at.IsZero() || !c.at.Add(tree.Tick(c.at.UnixNano())).Before(a.from)
}

func (a *author) endedBefore(c change) bool {
	return !a.until.IsZero() && !c.isDeletion && c.at.After(a.until.Add(seenLate))
}

// hasSavedApart reports whether it was saved in haste with a path, whose change its own record will hold.
func (a *author) hasSavedApart(path string) bool {
	return a.draft.Partial && !a.isForeign() && !a.idle && slices.ContainsFunc(a.draft.Before, func(r root) bool { return r.holds(path) })
}

// unsavedEdit names a file that an edit wrote where nothing is saved.
func (a *author) unsavedEdit(line []saved, apart []root) string {
	for _, path := range a.paths.edits {
		switch {
		case slices.ContainsFunc(line, func(state saved) bool { return state.holds(path) && !state.omits(path) }):
		case slices.ContainsFunc(apart, func(r root) bool { return r.holds(path) }):
		case slices.ContainsFunc(line, func(state saved) bool { return state.holds(path) }):
			return path + ", which is left out of checkpoints"
		default:
			return path + ", which is outside the workspace and was not saved before the edit"
		}
	}
	return ""
}

// change is what is known of a change when its author is sought.
type change struct {
	path string
	key  string // of the path
	// at is the time of the last change. It is zero if the file's times cannot be right, as after a move.
	at         time.Time
	isDeletion bool
}

// verdict is whose a change is.
type verdict struct {
	author *author
	doubt  string
	rivals []string
}

// share is one author's differences in each root.
type share struct {
	verdict
	differences [][]tree.Difference
}

// judge gives the changes of an interval their authors.
type judge struct {
	iv      interval
	reader  *tree.Reader
	authors []*author
	// others are the authors of the kind other, by their text.
	others    map[string]*author
	workspace string
	// edits and destroys hold the keys of each author's paths.
	edits, destroys map[*author]pathKeys
	dirTimes        map[string]time.Time
	shares          []*share
}

// shareOut divides an interval's differences among their authors, in the order in which they go on the line.
func (s *saver) shareOut(iv interval, authors []*author) []*share {
	j := &judge{
		iv: iv, reader: tree.NewReader(s.objects), authors: authors, workspace: s.name,
		others: map[string]*author{}, edits: map[*author]pathKeys{}, destroys: map[*author]pathKeys{},
		dirTimes: map[string]time.Time{},
	}
	for _, a := range authors {
		j.edits[a] = keysOf(a.paths.edits)
		j.destroys[a] = keysOf(a.paths.destroys)
	}
	for i, differences := range iv.differences {
		repositories := map[string][]tree.Difference{}
		for _, d := range differences {
			if folder, isState := gitFolderOf(iv.to[i].root, d.Path); isState {
				repositories[folder] = append(repositories[folder], d)
			} else {
				j.give(j.whose(j.changeOf(i, d)), i, d)
			}
		}
		for folder, differences := range repositories {
			j.shareRepository(i, folder, differences)
		}
	}
	slices.SortStableFunc(j.shares, func(a, b *share) int {
		return cmp.Or(cmp.Compare(j.place(a.author), j.place(b.author)), strings.Compare(b.doubt, a.doubt))
	})
	return j.shares
}

// place puts the person's work first, since that mostly came before a step, and other workspaces' last.
func (j *judge) place(a *author) int {
	at := slices.Index(j.authors, a)
	switch {
	case a == savedApart || a == j.others[notAnAgent]:
		return -2
	case at < 0:
		return len(j.authors)
	case a.optional:
		return -1
	}
	return at
}

func (j *judge) give(v verdict, root int, differences ...tree.Difference) {
	at := slices.IndexFunc(j.shares, func(sh *share) bool { return sh.author == v.author && sh.doubt == v.doubt })
	if at < 0 {
		at = len(j.shares)
		j.shares = append(j.shares, &share{v, make([][]tree.Difference, len(j.iv.to))})
	}
	j.shares[at].differences[root] = append(j.shares[at].differences[root], differences...)
}

func (j *judge) other(text string) verdict {
	if j.others[text] == nil {
		j.others[text] = otherAuthor(j.workspace, text)
	}
	return verdict{author: j.others[text]}
}

func (j *judge) changeOf(root int, d tree.Difference) change {
	from := j.iv.from[root]
	c := change{path: from.path(d.Path), at: time.Unix(0, d.Latest), isDeletion: d.To.Kind == tree.Absent}
	c.key = paths.Key(c.path)
	if c.isDeletion { // The walk may have taken the folder's time a moment before the name went.
		c.at = slices.MaxFunc([]time.Time{c.at, j.modified(filepath.Dir(c.path))}, time.Time.Compare)
	}
	if c.at.Add(tree.Tick(d.Latest)).Before(from.Looked) {
		c.at = time.Time{}
	}
	return c
}

// modified returns a folder's present time, or the zero time if it has gone too.
func (j *judge) modified(dir string) time.Time {
	if _, known := j.dirTimes[dir]; !known {
		j.dirTimes[dir] = time.Time{}
		if info, err := os.Lstat(dir); err == nil {
			j.dirTimes[dir] = info.ModTime()
		}
	}
	return j.dirTimes[dir]
}

// whose finds the author of a change to a file.
func (j *judge) whose(c change) verdict {
	var edits []*author
	for _, a := range j.authors {
		switch {
		case a.hasSavedApart(c.path):
			return verdict{author: savedApart}
		case j.edits[a].hold(c.key) && a.mayHaveMade(c):
			edits = append(edits, a)
		}
	}
	if len(edits) > 0 {
		return j.among(edits, c)
	}
	v := j.byCommands(c, func(a *author) reach { return j.reachOf(a, c.path) })
	if v.author != j.others[notAnAgent] || !c.isDeletion {
		return v
	}
	for _, a := range j.authors { // An edit that deletes a folder's last file may take the folder too.
		if !a.idle && !a.isForeign() && slices.ContainsFunc(a.paths.edits, func(path string) bool { return paths.Holds(c.path, path) }) {
			return verdict{author: a, doubt: a.doubt}
		}
	}
	return v
}

// byCommands finds the author of a change that no edit names.
func (j *judge) byCommands(c change, reaches func(*author) reach) verdict {
	var foreground, background, absent []*author
	for _, a := range j.authors {
		if a.isEdit() || !a.mayHaveMade(c) {
			continue
		}
		how := alike
		if a.isForeign() {
			how = reaches(a)
		}
		switch {
		case how == beyond:
		case how == alone:
			return j.other(inOtherFolder + a.draft.Workspace)
		case a.optional:
			absent = append(absent, a)
		case a.foreground:
			foreground = append(foreground, a)
		default:
			background = append(background, a)
		}
	}
	switch {
	case len(foreground) > 0:
		return j.among(foreground, c)
	case len(background) > 0:
		v := j.among(background, c)
		if v.author.draft.Kind != KindOther {
			v.doubt = cmp.Or(v.doubt, inBackground)
		}
		return v
	case len(absent) > 0:
		return verdict{author: absent[0], doubt: absent[0].doubt}
	}
	return j.other(notAnAgent)
}

// among chooses between steps that may all have made a change.
func (j *judge) among(steps []*author, c change) verdict {
	own := slices.DeleteFunc(slices.Clone(steps), (*author).isForeign)
	if len(own) == 0 {
		return j.other(inOtherFolder + steps[0].draft.Workspace)
	}
	a := j.likeliest(own, c)
	v := verdict{author: a, doubt: a.doubt}
	for _, rival := range steps {
		// One that ended before this one was accepted has had its changes recorded.
		wasDone := a.accepted && !rival.until.IsZero() && rival.until.Before(a.from)
		if rival.draft.Run != a.draft.Run && !wasDone && !slices.Contains(v.rivals, rival.draft.Run) {
			v.rivals = append(v.rivals, rival.draft.Run)
			v.doubt = cmp.Or(v.doubt, withRivals)
		}
	}
	if a.endedBefore(c) {
		v.doubt = cmp.Or(v.doubt, afterItsEnd)
	}
	return v
}

// likeliest takes steps in the order in which they were heard of.
func (j *judge) likeliest(steps []*author, c change) *author {
	if at := slices.IndexFunc(steps, func(a *author) bool { return j.destroys[a].hold(c.key) }); at >= 0 && !steps[at].isEdit() {
		return steps[at]
	}
	ranThen := slices.DeleteFunc(slices.Clone(steps), func(a *author) bool {
		return !a.accepted && c.at.Before(a.from) || !a.until.IsZero() && a.until.Before(c.at)
	})
	if len(ranThen) > 0 {
		steps = ranThen
	}
	// Of those that began last, the first to end.
	return slices.MaxFunc(steps, func(a, b *author) int { return a.from.Compare(b.from) })
}

// pathKeys are paths as paths.Key gives them.
type pathKeys map[string]bool

func keysOf(list []string) pathKeys {
	keys := make(pathKeys, len(list))
	for _, path := range list {
		keys[paths.Key(path)] = true
	}
	return keys
}

// hold reports whether a key is one of them, or lies under one.
func (k pathKeys) hold(key string) bool {
	for ; len(k) > 0 && key != ""; key, _ = tree.Split(key) {
		if k[key] {
			return true
		}
	}
	return false
}
