package simple

import (
	"yesman/internal/guard/words"
)

// RsyncValued are the flags of rsync that take a value.
const RsyncValued words.List = "-e --rsh -f --filter --exclude --include --exclude-from --files-from --chmod --chown --rsync-path"

// GitValued are the flags with a value that git takes before its subcommand.
const GitValued words.List = "-C -c --git-dir --work-tree --namespace"

// EveryStash is the output of git stash list.
const EveryStash = "stash@{*}"

// Git returns git's subcommand and the options that follow it.
func Git(args []Word) (verb string, o Options) {
	global := ParseLeading(args, GitValued)
	verb = global.Operand(0)
	return verb, Parse(global.After(1), gitValued[verb])
}

var gitValued = map[string]words.List{
	"checkout": "-b -B --orphan", "switch": "-c -C", "restore": "-s --source", "clean": "-e --exclude", "push": "-o --push-option --repo",
}
