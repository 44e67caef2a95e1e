package rules

import (
	"strings"

	"yesman/internal/guard/wordlist"
)

// destructive are the programs that are enough, named in text that cannot be read.
var destructive = wordlist.Index(func() map[wordlist.List]bool {
	return map[wordlist.List]bool{
		`rm rmdir rd del erase ri remove-item rimraf rmtree shred dd mkfs wipefs fdisk sfdisk parted diskpart diskutil format format-volume
	clear-disk robocopy rsync shutdown reboot poweroff halt restart-computer stop-computer dropdb iex invoke-expression chmod chown
	icacls takeown yesman yesmanw -delete -encodedcommand -enc`: true,
	}
})

// destructiveWith are the programs that count only when one of these words follows.
var destructiveWith = wordlist.Index(func() map[wordlist.List]wordlist.List {
	return map[wordlist.List]wordlist.List{
		"git":       "--hard clean checkout restore clear --force -f --mirror --delete",
		"curl wget": "sh bash zsh python python3",

		"psql mysql mariadb sqlcmd invoke-sqlcmd mongo mongosh redis-cli prisma": "drop truncate dropdatabase flushall flushdb reset",
		"terraform tofu pulumi cdk kubectl helm aws gcloud gsutil az gh":         "destroy -destroy delete uninstall rb",
		"npm pnpm yarn bun cargo poetry uv twine gem nuget":                      "publish upload push",
	}
})

// DestructiveProgram returns a destructive program that text names, and where, or "".
// It is for text that cannot be read, and so goes by words alone.
func DestructiveProgram(text string) (program string, at int) {
	named := make(map[string]int)
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		if length := end - start; length >= len("rm") && length <= len("invoke-expression") {
			name := strings.ToLower(text[start:end])
			if destructive()[name] {
				return name, start
			}
			if earlier := followedBy(named, name); earlier != "" {
				return earlier, named[earlier]
			}
			if destructiveWith()[name] != "" {
				named[name] = start
			}
		}
		start = end + 1
	}
	return "", 0
}

// followedBy returns the latest of the named programs that next makes destructive.
func followedBy(named map[string]int, next string) (latest string) {
	for program, at := range named {
		if destructiveWith()[program].Has(next) && (latest == "" || at > named[latest]) {
			latest = program
		}
	}
	return latest
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_'
}
