package follow

import (
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
	"yesman/internal/guard/words"
)

func outputModels() map[words.List]model {
	return map[words.List]model{
		"echo":                        step.echo,
		"printf":                      step.printf,
		"yes":                         func(step) []word { return simple.Words("y") },
		"pwd get-location":            func(s step) []word { return simple.Words(s.Dir) },
		"whoami logname":              func(s step) []word { return s.scope.Get("USER") },
		"dirname":                     func(s step) []word { return simple.Map(simple.Parse(s.Args, "").Last(), simple.Parent) },
		"basename":                    func(s step) []word { return simple.Narrow(simple.Map(s.Args[:min(len(s.Args), 1)], simple.Base)) },
		"cygpath":                     func(s step) []word { return s.absolute(simple.Parse(s.Args, "").Operands) },
		"realpath readlink greadlink": step.realpath,
		"mktemp new-temporaryfile":    step.mktemp,
		"locate mdfind":               func(s step) []word { return s.entries(listing{folders: simple.Words("/"), filtered: true, deep: true}) },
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
	return simple.Map(simple.Parse(s.Args, "").Operands, func(path string) string { return s.Real(path).Text })
}

// crontab notes whether the table has been read before it is replaced.
func (s step) crontab() []word {
	s.Informed = s.trace.readCrontab
	s.trace.readCrontab = s.trace.readCrontab || s.HasArg("-l")
	return simple.Unknown()
}

func (s step) uname() []word {
	switch {
	case len(s.Args) > 1 || len(s.Args) == 1 && s.Args[0].Text != "-s" || !s.InScript:
		return simple.Unknown()
	case s.Site.Windows:
		return simple.Words("MINGW64_NT-10.0")
	case strings.HasPrefix(s.Site.Home, "/Users/"):
		return simple.Words("Darwin")
	}
	return simple.Words("Linux")
}

func (s step) echo() []word {
	args := s.Args
	for len(args) > 0 && words.List("-n -e -E -ne -en").Has(args[0].Text) {
		args = args[1:]
	}
	line := simple.Join(args, " ")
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
	out := simple.Unknown(s.Args)[0].As(simple.Join(pieces, "").Text)
	out.Rough = out.Rough || strings.Contains(out.Text, "%")
	return []word{out}
}

func (s step) mktemp() []word {
	o := simple.Parse(s.Args, "-p --suffix")
	dir := s.Site.Temp
	if given := o.Values("-p --tmpdir"); given != nil && given[0].Text != "" {
		dir = given[0].Text
	} else if o.Operand(0) != "" && !o.Has("-t --tmpdir") {
		dir = simple.Parent(o.Operand(0))
	}
	return simple.Words(dir + "/" + site.Some)
}

// toolOutput knows the folders that package managers print.
func (s step) toolOutput() []word {
	switch question := s.Text(); {
	case words.Match("*npm root", question), words.Match("*npm bin", question), question == "yarn bin":
		return simple.Words(s.Dir + "/node_modules")
	case question == "npm prefix":
		return simple.Words(s.Dir)
	case s.HasArg("cache --cache gomodcache gocache store"):
		return simple.Roughly(simple.Words(s.Site.Home + "/.cache/" + s.Name))
	case s.HasArg("gopath") || words.Match("*npm root -g", question):
		return simple.Words(s.Site.Home + "/" + site.Some)
	case s.Name == "brew" && s.HasArg("--prefix"):
		return simple.Words("/usr/local")
	}
	return simple.Unknown()
}

func (s step) git() []word {
	verb, o := simple.Git(s.Args)
	switch {
	case verb == "rev-parse" && o.Has("--show-toplevel"):
		return simple.Words(s.Site.TopOf(s.Path(".")))
	case verb == "rev-parse" && o.Has("--git-dir --git-common-dir --absolute-git-dir"):
		return simple.Words(s.Site.TopOf(s.Path(".")) + "/.git")
	case verb == "ls-files", verb == "diff" && o.Has("--name-only"), verb == "status" && o.Has("--porcelain -s --short"):
		return s.entries(listing{filtered: len(o.Operands) > 0 && o.Operand(0) != "HEAD" || o.Has("--diff-filter -d --deleted -i --ignored -u")})
	case verb == "stash" && o.Operand(0) == "list":
		return simple.Words(simple.EveryStash)
	case s.InScript && (verb == "branch" && o.Has("--show-current") || verb == "rev-parse" && o.Has("--abbrev-ref") && o.Operand(0) == "HEAD"):
		if branch := s.trace.effects.Branch(s.Real(".")); branch != "" {
			return simple.Words(branch)
		}
	case verb == "submodule" && o.Operand(0) == "foreach":
		at := slices.IndexFunc(s.Args, func(w word) bool { return w.Text == "foreach" })
		scope := s.subshell()
		scope.Chdir(s.Path(site.Some).Text)
		s.script(simple.Posix, simple.Join(simple.ParseLeading(s.Args[at+1:], "").Operands, " "), scope)
	}
	return simple.Unknown()
}
