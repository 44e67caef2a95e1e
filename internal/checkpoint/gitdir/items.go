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
	var refs []Item
	var going, coming []string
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
		if name == "HEAD" || strings.HasPrefix(name, branchPrefix) {
			going = append(going, p.commitsOf(ctx, m.now, m.want, p.after)...)
			coming = append(coming, p.commitsOf(ctx, m.want, m.now, p.now.refs)...)
		}
	}
	goingItems, gone := commitItems(Goes, going)
	comingItems, _ := commitItems(ComesBack, coming)
	p.Items = slices.Concat(refs, goingItems, comingItems, p.Items)
	p.notePushed(ctx, gone)
	p.git.borrowed = ""
}

// commitItems names each of the commits from commitsOf once, and also returns their hashes.
func commitItems(fate Fate, commits []string) (items []Item, hashes []string) {
	seen := map[string]bool{}
	for _, commit := range commits {
		if hash, subject, _ := strings.Cut(commit, " "); !seen[hash] {
			seen[hash] = true
			hashes = append(hashes, hash)
			items = append(items, Item{fate, "commit " + shortValue(hash) + " " + subject})
		}
	}
	return items, hashes
}

// commitsOf returns "HASH SUBJECT" for the commits that tip has and base lacks. With no base, they are those that none
// of the refs has. What a merge or a rebase took from an older branch is left out, since it stays on that branch.
func (p *planner) commitsOf(ctx context.Context, tip, base string, refs map[string]string) (commits []string) {
	if !isHash(tip) {
		return nil
	}
	input := tip + "\n"
	if isHash(base) {
		isOlder := func(ref string) bool {
			value := p.now.refs[ref]
			return strings.HasPrefix(ref, branchPrefix) && p.steps[0].from.refs[ref] == value && p.after[ref] == value
		}
		input += "^" + base + "\n" + exclusions(refs, isOlder)
	} else {
		input += exclusions(refs, func(ref string) bool { return !isRemote(ref) })
	}
	output, _ := p.listCommits(ctx, input, "--format=%H %s") // The refs are named in any case.
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "commit ") {
			commits = append(commits, strings.TrimSpace(line))
		}
	}
	return commits
}

// listCommits runs rev-list. If git lacks some of the objects, as it does until they are put back, it is lent them.
func (p *planner) listCommits(ctx context.Context, input string, flags ...string) (string, error) {
	args := slices.Concat([]string{"rev-list", "--stdin"}, flags)
	output, err := p.git.run(ctx, "", input, args...)
	if err == nil || p.git.borrowed != "" {
		return output, err
	}
	if p.git.borrowed, err = p.Lend(); err != nil {
		return "", err
	}
	return p.git.run(ctx, "", input, args...)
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
	local, err := p.listCommits(ctx, strings.Join(gone, "\n")+"\n"+remotes)
	isLocal := map[string]bool{}
	for hash := range strings.FieldsSeq(local) {
		isLocal[hash] = true
	}
	pushed := slices.DeleteFunc(gone, func(hash string) bool { return isLocal[hash] })
	if err == nil && len(pushed) > 0 {
		p.note(fmt.Sprintf("The remote keeps what has been pushed: %s, up to %s.", text.Count(len(pushed), "commit"), shortValue(pushed[0])))
	}
}

func isHash(value string) bool {
	return (len(value) == 40 || len(value) == 64) && strings.Trim(value, "0123456789abcdef") == ""
}
