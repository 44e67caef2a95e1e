package secret

import (
	"slices"
	"strings"
)

// afterVerbs returns the arguments after the subcommand, which options may precede.
func (p *program) afterVerbs(args []argument) ([]argument, bool) {
	const reach = 8
	for verb := range strings.FieldsSeq(p.verbs) {
		i := slices.IndexFunc(args[:min(len(args), reach)], func(a argument) bool {
			return slices.Contains(strings.Split(verb, "|"), strings.ToLower(a.text))
		})
		if i < 0 {
			return nil, false
		}
		args = args[i+1:]
	}
	return args, true
}

// ownOptions returns the arguments before the command that p starts.
func (p *program) ownOptions(args []argument) []argument {
	end := 0
	for ; end < len(args) && isOption(args[end].text); end++ {
		if has(p.options, args[end].text) || has(p.valued, args[end].text) {
			end++
		}
	}
	return args[:min(end, len(args))]
}

func (p *program) isNeeded(a argument) bool {
	return has(p.needs, a.text) || p.clusters && isCluster(a.text) && strings.Contains(a.text, p.needs[1:2])
}

// valueOffset reports whether word is one of options, and where its value
// starts in it. At offset 0 the value is the next word.
func (p *program) valueOffset(options, word string) (offset int, found bool) {
	for option := range strings.FieldsSeq(options) {
		hasPrefix := strings.HasPrefix(word, option) || option[0] == '/' && strings.HasPrefix(strings.ToLower(word), option)
		isShort := len(option) == 2 && option[0] == '-'
		switch {
		case hasPrefix && len(word) == len(option), isShort && p.clusters && isCluster(word) && strings.HasSuffix(word, option[1:]):
			return 0, true
		case hasPrefix && (word[len(option)] == '=' || word[len(option)] == ':'):
			return len(option) + 1, true
		case hasPrefix && isShort && !isCluster(word) && !isLongOption(word):
			return len(option), true
		}
	}
	return 0, false
}

// isOption takes in the /add and /user:me of Windows programs.
func isOption(word string) bool {
	name, _, _ := strings.Cut(word, ":")
	isSwitch := len(name) > 1 && name[0] == '/' && skip(name, 1, isAlnum) == len(name)
	return len(word) > 1 && word[0] == '-' || isSwitch
}

// isCluster reports whether word may be several short options, as in -fsSL.
func isCluster(word string) bool {
	const longest = 8
	isLetter := func(c byte) bool { return isLower(c) || isUpper(c) }
	return len(word) > 1 && len(word) <= longest && word[0] == '-' && skip(word, 1, isLetter) == len(word)
}

// isLongOption tells -path=a and -kfile from -p or -k with a value.
func isLongOption(word string) bool {
	end := skip(word, 1, func(c byte) bool { return isLower(c) || c == '-' })
	return end == len(word) || word[end] == '='
}

func has(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
