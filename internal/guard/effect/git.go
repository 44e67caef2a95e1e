package effect

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// work is how a kind of uncommitted work stands, compared with the disk.
type work int

const (
	asOnDisk work = iota
	mayDiffer
	saved // it has been stashed or committed
)

// repository is what the earlier commands of a request have done with git.
type repository struct {
	tracked, untracked work
	savedIn            string // the key of the folder in which work was saved
	addedAll, stashed  bool
	added              bool   // files that the disk shows as untracked may be staged by now
	branch             string // what has been checked out
	switched           bool
	newest             *stash // what the request itself has stashed, until it uses a stash
}

// stash is the work that git stash put away, and how the repository stood before.
type stash struct {
	sweep
	before repository
}

// touch notes that the working tree may have changed.
func (r *repository) touch() {
	r.tracked = mayDiffer
	r.untracked = mayDiffer
	r.addedAll = false
}

// gitCommand is a git command in the folder that its options name.
type gitCommand struct {
	changes
	at      *shell.Command // the command, as if started in that folder
	verb    string
	options shell.Options
	blind   bool // it names a repository that is not the one around its folder
}

// leavesFiles are the subcommands that change no file of the working tree, and leavesClean those that make no work to lose.
const (
	leavesFiles wordlist.List = "add commit push fetch tag branch remote config gc prune reflog fsck update-ref notes maintenance"
	leavesClean wordlist.List = "pull checkout switch clean worktree restore rebase"
)

func (c changes) git() {
	if ReadsOnly(c.Command) {
		return
	}
	at := *c.Command
	global := shell.ParseLeading(c.Args, shell.GitValued)
	for _, dir := range global.Values("-C --work-tree") {
		if c.Vague(dir) {
			at.Dir = at.Path(machine.Some).Text
		} else if len(at.Dir) < shell.MaxDir {
			at.Dir = at.Path(dir.Text).Text
		}
	}
	g := gitCommand{changes: c, at: &at, blind: global.Has("--git-dir --work-tree") || c.scope.Get("GIT_DIR") != nil}
	g.verb, g.options = shell.Git(c.Args)
	if !at.Vague(word{Text: "."}) && !g.options.Has("--dry-run") {
		c.Git = &shell.GitEffect{Dir: at.Path(".")}
		g.look()
	}
	g.remember()
}

func (g gitCommand) repository() (disk.Repository, bool) {
	if g.blind {
		return disk.Repository{}, false
	}
	return g.at.Real(".").Repository()
}

func (g gitCommand) look() {
	switch o, first := g.options, g.options.Operand(0); {
	case g.verb == "push":
		g.findBranch()
	case g.verb == "filter-repo" || g.verb == "filter-branch":
		g.rewriteHistory()
	case g.verb == "stash" && (first == "clear" || first == "drop"):
		if r, known := g.repository(); (first == "clear" || o.Operand(1) == shell.EveryStash) && (!known || r.Stashes || g.tracker.stashed) {
			g.Git.Discards = shell.Stashes
		} else if s := g.tracker.newest; s != nil && first == "drop" && wordlist.List("stash@{0} 0").Has(cmp.Or(o.Operand(1), "0")) {
			g.tracker = &Tracker{repository: s.before}
			g.discard(s.sweep)
		}
		g.dropsRefs()
	case g.verb == "branch" && (o.Has("-D -M -f") || o.Has("-d --delete") && o.Has("--force")), g.verb == "update-ref" && o.Has("-d"),
		g.verb == "reflog" && (first == "expire" || first == "delete"):
		g.dropsRefs()
	case g.verb == "worktree" && first == "remove":
		g.removeWorktree(append(slices.Clone(o.After(1)), word{Text: shell.Somewhere})[0])
	default:
		if s, sweeps := g.sweep(); sweeps {
			g.discard(s)
		}
	}
}

func (g gitCommand) findBranch() {
	named := len(g.options.Operands) > 1 && !slices.ContainsFunc(g.options.After(1), func(w word) bool {
		return strings.HasSuffix(w.Text, "HEAD") || strings.Contains(w.Text, machine.Some) || w.Text == "@"
	})
	forces := g.options.Has("-f --force --force-with-lease -d --delete") ||
		slices.ContainsFunc(g.options.Operands, func(w word) bool { return strings.HasPrefix(w.Text, "+") })
	if g.tracker.switched {
		g.Git.Branch = g.tracker.branch
		g.Git.PushesTo = g.tracker.branch
	} else if forces && !named {
		r, _ := g.repository()
		g.Git.Branch = r.Branch
		g.Git.PushesTo = r.PushesTo
	}
}

// Branch returns the branch that is checked out in dir by now, or "".
func (t *Tracker) Branch(dir machine.Path) string {
	if t.switched {
		return t.branch
	}
	r, _ := dir.Repository()
	return r.Branch
}

