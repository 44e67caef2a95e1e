package effect

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

// A reader reports whether one use of a program only reads.
type reader func(*shell.Command) bool

func always(*shell.Command) bool { return true }

// unless is for a program that writes, or runs another, only with an argument that matches one of the patterns.
func unless(patterns wordlist.List) reader {
	return func(c *shell.Command) bool {
		return argumentsKnown(c) && !slices.ContainsFunc(c.Args, func(w word) bool { return patterns.Matches(w.Text) })
	}
}

// unlessFlag is unless for short flags, which may come in clusters, and the starts of long ones.
func unlessFlag(letters string, long wordlist.List) reader {
	return func(c *shell.Command) bool {
		return unless(long)(c) && !slices.ContainsFunc(c.Args, func(w word) bool {
			return strings.HasPrefix(w.Text, "-") && !strings.HasPrefix(w.Text, "--") && strings.ContainsAny(w.Text, letters)
		})
	}
}

// only is for a program whose whole list of arguments must be one of the given ones, which are written with + for a space.
func only(lists wordlist.List) reader {
	return func(c *shell.Command) bool { return lists.Has(shell.Join(c.Args, "+").Text) }
}

// argumentsKnown is false if an argument may turn out to be any flag.
func argumentsKnown(c *shell.Command) bool {
	return !slices.ContainsFunc(c.Args, func(w word) bool { return w.Unset || w.Rough || strings.Contains(w.Text, machine.Some) })
}

var readers = wordlist.Index(func() map[wordlist.List]reader {
	return map[wordlist.List]reader{
		`ls dir cat type tac head tail wc nl grep egrep fgrep findstr pwd cd chdir pushd popd echo true false : [ test which where whereis whoami id
	uname hostname printenv stat du df diff cmp comm cut tr paste column fold rev basename dirname realpath readlink od hexdump strings
	md5sum sha1sum sha256sum shasum cksum jq ps pgrep pidof lsof netstat tasklist sleep seq nproc uptime free ver vol fc`: always,

		`get-childitem get-content get-item get-itemproperty get-location get-date get-process get-command get-service get-filehash get-member
	get-nettcpconnection get-psdrive get-acl test-path resolve-path split-path join-path set-location push-location pop-location select-string
	select-object where-object sort-object measure-object group-object compare-object format-table format-list format-wide format-hex
	out-string out-host out-null write-host write-output convertfrom-json convertto-json start-sleep`: always,

		"find":   unless("-delete -exec* -ok* -fprint* -fls"),
		"rg":     unless("--pre* --hostname-bin*"),
		"fd":     unlessFlag("xX", "--exec*"),
		"tree":   unlessFlag("oR", ""),
		"file":   unlessFlag("C", "--co*"),
		"sort":   unlessFlag("oT", "--o* --co* --t* /o* /O* /t* /T*"),
		"date":   unlessFlag("s", "--s*"),
		"printf": unless("-v*"),
		"uniq":   func(c *shell.Command) bool { return argumentsKnown(c) && len(shell.Parse(c.Args, "").Operands) == 0 },
		"sed":    sedPrints,
		"awk":    awkPrints,
		"git":    gitReads,
		"gh":     ghReads,

		"node npm python py pip pip3 cargo rustc dotnet java ruby gcc docker": only("--version -V -version"),
		"go": only("version"),
	}
})

// ReadsOnly reports whether c, leaving its redirections aside, surely changes no file.
func ReadsOnly(c *shell.Command) bool {
	reads := readers()[c.Name]
	if reads == nil || strings.ContainsAny(c.Program.Text, `/\@`) || c.Program.Unset {
		return false
	}
	// A name with an extension may be a script in the working directory.
	return (!strings.Contains(c.Program.Text, ".") || strings.HasSuffix(c.Program.Text, ".exe")) && reads(c)
}

const sedAddress = `(\d+|\$|/[^/\\]*/)`

// sedPrinting is a script that prints, deletes or substitutes in the output, and has no command that writes or runs.
var sedPrinting = lazy.Regexp(`^(\s*(` + sedAddress + `(,\+?` + sedAddress + `)?)?\s*([pdq=]|s/[^/\\\[]*/[^/\\]*/[gpi]*)\s*(;|$))+$`)

func sedPrints(c *shell.Command) bool {
	o := shell.Parse(c.Args, "")
	plain := !slices.ContainsFunc(o.Flags, func(f shell.Flag) bool { return !wordlist.List("-n -E -r").Has(f.Name) })
	return plain && argumentsKnown(c) && len(o.Operand(0)) < shell.MaxDir && sedPrinting().MatchString(o.Operand(0))
}

func awkPrints(c *shell.Command) bool {
	o := shell.Parse(c.Args, "-F")
	plain := !slices.ContainsFunc(o.Flags, func(f shell.Flag) bool { return f.Name != "-F" })
	program := strings.NewReplacer(">=", "", "||", "").Replace(o.Operand(0))
	return plain && argumentsKnown(c) && !strings.ContainsAny(program, ">|@") && !strings.Contains(program, "system")
}

const (
	gitReaders wordlist.List = `status log diff show blame grep ls-files ls-tree rev-parse rev-list describe shortlog cat-file merge-base
		name-rev show-ref for-each-ref diff-tree check-ignore count-objects version --version`
	gitListFlags wordlist.List = "-a -r -v -l -n --all --remotes --verbose --list --show-current --merged --no-merged --contains --sort --format --no-color --color"
)

// gitReads leaves aside that git status may refresh the index, which changes nothing that anyone could want back.
func gitReads(c *shell.Command) bool {
	global := shell.ParseLeading(c.Args, shell.GitValued)
	if slices.ContainsFunc(global.Flags, func(f shell.Flag) bool { return !wordlist.List("-C -P --no-pager --version").Has(f.Name) }) ||
		!unless("--ou* --op* -O* --ext* --textc* --filt*")(c) {
		return false
	}
	verb, o := shell.Git(c.Args)
	lists := !slices.ContainsFunc(o.Flags, func(f shell.Flag) bool { return !gitListFlags.Has(f.Name) })
	switch first := o.Operand(0); verb {
	case "branch", "tag":
		return lists && (len(o.Operands) == 0 || o.Has("--list --contains --merged --no-merged"))
	case "remote":
		return first == "" || first == "get-url"
	case "stash":
		return first == "list" || first == "show"
	case "worktree":
		return first == "list"
	case "reflog":
		return first == "" || first == "show"
	case "config":
		return len(o.Flags) == 1 && o.Has("--get --get-all --get-regexp --list -l")
	}
	return gitReaders.Has(verb) || verb == "" && global.Has("--version")
}

// ghReads knows the commands of GitHub's tool that only print.
func ghReads(c *shell.Command) bool {
	o := shell.Parse(c.Args, "-R --repo -X --method -H --header -q --jq -t --template")
	switch group := o.Operand(0); {
	case !argumentsKnown(c) || o.Has("--web"):
		return false
	case group == "api": // With a field or a body it posts.
		method := shell.Join(o.Values("-X --method"), "").Text
		return strings.EqualFold(method, "get") || method == "" && !o.Has("-f -F --field --raw-field --input")
	case wordlist.List("pr issue run repo release workflow label gist cache secret variable ruleset project auth").Has(group):
		return wordlist.List("view list ls status diff checks watch").Has(o.Operand(1))
	default:
		return group == "search" || group == "status" || group == "" && o.Has("--version")
	}
}
