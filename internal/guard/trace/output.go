package trace

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

func outputModels() map[wordlist.List]model {
	return map[wordlist.List]model{
		"echo":                        step.echo,
		"printf":                      step.printf,
		"yes":                         func(step) []word { return shell.Words("y") },
		"pwd get-location":            func(s step) []word { return shell.Words(s.Dir) },
		"whoami logname":              func(s step) []word { return s.scope.Get("USER") },
		"dirname":                     func(s step) []word { return shell.Map(shell.Parse(s.Args, "").Last(), shell.Parent) },
		"basename":                    func(s step) []word { return shell.Narrow(shell.Map(s.Args[:min(len(s.Args), 1)], shell.Base)) },
		"cygpath":                     func(s step) []word { return s.absolute(shell.Parse(s.Args, "").Operands) },
		"realpath readlink greadlink": step.realpath,
		"mktemp new-temporaryfile":    step.mktemp,
		"locate mdfind":               func(s step) []word { return s.entries(listing{folders: shell.Words("/"), filtered: true, deep: true}) },
		"ls dir du":                   step.ls,
		"cat type tac sort uniq more": step.cat,
		"base64":                      step.base64,
		"tee":                         step.tee,
		"git":                         step.git,
		"go pip brew":                 step.toolOutput,
		"pgrep pidof which":           step.pgrep,
		"uname":                       step.uname,
		"ps tasklist":                 step.ps,
		"crontab":                     step.crontab,

		"grep egrep rg findstr":                      step.grep,
		"head tail sed awk cut tr jq xxd od strings": step.filter,
		"tar zip 7z gzip xz zstd gpg openssl":        step.archive,
		"cp mv copy move install":                    step.copyFile,

		"psql mysql mariadb sqlcmd mongosh mongo": step.databaseClient,
	}
}

func (s step) realpath() []word {
	return shell.Map(shell.Parse(s.Args, "").Operands, func(path string) string { return s.Real(path).Text })
}

// crontab notes whether the table has been read before it is replaced.
func (s step) crontab() []word {
	s.Informed = s.trace.readCrontab
	s.trace.readCrontab = s.trace.readCrontab || s.HasArg("-l")
	return shell.Unknown()
}

func (s step) uname() []word {
	switch {
	case len(s.Args) > 1 || len(s.Args) == 1 && s.Args[0].Text != "-s" || !s.InScript:
		return shell.Unknown()
	case s.Machine.Windows:
		return shell.Words("MINGW64_NT-10.0")
	case strings.HasPrefix(s.Machine.Home, "/Users/"):
		return shell.Words("Darwin")
	}
	return shell.Words("Linux")
}

func (s step) echo() []word {
	args := s.Args
	for len(args) > 0 && wordlist.List("-n -e -E -ne -en").Has(args[0].Text) {
		args = args[1:]
	}
	line := shell.Join(args, " ")
	if s.HasArg("-e -ne -en") {
		line.Text = strings.ReplaceAll(line.Text, `\n`, "\n")
	}
	return []word{line}
}

func (s step) printf() []word {
	if len(s.Args) == 0 {
		return nil
	}
	format := strings.Split(strings.NewReplacer(`\n`, "\n", `\0`, "\n").Replace(s.Args[0].Text), "%s")
	var pieces []word
	for args := s.Args[1:]; s.scope.Spend(len(s.Args[0].Text) + 32*len(format)); {
		for i, literal := range format {
			if i > 0 && len(args) > 0 {
				pieces = append(pieces, args[0])
				args = args[1:]
			}
			pieces = append(pieces, word{Text: literal})
		}
		if len(args) == 0 || len(format) == 1 {
			break
		}
	}
	out := shell.Unknown(s.Args)[0].As(shell.Join(pieces, "").Text)
	out.Rough = out.Rough || strings.Contains(out.Text, "%")
	return []word{out}
}

func (s step) mktemp() []word {
	o := shell.Parse(s.Args, "-p --suffix")
	dir := s.Machine.Temp
	if given := o.Values("-p --tmpdir"); given != nil && given[0].Text != "" {
		dir = given[0].Text
	} else if o.Operand(0) != "" && !o.Has("-t --tmpdir") {
		dir = shell.Parent(o.Operand(0))
	}
	return shell.Words(dir + "/" + machine.Some)
}

// toolOutput knows the folders that package managers print.
func (s step) toolOutput() []word {
	switch question := s.Text(); {
	case wordlist.Match("*npm root", question), wordlist.Match("*npm bin", question), question == "yarn bin":
		return shell.Words(s.Dir + "/node_modules")
	case question == "npm prefix":
		return shell.Words(s.Dir)
	case s.HasArg("cache --cache gomodcache gocache store"):
		return shell.Roughly(shell.Words(s.Machine.Home + "/.cache/" + s.Name))
	case s.HasArg("gopath") || wordlist.Match("*npm root -g", question):
		return shell.Words(s.Machine.Home + "/" + machine.Some)
	case s.Name == "brew" && s.HasArg("--prefix"):
		return shell.Words("/usr/local")
	}
	return shell.Unknown()
}

func (s step) git() []word {
	verb, o := shell.Git(s.Args)
	switch {
	case verb == "rev-parse" && o.Has("--show-toplevel"):
		return shell.Words(s.Machine.TopOf(s.Path(".")))
	case verb == "rev-parse" && o.Has("--git-dir --git-common-dir --absolute-git-dir"):
		return shell.Words(s.Machine.TopOf(s.Path(".")) + "/.git")
	case verb == "ls-files", verb == "diff" && o.Has("--name-only"), verb == "status" && o.Has("--porcelain -s --short"):
		return s.entries(listing{filtered: len(o.Operands) > 0 && o.Operand(0) != "HEAD" || o.Has("--diff-filter -d --deleted -i --ignored -u")})
	case verb == "stash" && o.Operand(0) == "list":
		return shell.Words(shell.EveryStash)
	case s.InScript && (verb == "branch" && o.Has("--show-current") || verb == "rev-parse" && o.Has("--abbrev-ref") && o.Operand(0) == "HEAD"):
		if branch := s.trace.effects.Branch(s.Real(".")); branch != "" {
			return shell.Words(branch)
		}
	case verb == "submodule" && o.Operand(0) == "foreach":
		at := slices.IndexFunc(s.Args, func(w word) bool { return w.Text == "foreach" })
		scope := s.subshell()
		scope.Chdir(s.Path(machine.Some).Text)
		s.script(shell.Posix, shell.Join(shell.ParseLeading(s.Args[at+1:], "").Operands, " "), scope)
	}
	return shell.Unknown()
}
