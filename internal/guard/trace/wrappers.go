package trace

import (
	"slices"
	"strings"
	"sync"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// wrapper describes a program that runs the command which follows its own arguments.
type wrapper struct {
	valued   wordlist.List // its flags that take a value
	verbs    wordlist.List // the subcommands that run one; none if it always does
	operands int           // how many operands come before the command
	chdir    wordlist.List // flags that name the working directory
	script   wordlist.List // flags whose value is a shell script
	inert    wordlist.List // flags with which it runs nothing
}

var wrappers = sync.OnceValue(func() map[wordlist.List]wrapper {
	return map[wordlist.List]wrapper{
		"sudo doas pkexec run0": {valued: "-u --user -g --group -h -p -C -D --chdir -R -T", chdir: "-D --chdir", inert: "-l -v"},
		"env cross-env":         {valued: "-u --unset -C --chdir -S --split-string", chdir: "-C --chdir", script: "-S --split-string"},
		"command":               {inert: "-v -V"},

		"builtin nohup setsid busybox toybox winpty unbuffer chronic noglob nocorrect xvfb-run corepack microk8s k3s sail symfony": {},

		"exec nice ionice stdbuf":                {valued: "-a -n -c -o -e -i --adjustment"},
		"time caffeinate strace systemd-inhibit": {valued: "-o -e -t -w --format"},
		"timeout gtimeout chroot taskset":        {valued: "-s --signal -k --kill-after", operands: 1},
		"flock":                                  {valued: "-w -E -c", operands: 1, script: "-c"},
		"sshpass":                                {valued: "-p -f"},
		"su runuser":                             {valued: "-c --command -u -s", script: "-c --command"},
		"npx pnpx bunx shx":                      {valued: nodeValued, script: "-c --call"},
		"uvx":                                    {valued: "--from --with --python -p"},
		"uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba": {
			valued: "--with --python -p --project --directory --env-file --extra --group --spec -n --name -e", verbs: "run", chdir: "--directory",
		},
		"bundle mise asdf rbenv pyenv fnm volta composer": {verbs: "exec x run", valued: "--using --node"},
		"dotenv":                       {valued: "-e -f -c -v"},
		"dotenvx doppler op infisical": {valued: "-f --env-file -p --project -c --config --env", verbs: "run"},
		"railway":                      {valued: "-s --service -e --environment", verbs: "run"},
		"direnv aws-vault":             {verbs: "exec", operands: 1},
	}
})

func wrapperModels() map[wordlist.List]model {
	table := map[wordlist.List]model{
		"xargs parallel":               step.xargs,
		"find gfind":                   step.find,
		"fd fdfind":                    step.fd,
		"forfiles":                     step.forfiles,
		"npm pnpm yarn bun":            step.packageManager,
		"npm-run-all run-s run-p":      func(s step) []word { return s.runAll(shell.Parse(s.Args, "").Operands) },
		"make gmake mingw32-make":      step.make,
		"just":                         step.just,
		"ssh plink":                    step.ssh,
		"docker podman docker-compose": step.docker,
		"kubectl oc":                   step.kubectl,
		"adb":                          step.adb,
		"heroku":                       step.heroku,
		"tmux":                         step.tmux,
		"concurrently":                 step.concurrently,
		"at":                           func(s step) []word { return s.shellOnInput(shell.Posix, s.subshell()) },
		"gsudo":                        func(s step) []word { return s.script(s.Syntax, word{Text: s.CommandLine()}, s.subshell()) },
		"runas":                        step.runas,
		"wsl":                          step.wsl,
		"start":                        step.startBuiltin,
		"start-process":                step.startProcess,
		"call":                         func(s step) []word { return s.script(shell.Batch, word{Text: s.CommandLine()}, s.scope) },
	}
	for names, w := range wrappers() {
		table[names] = w.follow
	}
	return table
}

func (w wrapper) follow(s step) []word {
	o := shell.ParseLeading(s.Args, w.valued)
	if at := slices.IndexFunc(s.Args, func(w word) bool { return w.Text == "-S" }); s.Name == "env" && o.Has("-S") && 0 <= at && at+2 < len(s.Args) {
		// The string is only the start of the command.
		return s.run(slices.Concat(shell.Words("env"), shell.SplitLine(s.Args[at+1].Text), s.Args[at+2:]), s.subshell())
	}
	if s.Name == "su" || s.Name == "flock" && s.HasArg("-c") { // their flags may follow an operand
		o = shell.Parse(s.Args, w.valued)
	}
	if w.verbs != "" {
		if !w.verbs.Has(o.Operand(0)) {
			return s.toolOutput()
		}
		o = shell.ParseLeading(o.After(1), w.valued)
	}
	if o.Has(w.inert) {
		return shell.Unknown()
	}
	scope := s.scope
	if s.Name != "builtin" && s.Name != "command" {
		scope = s.subshell()
	}
	for _, dir := range o.Values(w.chdir) {
		scope.Chdir(s.Path(dir.Text).Text)
	}
	if scripts := o.Values(w.script); scripts != nil {
		return s.script(shell.Posix, scripts[0], scope)
	}
	argv := withoutAssignments(o.After(w.operands), scope)
	if len(argv) == 0 && (s.Name == "su" || s.Name == "sudo") { // a shell that reads its input
		return s.shellOnInput(shell.Posix, scope)
	}
	if len(argv) > 0 && s.Name == "uv" && extension(argv[0].Text) == "py" {
		return s.runFile(argv[0], argv[1:], pythonLanguage, scope)
	}
	return s.run(argv, scope)
}

// withoutAssignments applies the NAME=value words in front of a command, and drops a "--".
func withoutAssignments(argv []word, scope *shell.Scope) []word {
	for len(argv) > 0 {
		if name, value, ok := strings.Cut(argv[0].Text, "="); ok {
			scope.Set(name, []word{argv[0].As(value)})
		} else if argv[0].Text != "--" && argv[0].Text != "-" {
			break
		}
		argv = argv[1:]
	}
	return argv
}

func (s step) xargs() []word {
	o := shell.ParseLeading(s.Args, "-I -J -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter")
	argv, items := o.Operands, shell.Items(s.scope.Load(s.Stdin))
	if at := slices.IndexFunc(argv, func(w word) bool { return w.Text == ":::" }); at >= 0 {
		argv, items = argv[:at], argv[at+1:]
	}
	if len(items) == 0 {
		items = shell.Words(shell.Somewhere)
	}
	placeholder := "{}"
	if given := o.Values("-I -J"); given != nil && given[0].Text != "" {
		placeholder = given[0].Text
	}
	return s.runOnEach(argv, placeholder, items)
}

// runOnEach runs argv with each item in place of the placeholder, or at its end if it has none.
func (s step) runOnEach(argv []word, placeholder string, items []word) []word {
	if len(argv) == 0 {
		return items
	}
	if !slices.ContainsFunc(argv, func(w word) bool { return strings.Contains(w.Text, placeholder) }) {
		return s.runDetached(slices.Concat(argv, items))
	}
	var out []word
	for _, item := range items {
		filled := slices.Clone(argv)
		for i, w := range filled {
			count := strings.Count(w.Text, placeholder)
			if !s.scope.Spend(len(w.Text) + count*len(item.Text)) {
				return nil
			}
			if count > 0 {
				filled[i] = word{Text: strings.ReplaceAll(w.Text, placeholder, item.Text), Origin: w.With(item.Origin)}
			}
		}
		out = append(out, s.runDetached(filled)...)
	}
	return out
}

// runDetached starts argv without the step's input.
func (s step) runDetached(argv []word) []word {
	c := shell.New(argv, s.Syntax, s.Source)
	c.Outer = s.Command
	return s.scope.Child().Run(c)
}

// startBuiltin follows cmd's start, whose first quoted argument is a window title.
func (s step) startBuiltin() []word {
	line := s.CommandLine()
	if titled, ok := strings.CutPrefix(line, `"`); ok {
		_, line, _ = strings.Cut(titled, `"`)
	}
	for line = strings.TrimSpace(line); strings.HasPrefix(line, "/"); line = strings.TrimSpace(line) {
		_, line, _ = strings.Cut(line, " ")
	}
	return s.script(shell.Batch, word{Text: line}, s.subshell())
}

func (s step) startProcess() []word {
	line := shell.Join(s.Param("argumentlist"), " ")
	program := shell.Join(s.Param("filepath"), " ")
	if isURL(program.Text) {
		return nil
	}
	c := shell.New(append([]word{program}, shell.SplitLine(line.Text)...), s.Syntax, s.Source)
	for i := range c.Args {
		c.Args[i].Origin = line.Origin
	}
	c.Line = line.Text
	c.Outer = s.Command
	scope := s.subshell()
	for _, dir := range s.Param("workingdirectory") {
		scope.Chdir(s.Path(dir.Text).Text)
	}
	if !strings.ContainsAny(program.Text, `/\`) { // unlike a command, it may be in the working directory
		s.launch(program, c.Args, scope)
	}
	scope.Run(c)
	return shell.Words(machine.Some)
}
