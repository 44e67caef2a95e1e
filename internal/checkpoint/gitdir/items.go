package gitdir

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"yesman/internal/ui/text"
)

// Fate is what an undo does to something in a repository.
type Fate uint8

// The fates.
const (
	Goes Fate = iota
	GoesBack
	ComesBack
)

// Item is a commit, a branch, a stash or the like, by name.
type Item struct {
	Fate Fate
	Name string
}

// listMoves names the refs that move, and the commits that leave or join them.
func (p *planner) listMoves(ctx context.Context) {
	var refs, commits []Item
	var gone []string
	for _, m := range p.moves {
		_, name := splitWorktree(m.ref)
		switch {
		case name != "HEAD" && !strings.HasPrefix(name, "refs/"):
			continue // It belongs to a merge or rebase, which has an item of its own.
		case m.want == "":
			refs = append(refs, Item{Goes, label(name)})
		case m.now == "":
			refs = append(refs, Item{ComesBack, label(name) + ", at " + shortValue(m.want)})
		default:
			refs = append(refs, Item{GoesBack, fmt.Sprintf("%s, from %s to %s", label(name), shortValue(m.now), shortValue(m.want))})
		}
		if name != "HEAD" && !strings.HasPrefix(name, branchPrefix) {
			continue
		}
		for _, commit := range p.commitsOf(ctx, m.now, m.want, p.after) {
			if hash, subject, _ := strings.Cut(commit, " "); !slices.Contains(gone, hash) {
				gone = append(gone, hash)
				commits = append(commits, Item{Goes, "commit " + shortValue(hash) + " " + subject})
			}
		}
		for _, commit := range p.commitsOf(ctx, m.want, m.now, p.now.refs) {
			hash, subject, _ := strings.Cut(commit, " ")
			if item := (Item{ComesBack, "commit " + shortValue(hash) + " " + subject}); !slices.Contains(commits, item) {
				commits = append(commits, item)
			}
		}
	}
	p.Items = slices.Concat(refs, commits, p.Items)
	p.notePushed(ctx, gone)
}

// commitsOf returns "HASH SUBJECT" for the commits that tip has and base lacks. With no base, they are those
// that none of the refs has. It returns none if git lacks some of them, as it does until the objects are put back.
func (p *planner) commitsOf(ctx context.Context, tip, base string, refs map[string]string) (commits []string) {
	if !isHash(tip) {
		return nil
	}
	input := tip + "\n"
	if isHash(base) {
		input += "^" + base + "\n"
	} else {
		input += exclusions(refs, func(ref string) bool { return !isRemote(ref) })
	}
	output, _ := p.git.run(ctx, "", input, "rev-list", "--format=%H %s", "--stdin")
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "commit ") {
			commits = append(commits, strings.TrimSpace(line))
		}
	}
	return commits
}

func exclusions(refs map[string]string, counts func(ref string) bool) string {
	var lines strings.Builder
	for ref, value := range refs {
		if isHash(value) && counts(ref) {
			lines.WriteString("^" + value + "\n")
		}
	}
	return lines.String()
}

func (p *planner) notePushed(ctx context.Context, gone []string) {
	remotes := exclusions(p.now.refs, isRemote)
	if len(gone) == 0 || remotes == "" {
		return
	}
	local, err := p.git.run(ctx, "", strings.Join(gone, "\n")+"\n"+remotes, "rev-list", "--stdin")
	pushed := slices.DeleteFunc(gone, func(hash string) bool { return strings.Contains(local, hash) })
	if err == nil && len(pushed) > 0 {
		p.note(fmt.Sprintf("The remote keeps what has been pushed: %s, up to %s.", text.Count(len(pushed), "commit"), shortValue(pushed[0])))
	}
}

func isHash(value string) bool {
	return (len(value) == 40 || len(value) == 64) && strings.Trim(value, "0123456789abcdef") == ""
}
