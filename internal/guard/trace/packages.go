package trace

import (
	"maps"
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/script/task"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

const (
	nodeValued wordlist.List = "-p --package -c --call -C --dir --cwd --prefix -F --filter --workspace --registry"
	// packagePrograms are the programs that pnpm, yarn and bun are seen to run without a verb.
	packagePrograms wordlist.List = "rimraf del-cli shx prisma knex sequelize typeorm drizzle-kit supabase wrangler cdk lerna changeset vsce tsx ts-node node"
	// packageVerbs are the package managers' own commands, which no script of the same name replaces.
	packageVerbs wordlist.List = `add remove rm uninstall update up upgrade why list ls info view outdated audit init create link unlink pack publish config
		cache store prune patch bin root rebuild login logout set help`
)

// lifecycles are the scripts that npm's own commands run.
var lifecycles = wordlist.Index(func() map[wordlist.List][]string {
	return map[wordlist.List][]string{
		"install i ci": {"install", "prepare"},
		"test t":       {"test"},
		"start":        {"start"},
		"stop":         {"stop"},
		"restart":      {"restart"},
		"version":      {"version"},
	}
})

// packageManager follows npm, pnpm, yarn and bun.
func (s step) packageManager() []word {
	valued := nodeValued + " -e --eval"
	if s.Name == "npm" {
		valued += " -w"
	}
	o := shell.ParseLeading(s.Args, valued)
	verb, rest := o.Operand(0), shell.ParseLeading(o.After(1), valued)
	if s.Name == "npm" && verb != "exec" && verb != "x" { // npm takes its own flags anywhere before --.
		rest = shell.Parse(o.After(1), valued)
	}
	if verb == "workspace" && len(rest.Operands) > 1 {
		o.Flags = append(o.Flags, shell.Flag{Name: "--workspace", Value: rest.Operands[0]})
		o.Operands, verb, rest = rest.After(1), rest.Operand(1), shell.ParseLeading(rest.After(2), valued)
	}
	all := shell.Options{Flags: slices.Concat(o.Flags, rest.Flags)}
	scope := s.below(all.Values("-C --dir --cwd --prefix"))
	switch {
	case s.Name == "bun" && (o.Has("-e --eval") || verb == "-" || languages()[extension(verb)] == javaScriptLanguage):
		return s.interpreter()
	case s.Name == "bun" && verb == "run" && languages()[extension(rest.Operand(0))] != unreadLanguage:
		s.runFile(rest.Operands[0], rest.After(1), languages()[extension(rest.Operand(0))], scope)
	case wordlist.List("exec dlx x").Has(verb) && all.Has("-c --call"):
		return s.script(shell.Posix, all.Values("-c --call")[0], scope)
	case wordlist.List("exec dlx x").Has(verb):
		return s.run(rest.Operands, scope)
	case verb == "run" || verb == "run-script":
		s.inPackages(scope, all, rest.Operands)
	case lifecycles()[verb] != nil || verb == "" && s.Name == "yarn" && len(s.Args) == 0:
		s.lifecycle(scope, all, verb, rest)
	case s.Name != "npm" && verb != "" && !packageVerbs.Has(verb):
		s.inPackages(scope, shell.Options{Flags: o.Flags}, o.Operands)
	}
	return s.toolOutput()
}

func (s step) lifecycle(scope *shell.Scope, o shell.Options, verb string, rest shell.Options) {
	scripts := lifecycles()[verb]
	if verb == "" {
		scripts = lifecycles()["install"]
	}
	installs := scripts[0] == "install"
	if installs && (len(rest.Operands) > 0 || o.Has("--ignore-scripts -g --global --dry-run")) || s.Name == "bun" && verb == "test" ||
		verb == "version" && len(rest.Operands) == 0 {
		return
	}
	for _, name := range scripts {
		s.inPackages(scope.Child(), o, append(shell.Words(name), rest.Operands...))
	}
}

// inPackages runs a script, given with its arguments, in the package at hand or in the workspaces that the flags pick.
func (s step) inPackages(scope *shell.Scope, o shell.Options, argv []word) {
	if len(argv) == 0 {
		return
	}
	hooks, picked := !o.Has("--ignore-scripts"), o.Values("-F --filter --workspace")
	if s.Name == "npm" {
		picked = o.Values("-w --workspace")
	}
	if picked == nil && !o.Has("-r --recursive --workspaces") && !s.HasArg("-ws") {
		if !s.packageScript(scope, argv[0].Text, argv[1:], hooks) && packagePrograms.Has(argv[0].Text) {
			s.run(argv, scope)
		}
		return
	}
	if packagePrograms.Has(argv[0].Text) {
		s.run(argv, scope.Child())
	}
	for _, dir := range s.workspaces(scope) {
		file, _ := s.taskFile(dir.Join("package.json"))
		named := func(w word) bool {
			return wordlist.Like(strings.Trim(w.Text, "."), task.ParsePackage(file).Name) || scope.Machine.Resolve(scope.Dir, w.Text, false).Holds(dir)
		}
		if file.Text != "" && (picked == nil || slices.ContainsFunc(picked, named)) {
			inner := scope.Child()
			inner.Chdir(dir.Text)
			s.packageScript(inner, argv[0].Text, argv[1:], hooks)
		}
	}
}

// maxWorkspaces bounds the packages of a monorepo that are read.
const maxWorkspaces = 100

// workspaces returns the folders of a monorepo's packages. For pnpm, which lists them elsewhere, it looks in the usual places.
func (s step) workspaces(scope *shell.Scope) []machine.Path {
	file, _ := s.nearest(scope, true, "package.json")
	patterns := task.ParsePackage(file).Workspaces
	if patterns == nil {
		patterns = []string{"packages/*", "apps/*", "services/*"}
	}
	var dirs []machine.Path
	for _, pattern := range patterns[:min(len(patterns), maxWorkspaces)] {
		found, _ := scope.Machine.Resolve(scope.Dir, strings.ReplaceAll(pattern, "**", "*"), false).Matches(machine.Glob{})
		for _, entry := range found {
			if entry.State.Kind == disk.Folder && len(dirs) < maxWorkspaces {
				dirs = append(dirs, entry.Path)
			}
		}
	}
	return dirs
}

// packageScript runs a script of the nearest package.json, with hooks also its pre and post. It reports whether there is one.
func (s step) packageScript(scope *shell.Scope, name string, args []word, hooks bool) bool {
	file, found := s.nearest(scope, true, "package.json")
	if !found {
		return false
	}
	p, syntax := task.ParsePackage(file), shell.Posix
	if s.Machine.Windows && s.Name != "bun" {
		syntax = shell.Batch
	}
	_, found = p.Scripts[name]
	if !found && name != "install" && name != "version" { // npm itself does the part between their hooks.
		return false
	}
	args = slices.DeleteFunc(slices.Clone(args), func(w word) bool { return w.Text == "--" })
	scope.Set("0", nil)
	scope.Set("@", nil)
	s.asScript(scope.Dir+" "+name, scope, func() []word {
		for _, prefix := range []string{"pre", "", "post"} {
			script, defined := p.Script(prefix + name)
			if prefix == "" && len(args) > 0 {
				script.Text += " " + (&shell.Command{Args: args}).CommandLine()
			}
			if defined && (hooks || prefix == "") {
				s.runTask(syntax, script, scope)
			}
		}
		return nil
	})
	return found
}

// runAll follows npm-run-all and its kin, which take the names of scripts or patterns for them.
func (s step) runAll(patterns []word) []word {
	scope := s.subshell()
	file, _ := s.nearest(scope, true, "package.json")
	for _, name := range slices.Sorted(maps.Keys(task.ParsePackage(file).Scripts)) {
		if slices.ContainsFunc(patterns, func(pattern word) bool { return wordlist.Match(pattern.Text, name) }) {
			s.packageScript(scope, name, nil, true)
		}
	}
	return shell.Unknown()
}
