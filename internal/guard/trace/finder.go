package trace

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// finder evaluates find's expression on one entry.
type finder struct {
	expression []word
	at, action int
	now        time.Time
	patterns   patterns

	entry disk.Entry
	path  string
	depth int

	reached        shell.Truth // whether the entry comes to the action
	enter, skipped bool
}

func (f *finder) peek() string { return shell.Options{Operands: f.expression}.Operand(f.at) }

func (f *finder) next() string {
	f.at++
	return shell.Options{Operands: f.expression}.Operand(f.at - 1)
}

// alternatives evaluates tests joined by -o. live is whether find gets that far.
func (f *finder) alternatives(live shell.Truth) shell.Truth {
	result := shell.No
	for {
		all := shell.Yes
		for f.at < len(f.expression) && !wordlist.List("-o -or )").Has(f.peek()) {
			all = all.And(f.test(live.And(result.Not()).And(all)))
		}
		result = result.Or(all)
		if f.next() == ")" || f.at > len(f.expression) {
			return result
		}
	}
}

func (f *finder) test(live shell.Truth) shell.Truth {
	if f.at == f.action {
		f.reached = live
	}
	switch test := f.next(); test {
	case "(":
		return f.alternatives(live)
	case "!", "-not":
		return f.test(live).Not()
	case "-prune":
		f.enter = f.enter && live != shell.Yes
	case "-maxdepth", "-mindepth":
		limit, _ := strconv.Atoi(f.next())
		f.skipped = f.skipped || test == "-maxdepth" && f.depth > limit || test == "-mindepth" && f.depth < limit
		f.enter = f.enter && (test == "-mindepth" || f.depth < limit)
	case "-exec", "-execdir", "-ok", "-okdir":
		f.at += commandEnd(f.expression[min(f.at, len(f.expression)):]) + 1
		return shell.Unsure
	case "-a", "-and", "-delete", "-print", "-print0", "-depth", "-xdev", "-mount", "-follow", "-ls", "-true":
	case "-empty":
		if f.entry.Kind == disk.Folder { // An empty folder is no loss.
			return shell.No
		}
		return shell.TruthOf(f.entry.Size == 0)
	default:
		if !strings.HasPrefix(f.peek(), "-") || findFilters.Has(test) {
			return f.valueTest(test, f.next())
		}
		return shell.Unsure
	}
	return shell.Yes
}

var findKinds = sync.OnceValue(func() map[disk.Kind]string {
	return map[disk.Kind]string{disk.File: "f", disk.Folder: "d", disk.Link: "l", disk.Junction: "l"}
})

func (f *finder) valueTest(test, value string) shell.Truth {
	if strings.Contains(value, machine.Some) {
		return shell.Unsure
	}
	name, path := shell.Base(f.path), f.path
	if wordlist.List("-iname -ipath").Has(test) {
		test, value, name, path = "-"+test[2:], strings.ToLower(value), strings.ToLower(name), strings.ToLower(path)
	}
	age := f.now.Sub(f.entry.Modified)
	switch test {
	case "-name":
		return shell.TruthOf(wordlist.Like(value, name))
	case "-path", "-wholename":
		return shell.TruthOf(wordlist.Like(value, path))
	case "-type":
		return shell.TruthOf(findKinds()[f.entry.Kind] != "" && strings.Contains(value, findKinds()[f.entry.Kind]))
	case "-regex", "-iregex":
		return f.patterns.match("^(?"+strings.Trim(test, "-regx")+":"+value+")$", path)
	case "-newer", "-newermt":
		if f.entry.Modified.IsZero() {
			return shell.No
		}
	case "-mtime":
		return compareAmount(value, int64(age/(24*time.Hour)))
	case "-mmin":
		return compareAmount(value, int64(age/time.Minute))
	case "-size":
		number := strings.TrimRight(value, "ckMG")
		if unit := map[string]int64{"": 512, "c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[value[len(number):]]; unit > 0 {
			return compareAmount(number, (f.entry.Size+unit-1)/unit)
		}
	}
	return shell.Unsure
}

// compareAmount evaluates +n, -n or n.
func compareAmount(test string, amount int64) shell.Truth {
	n, err := strconv.ParseInt(strings.TrimLeft(test, "+-"), 10, 64)
	if err != nil {
		return shell.Unsure
	}
	return shell.TruthOf(test[0] == '+' && amount > n || test[0] == '-' && amount < n || test[0] >= '0' && amount == n)
}

// patterns keeps the regular expressions of a search, each compiled once.
type patterns map[string]*regexp.Regexp

// basicSyntax turns the groups of find and grep into those of package regexp.
var basicSyntax = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|")
})

func (p patterns) match(pattern, text string) shell.Truth {
	if _, seen := p[pattern]; !seen && len(pattern) < maxFindTests {
		p[pattern], _ = regexp.Compile(basicSyntax().Replace(pattern))
	}
	if p[pattern] == nil {
		return shell.Unsure
	}
	return shell.TruthOf(p[pattern].MatchString(text))
}
