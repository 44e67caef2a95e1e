package rules

import (
	"fmt"
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// GitDiscard holds what throws away uncommitted work wholesale, all stashes, or the history.
func GitDiscard(c *command) string {
	if c.Git == nil || c.Git.Dir.Scratch() {
		return ""
	}
	dir, work := c.Git.Dir.Text, "uncommitted work"
	switch lost := c.Git.Lost; len(lost) {
	case 0:
	case 1:
		work += " (" + lost[0].Name() + ")"
	default:
		work += fmt.Sprintf(" (%s and %d more)", lost[0].Name(), len(lost)-1)
	}
	switch c.Git.Discards {
	case shell.Stashes:
		return "drops every stash in " + dir
	case shell.Worktree:
		return "removes the worktree " + dir + " with its " + work
	case shell.Uncommitted:
		return "discards the " + work + " in " + dir
	case shell.History:
		return "rewrites the whole history in " + dir + ", and the old one cannot be brought back"
	}
	return ""
}

const sharedBranches wordlist.List = "main master trunk develop development dev production prod staging stable release release/* releases/*"

func isShared(ref string) bool {
	ref = strings.TrimPrefix(ref, "refs/heads/")
	return strings.Contains(ref, "*") && !strings.HasPrefix(ref, "refs/tags/") || sharedBranches.Matches(ref)
}

// GitRemoteHistory holds a push that forces, mirrors over or deletes a shared branch.
func GitRemoteHistory(c *command) string {
	if c.Name == "gh" && c.HasArg("delete") && slices.ContainsFunc(c.Args, isSharedRefURL) {
		return about("deletes a shared branch", c)
	}
	if c.Git == nil {
		return ""
	}
	verb, o := shell.Git(c.Args)
	if verb != "push" || o.Has("-n") || c.Rehearses() {
		return ""
	}
	p := push{
		force: o.Has("-f --force"), lease: o.Has("--force-with-lease"), deletes: o.Has("-d --delete"), prunes: o.Has("--prune"),
		checkedOut: c.Git.Branch, inScript: c.InScript,
	}
	if o.Has("--mirror") || o.Has("--all --branches") && (p.force || p.lease || p.prunes) {
		return "overwrites every branch on the remote"
	}
	refspecs := o.After(1)
	if len(refspecs) == 0 && !o.Has("--tags") {
		refspecs = shell.Words("HEAD")
		p.checkedOut = c.Git.PushesTo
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
	inScript                      bool
}

func (p push) reason(refspec string) string {
	refspec, plus := strings.CutPrefix(refspec, "+")
	branch := refspec[strings.IndexByte(refspec, ':')+1:]
	if shell.IsUnknown(branch) && p.inScript {
		return ""
	}
	if branch == "HEAD" || branch == "@" || shell.IsUnknown(branch) {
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
