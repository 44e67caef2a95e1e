package shell

import (
	"strings"
	"sync"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

// RsyncValued are the flags of rsync that take a value.
const RsyncValued wordlist.List = "-e --rsh -f --filter --exclude --include --exclude-from --files-from --chmod --chown --rsync-path"

// GitValued are the flags with a value that git takes before its subcommand.
const GitValued wordlist.List = "-C -c --git-dir --work-tree --namespace"

// Processes is the output of ps. Filtered by a name, it becomes that name, as from pgrep.
const Processes = machine.Some + "processes"

// EveryStash is the output of git stash list.
const EveryStash = "stash@{*}"

// Git returns git's subcommand and the options that follow it.
func Git(args []Word) (verb string, o Options) {
	global := ParseLeading(args, GitValued)
	verb = global.Operand(0)
	return verb, Parse(Unabbreviated(global.After(1), gitLong()[verb]), gitValued()[verb])
}

// Unabbreviated spells out each argument that is the start of just one of the long options.
func Unabbreviated(args []Word, options wordlist.List) []Word {
	if options == "" {
		return args
	}
	return Map(args, func(text string) string {
		name, _, _ := strings.Cut(text, "=")
		if len(name) <= len("--") || !strings.HasPrefix(name, "--") || options.Has(name) {
			return text
		}
		var fitting []string
		for option := range strings.FieldsSeq(string(options)) {
			if strings.HasPrefix(option, name) {
				fitting = append(fitting, option)
			}
		}
		if len(fitting) != 1 {
			return text
		}
		return fitting[0] + text[len(name):]
	})
}

// gitLong has the long options that matter, and those that make a start of them ambiguous.
var gitLong = sync.OnceValue(func() map[string]wordlist.List {
	return map[string]wordlist.List{
		"reset":    "--hard --help --soft --mixed --merge --keep --recurse-submodules",
		"checkout": "--force --patch --ours --theirs --orphan --overlay --track --progress",
		"switch":   "--force --force-create --discard-changes --detach --create",
		"restore":  "--staged --source --worktree --patch --ours --theirs --progress",
		"clean":    "--force --dry-run --interactive --exclude",
		"rm":       "--force --cached --dry-run",
		"worktree": "--force",
		"branch":   "--delete --force --format",
		"push":     "--force --force-with-lease --force-if-includes --follow-tags --mirror --delete --dry-run --prune --progress --porcelain --all --atomic --branches --tags --thin",

		"checkout-index": "--force --all --prefix",
		"read-tree":      "--reset --recurse-submodules",
	}
})

var gitValued = sync.OnceValue(func() map[string]wordlist.List {
	return map[string]wordlist.List{
		"checkout": "-b -B --orphan", "switch": "-c -C", "restore": "-s --source", "clean": "-e --exclude", "push": "-o --push-option --repo",
	}
})

// SparesOnlyGit reports whether exclusions leave out git's own files at most, and so leave the work itself to be listed.
func SparesOnlyGit(patterns ...string) bool {
	for _, pattern := range patterns {
		name := strings.TrimPrefix(strings.TrimPrefix(strings.Trim(strings.ReplaceAll(pattern, `\`, ""), `^$"'`), "./"), "*/")
		if !wordlist.List(". .. .git .git/ .git/* .git* *.git* .gitignore .gitattributes").Has(name) {
			return false
		}
	}
	return true
}

var gitTest = lazy.Regexp(`^[\[ (]*\S+ +(=|==|!=|-eq|-ne) +['"]?(\./)?\.git['"\] )]*$`)

// TestsOnlyGit reports whether a condition only compares a name with .git, and so picks either that or all of the work.
func TestsOnlyGit(condition string) bool {
	return len(condition) < MaxDir && strings.Contains(condition, ".git") && gitTest().MatchString(condition)
}
