package effect

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

func removal(recursive bool) shell.Action {
	if recursive {
		return shell.RemovesTree
	}
	return shell.RemovesFile
}

func (c changes) rm() {
	o := shell.Parse(shell.Unabbreviated(c.Args, "--recursive"), "")
	if c.scope.Literal && o.Has("-e -o -a -c") { // It refuses PowerShell's -Recurse and -Force.
		return
	}
	action := removal(o.Has("-r -R --recursive"))
	for _, target := range o.Operands {
		if change, ok := c.look(action, target); ok {
			if c.Machine.Windows && action == shell.RemovesTree {
				c.throughJunctions(change.Found)
			}
			c.record(change)
		}
	}
}

// throughJunctions adds what Git Bash's rm -r finds behind the junctions in a tree, which it takes for folders.
func (c changes) throughJunctions(trees []machine.Found) {
	for _, tree := range trees {
		visit := func(entry machine.Found, _ string) bool {
			if entry.State.Kind == disk.Junction && !tree.Holds(entry.Real()) {
				c.add(shell.RemovesTree, word{Text: entry.Real().Text})
			}
			return entry.State.Kind == disk.Folder
		}
		if visit(tree, "") {
			tree.Walk(visit)
		}
	}
}

func (c changes) rimraf() { c.add(shell.RemovesTree, shell.Parse(c.Args, "").Operands...) }

// del follows the builtins of cmd.exe. A POSIX rmdir removes only what is empty.
func (c changes) del() {
	o := shell.ParseSlashed(c.Args)
	if c.Name == "rd" || c.Name == "rmdir" {
		if o.Has("/s") {
			c.add(shell.RemovesTree, o.Operands...)
		}
		return
	}
	for _, target := range o.Operands {
		if c.Real(target.Text).State().Kind == disk.Folder { // It stands for the files in it, also through a junction.
			target.Text += `\*`
		}
		target.Deep = target.Deep || o.Has("/s")
		c.add(shell.RemovesFile, target)
	}
}

func (c changes) removeItem() {
	targets := slices.DeleteFunc(slices.Clone(c.Paths()), func(w word) bool { return shell.IsRegistryKey(w.Text) })
	action, included, excluded := removal(c.Switch("recurse")), c.Param("include", "filter"), c.Param("exclude")
	if included != nil && wordlist.List("* *.*").Has(included[0].Text) {
		included = nil
	}
	if included == nil && !slices.ContainsFunc(excluded, func(w word) bool { return !shell.SparesOnlyGit(w.Text) }) {
		c.add(action, targets...)
		return
	}
	for _, target := range targets {
		dir, _ := c.Real(target.Text).Whole()
		some := shell.Narrow([]word{target})[0]
		if included != nil {
			some.Text = some.Text + "/" + machine.Some
			some.Picked = true
		}
		if _, pattern := dir.Fixed(); pattern == "" && (included != nil || some.Text != target.Text) {
			some.Search = &shell.Search{Text: some.Text, Dir: dir, Picks: byName(included, excluded, c.Switch("recurse") && included != nil)}
		}
		c.add(action, some)
	}
}

// byName picks entries as -Include and -Exclude do.
func byName(included, excluded []word, deep bool) func(string, disk.Entry) (shell.Truth, bool) {
	return func(relative string, entry disk.Entry) (shell.Truth, bool) {
		named := func(pattern word) bool {
			return wordlist.Like(strings.ToLower(pattern.Text), strings.ToLower(entry.Name))
		}
		listed := relative != "" && entry.Name != ".git" && (included == nil || slices.ContainsFunc(included, named)) && !slices.ContainsFunc(excluded, named)
		return shell.TruthOf(listed), relative == "" || deep && entry.Name != ".git"
	}
}