// dropsRefs notes the loss of a branch, a stash or a reflog. The objects stay.
func (g gitCommand) dropsRefs() {
	top := g.Machine.TopOf(g.Git.Dir)
	if r, known := g.repository(); known {
		top = r.Top
	}
	g.add(shell.Discards, shell.Words(top+"/.git/refs", top+"/.git/packed-refs", top+"/.git/reftable", top+"/.git/logs")...)
}

func (c changes) rewriteHistory() {
	ranged := slices.ContainsFunc(c.Args, func(w word) bool { return wordlist.Like("[!.]*..*", w.Text) && !strings.Contains(w.Text, " ") })
	if c.HasArg("--analyze --version -h") {
		return
	}
	if c.Git == nil {
		c.Git = &shell.GitEffect{Dir: c.Path(".")}
	}
	if !ranged {
		c.Git.Discards = shell.History
	}
	c.add(shell.Discards, word{Text: c.Machine.TopOf(c.Git.Dir)})
	c.unknown()
}

func (g gitCommand) removeWorktree(tree word) {
	if g.at.Vague(tree) {
		return
	}
	inside := *g.at
	inside.Dir = g.at.Path(tree.Text).Text
	g.add(shell.Discards, word{Text: inside.Dir})
	if !g.options.Has("-f --force") { // Without it git refuses a tree that has work in it.
		return
	}
	g.at, g.Git.Dir = &inside, inside.Path(".")
	lost, sure := g.lost(sweep{staged: true, unstaged: true, untracked: true, folders: true})
	g.Git.Lost = lost
	if len(lost) > 0 || !sure {
		g.Git.Discards = shell.Worktree
	}
}

// maxBranch is longer than any real branch name.
const maxBranch = 256

// remember notes what the command leaves for the ones after it.
func (g gitCommand) remember() {
	o, r := g.options, &g.tracker.repository
	everything := len(o.Operands) == 1 && g.isEverything(o.Operand(0)) && g.at.Path(".").TakesRoot()
	if g.verb == "stash" || slices.ContainsFunc(o.Operands, func(w word) bool { return wordlist.List("stash stash@* stash^*").Matches(w.Text) }) {
		r.newest = nil
	}
	r.added = g.verb == "add" || r.added && g.verb != "commit"
	switch {
	case g.verb == "add":
		r.addedAll = o.Has("-A --all") && len(o.Operands) == 0 || everything
	case g.verb == "commit" && (r.addedAll || o.Has("-a --all")):
		g.save(r.addedAll)
	case leavesFiles.Has(g.verb):
	case g.verb == "stash" && g.stashesAll():
		untracked := o.Has("-u --include-untracked -a --all")
		r.newest = &stash{sweep{staged: true, unstaged: true, untracked: untracked, folders: true}, *r}
		g.save(untracked)
		r.stashed = true
	case g.verb == "reset" && o.Has("--hard"), leavesClean.Has(g.verb) && !g.HasArg("-- -s --source"):
		g.Machine.Unsettle()
	default:
		r.stashed = r.stashed || g.verb == "stash" && o.Operand(0) != "clear" && o.Operand(0) != "drop"
		g.unknown()
		if g.verb == "stash" || g.verb == "reset" { // They bring back work from before.
			r.touch()
		}
	}
	if g.verb == "checkout" || g.verb == "switch" {
		g.rememberBranch()
	}
}

func (g gitCommand) rememberBranch() {
	o, r := g.options, g.tracker
	if names := append(o.Values("-b -B -c -C"), o.Operands...); o.Has("-b -B -c -C") || len(names) == 1 && !g.namesPath(names[0]) {
		r.switched = true
		r.branch = names[0].Text
		if !names[0].Exact() || len(r.branch) > maxBranch || r.branch == "-" {
			r.branch = ""
		}
	}
}

func (g gitCommand) stashesAll() bool {
	o := shell.Parse(shell.ParseLeading(g.Args, shell.GitValued).After(1), "-m --message")
	whole := len(o.Operands) == 0 || o.Operand(0) == "save" || o.Operand(0) == "push" && len(o.Operands) == 1
	return whole && !o.Has("-p --patch -k --keep-index -S --staged")
}

func (g gitCommand) save(untracked bool) {
	r := &g.tracker.repository
	r.tracked, r.savedIn = saved, g.at.Path(".").Key()
	if untracked {
		r.untracked = saved
	}
	g.Machine.Unsettle()
}

// namesPath reports whether the one operand of a checkout is a path and not a branch.
func (g gitCommand) namesPath(operand word) bool {
	return g.verb == "checkout" && (g.HasArg("--") || g.isEverything(operand.Text) || strings.Contains(operand.Text, "*") ||
		g.at.Path(operand.Text).Located().State().Exists())
}
