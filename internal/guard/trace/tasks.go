package trace

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/script/task"
	"yesman/internal/guard/shell"
)

// host lets a task runner work in scope.
func (s step) host(scope *shell.Scope) task.Host {
	return task.Host{
		Scope: scope,
		Read: func(path string) (shell.Script, bool) {
			return s.taskFile(scope.Machine.Resolve(scope.Dir, path, true))
		},
		Run: func(text shell.Script, parent *shell.Scope) (string, shell.Truth) {
			return shell.Join(s.runTask(shell.Posix, text, parent), "\n").Text, parent.Status
		},
	}
}

func (s step) runTask(syntax shell.Syntax, text shell.Script, parent *shell.Scope) []word {
	inner, forks := s.newShell(parent), parent.Forks
	inner.Status = shell.Unsure
	if !inner.Spend(rereadCost * len(text.Text)) {
		return shell.Unknown()
	}
	out := read(syntax, text, inner)
	inner.Finish()
	if inner.Forks != forks {
		inner.Status = shell.Unsure
	}
	if !shell.Join(out, "").Exact() {
		return shell.Words(shell.Somewhere)
	}
	return out
}

// taskFile returns a file as the command line has written it, or else as it is on the disk.
func (s step) taskFile(path machine.Path) (shell.Script, bool) {
	written := shell.Join(s.trace.files[path.Key()], "\n").Text
	file, found := s.trace.readFile(path, maxScript)
	if written != "" && s.scope.Spend(len(written)) {
		return shell.Script{Text: file.Text + written, Location: shell.Location{File: path.Text, Line: 1}}, true
	}
	return file, found
}

// nearest returns the first of the named files in the working directory or above it, and goes to its folder.
func (s step) nearest(scope *shell.Scope, upwards bool, names ...string) (shell.Script, bool) {
	dir := scope.Machine.Resolve(scope.Dir, ".", false)
	for {
		for _, name := range names {
			if file, found := s.taskFile(dir.Join(name)); found {
				scope.Chdir(dir.Text)
				return file, true
			}
		}
		dir = dir.Join("..")
		if !upwards || !dir.Inside() || dir.Join("..").Key() == dir.Key() {
			return shell.Script{}, false
		}
	}
}

// below returns a new shell in the folder that each of dirs leads to in turn.
func (s step) below(dirs []word) *shell.Scope {
	scope := s.subshell()
	for _, dir := range dirs {
		scope.Chdir(s.Machine.Resolve(scope.Dir, dir.Text, s.Syntax == shell.Posix).Text)
	}
	return scope
}

func texts(list []word) []string {
	all := make([]string, len(list))
	for i, w := range list {
		all[i] = w.Text
	}
	return all
}

func (s step) make() []word {
	o := shell.Parse(s.Args, "-C --directory -f --file --makefile -I -o -W")
	if o.Has("-n --dry-run --just-print -q --question -t --touch -v --version -h --help") {
		return shell.Unknown()
	}
	scope := s.below(o.Values("-C --directory"))
	var files []shell.Script
	for _, name := range o.Values("-f --file --makefile") {
		if file, found := s.host(scope).Read(name.Text); found {
			files = append(files, file)
		}
	}
	if !o.Has("-f --file --makefile") {
		if file, found := s.nearest(scope, false, "GNUmakefile", "Makefile", "makefile"); found {
			files = append(files, file)
		}
	}
	if files == nil {
		return shell.Unknown()
	}
	// The number after -j is no goal, and assignments reach every make below this one.
	args := slices.DeleteFunc(slices.Concat(scope.Get("make assignments"), o.Operands), func(w word) bool { return strings.Trim(w.Text, "0123456789") == "" })
	scope.Set("make assignments", slices.DeleteFunc(slices.Clone(args), func(w word) bool { return !strings.Contains(w.Text, "=") }))
	return s.asScript(scope.Dir+" "+s.Text(), scope, func() []word {
		task.Make(s.host(scope), files, texts(args))
		return shell.Unknown()
	})
}

func (s step) just() []word {
	o := shell.ParseLeading(s.Args, "-f --justfile -d --working-directory --shell --color")
	if o.Has("-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --fmt --init -e --edit -h --help -V --version") {
		return shell.Unknown()
	}
	scope, names := s.subshell(), []string{"justfile", "Justfile", ".justfile"}
	for _, file := range o.Values("-f --justfile") {
		scope, names = s.below(shell.Words(shell.Parent(file.Text))), []string{shell.Base(file.Text)}
	}
	file, found := s.nearest(scope, true, names...)
	if !found {
		return shell.Unknown()
	}
	for _, dir := range o.Values("-d --working-directory") {
		scope.Chdir(s.Path(dir.Text).Text)
	}
	return s.asScript(scope.Dir+" "+s.Text(), scope, func() []word {
		task.Just(s.host(scope), file, texts(o.Operands))
		return shell.Unknown()
	})
}
