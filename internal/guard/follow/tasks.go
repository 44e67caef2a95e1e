package follow

import (
	"slices"
	"strings"

	"yesman/internal/guard/script/task"
	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
)

// host lets a task runner work in scope.
func (s step) host(scope *simple.Scope) task.Host {
	return task.Host{
		Scope: scope,
		Read: func(path string) (simple.Script, bool) {
			return s.taskFile(scope.Site.Resolve(scope.Dir, path, true))
		},
		Run: func(text simple.Script, parent *simple.Scope) (string, simple.Truth) {
			return simple.Join(s.runTask(simple.Posix, text, parent), "\n").Text, parent.Status
		},
	}
}

func (s step) runTask(syntax simple.Syntax, text simple.Script, parent *simple.Scope) []word {
	shell, forks := s.newShell(parent), parent.Forks
	shell.Status = simple.Unsure
	if !shell.Spend(rereadCost * len(text.Text)) {
		return simple.Unknown()
	}
	out := read(syntax, text, shell)
	shell.Finish()
	if shell.Forks != forks {
		shell.Status = simple.Unsure
	}
	if !simple.Join(out, "").Exact() {
		return simple.Words(simple.Somewhere)
	}
	return out
}

// taskFile returns a file as the command line has written it, or else as it is on the disk.
func (s step) taskFile(path site.Path) (simple.Script, bool) {
	written := simple.Join(s.trace.files[path.Key()], "\n").Text
	file, found := s.trace.readFile(path, maxScript)
	if written != "" && s.scope.Spend(len(written)) {
		return simple.Script{Text: file.Text + written, Location: simple.Location{File: path.Text, Line: 1}}, true
	}
	return file, found
}

// nearest returns the first of the named files in the working directory or above it, and goes to its folder.
func (s step) nearest(scope *simple.Scope, upwards bool, names ...string) (simple.Script, bool) {
	dir := scope.Site.Resolve(scope.Dir, ".", false)
	for {
		for _, name := range names {
			if file, found := s.taskFile(dir.Join(name)); found {
				scope.Chdir(dir.Text)
				return file, true
			}
		}
		dir = dir.Join("..")
		if !upwards || !dir.Inside() || dir.Join("..").Key() == dir.Key() {
			return simple.Script{}, false
		}
	}
}

// below returns a new shell in the folder that each of dirs leads to in turn.
func (s step) below(dirs []word) *simple.Scope {
	scope := s.subshell()
	for _, dir := range dirs {
		scope.Chdir(s.Site.Resolve(scope.Dir, dir.Text, s.Syntax == simple.Posix).Text)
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
	o := simple.Parse(s.Args, "-C --directory -f --file --makefile -I -o -W")
	if o.Has("-n --dry-run --just-print -q --question -t --touch -v --version -h --help") {
		return simple.Unknown()
	}
	scope := s.below(o.Values("-C --directory"))
	var files []simple.Script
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
		return simple.Unknown()
	}
	// The number after -j is no goal, and assignments reach every make below this one.
	args := slices.DeleteFunc(slices.Concat(scope.Get("make assignments"), o.Operands), func(w word) bool { return strings.Trim(w.Text, "0123456789") == "" })
	scope.Set("make assignments", slices.DeleteFunc(slices.Clone(args), func(w word) bool { return !strings.Contains(w.Text, "=") }))
	return s.asScript(scope.Dir+" "+s.Text(), scope, func() []word {
		task.Make(s.host(scope), files, texts(args))
		return simple.Unknown()
	})
}

func (s step) just() []word {
	o := simple.ParseLeading(s.Args, "-f --justfile -d --working-directory --shell --color")
	if o.Has("-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --fmt --init -e --edit -h --help -V --version") {
		return simple.Unknown()
	}
	scope, names := s.subshell(), []string{"justfile", "Justfile", ".justfile"}
	for _, file := range o.Values("-f --justfile") {
		scope, names = s.below(simple.Words(simple.Parent(file.Text))), []string{simple.Base(file.Text)}
	}
	file, found := s.nearest(scope, true, names...)
	if !found {
		return simple.Unknown()
	}
	for _, dir := range o.Values("-d --working-directory") {
		scope.Chdir(s.Path(dir.Text).Text)
	}
	return s.asScript(scope.Dir+" "+s.Text(), scope, func() []word {
		task.Just(s.host(scope), file, texts(o.Operands))
		return simple.Unknown()
	})
}
