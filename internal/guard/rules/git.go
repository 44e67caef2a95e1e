package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

// GitDiscard holds what throws away uncommitted work wholesale, or all stashes.
func GitDiscard(c *command) string {
	if c.Name != "git" || rehearses(c) {
		return ""
	}
	at := *c
	for _, dir := range simple.ParseLeading(c.Args, simple.GitValued).Values("-C --work-tree") {
		if len(at.Dir) < simple.MaxDir {
			at.Dir = at.Path(dir.Text).Text
		}
	}
	verb, o := simple.Git(c.Args)
	dir := at.Path(".")
	switch {
	case dir.Scratch():
	case verb == "stash" && o.Operand(0) == "clear", verb == "stash" && o.Operand(0) == "drop" && o.Operand(1) == simple.EveryStash:
		return "drops every stash in " + dir.Text
	case verb == "worktree" && o.Operand(0) == "remove" && o.Has("-f --force"):
		return "removes the worktree " + at.Path(o.Operand(1)).Text + " with its uncommitted work"
	case discardsAll(verb, o, &at):
		return "discards the uncommitted work in " + dir.Text
	}
	return ""
}

func discardsAll(verb string, o simple.Options, c *command) bool {
	everything := func() bool {
		return slices.ContainsFunc(o.Operands, func(w word) bool { return isEverything(w.Text, c) })
	}
	switch verb {
	case "reset":
		return o.Has("--hard")
	case "checkout":
		oneFile := c.HasArg("--") && !everything()
		return !o.Has("-p --patch --ours --theirs") && (o.Has("-f --force") && !oneFile || everything())
	case "switch":
		return o.Has("-f --force --discard-changes")
	case "restore":
		return everything() && !o.Has("-p --patch --ours --theirs") && (o.Has("-W --worktree") || !o.Has("-S --staged"))
	case "clean":
		return o.Has("-f --force") && !o.Has("-n -i --interactive") && (len(o.Operands) == 0 || everything())
	case "rm":
		return o.Has("-f --force") && !o.Has("-n --cached") && everything()
	case "checkout-index":
		return o.Has("-f --force") && o.Has("-a --all") && !o.Has("--prefix")
	case "read-tree":
		return o.Has("--reset") && o.Has("-u")
	}
	return false
}

// isEverything reports whether a pathspec takes in the whole of the working directory or more.
func isEverything(pathspec string, c *command) bool {
	if words.List(":/ :/. :/* :(top)").Has(pathspec) {
		return true
	}
	path := c.Path(pathspec)
	whole, _ := path.Whole()
	return pathspec != "" && (whole.Key() == c.Path(".").Key() || path.TakesRoot())
}

const sharedBranches words.List = "main master trunk develop development dev production prod staging stable release release/* releases/*"

func isShared(ref string) bool {
	ref = strings.TrimPrefix(ref, "refs/heads/")
	return strings.Contains(ref, "*") && !strings.HasPrefix(ref, "refs/tags/") || sharedBranches.Matches(ref)
}

// GitRemoteHistory holds a push that forces, mirrors over or deletes a shared branch.
func GitRemoteHistory(c *command) string {
	if c.Name == "gh" && c.HasArg("delete") && slices.ContainsFunc(c.Args, isSharedRefURL) {
		return about("deletes a shared branch", c)
	}
	if c.Name != "git" {
		return ""
	}
	verb, o := simple.Git(c.Args)
	if verb != "push" || o.Has("-n") || rehearses(c) {
		return ""
	}
	p := push{
		force: o.Has("-f --force"), lease: o.Has("--force-with-lease"), deletes: o.Has("-d --delete"), prunes: o.Has("--prune"),
		checkedOut: c.Branch,
	}
	if o.Has("--mirror") || o.Has("--all --branches") && (p.force || p.lease || p.prunes) {
		return "overwrites every branch on the remote"
	}
	refspecs := o.After(1)
	if len(refspecs) == 0 && !o.Has("--tags") {
		refspecs = simple.Words("HEAD")
	}
	for _, refspec := range refspecs {
		if reason := p.reason(refspec.Text); reason != "" {
			return reason
		}
	}
	return ""
}

type push struct {
	force, lease, deletes, prunes bool
	checkedOut                    string // "" if not known
}

func (p push) reason(refspec string) string {
	refspec, plus := strings.CutPrefix(refspec, "+")
	branch := refspec[strings.IndexByte(refspec, ':')+1:]
	if branch == "HEAD" || simple.IsUnknown(branch) {
		branch = p.checkedOut
	}
	switch {
	case isShared(branch) && (p.deletes || p.prunes && strings.Contains(branch, "*") || strings.HasPrefix(refspec, ":")):
		return "deletes the shared branch " + branch + " on the remote"
	case isShared(branch) && (plus || p.force || p.lease):
		return "rewrites the shared branch " + branch + " on the remote"
	case branch == "" && (plus || p.force): // a lease would at least spare others' work
		return "forces the current branch, which may be a shared one, over the remote's"
	}
	return ""
}

func isSharedRefURL(w word) bool {
	_, ref, found := strings.Cut(w.Text, "/git/refs/heads/")
	return found && isShared(ref)
}
