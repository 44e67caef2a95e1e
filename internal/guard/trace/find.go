package trace

import (
	"slices"
	"strings"
	"time"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

const findFilters wordlist.List = `-mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -empty -user -group -perm -regex -iregex
	-path -ipath -wholename -lname -links -inum -samefile -xtype -nouser`

// maxFindTests is the longest expression that is evaluated on entries.
const maxFindTests = 200

func (s step) find() []word {
	if s.Syntax == shell.Batch && len(s.Stdin) > 0 { // the find of Windows
		return s.grep()
	}
	args, follows := s.Args, 0
	for ; len(args) > 0 && wordlist.List("-H -L -P -E -x").Has(args[0].Text); args = args[1:] {
		follows = max(follows, strings.Index("PHL", args[0].Text[1:]))
	}
	l := listing{deep: true}
	for len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") && args[0].Text != "(" && args[0].Text != "!" {
		l.folders = append(l.folders, args[0])
		args = args[1:]
	}
	expression := args
	// entries lists what reaches the action at the start of rest, or else what is printed.
	entries := func(rest []word) []word {
		l.search = func(dir word) *shell.Search {
			return s.findSearch(dir, expression, len(expression)-len(rest), follows)
		}
		return s.entries(l)
	}
	for negated := false; len(args) > 0; {
		test, rest := args[0].Text, args
		args = args[1:]
		switch test {
		case "-delete":
			s.runDetached(append(shell.Words("rm", "--"), entries(rest)...))
		case "-exec", "-execdir", "-ok", "-okdir":
			end := commandEnd(args)
			s.runOnEach(args[:end], "{}", entries(rest))
			args = args[end:]
		default:
			l.findTest(test, shell.Options{Operands: args}, negated)
		}
		negated = test == "!" || test == "-not"
	}
	if at := slices.IndexFunc(expression, func(w word) bool { return strings.HasPrefix(w.Text, "-print") }); at >= 0 {
		return entries(expression[at:])
	}
	return entries(nil)
}

func commandEnd(args []word) int {
	if end := slices.IndexFunc(args, func(w word) bool { return w.Text == ";" || w.Text == "+" }); end >= 0 {
		return end
	}
	return len(args)
}

// findTest narrows the listing by one of find's tests, which is followed by rest.
func (l *listing) findTest(test string, rest shell.Options, negated bool) {
	value, named := rest.Operand(0), test == "-name" || test == "-iname"
	excluded := negated || rest.Operand(1) == "-prune" && rest.Operand(2) == "-o"
	switch {
	case excluded && shell.SparesOnlyGit(value):
	case named && !excluded:
		l.names = append(l.names, value)
	case test == "-maxdepth":
		l.deep = value != "1" && value != "0"
	case test == "-mindepth" && value != "1" && value != "0":
		l.below = machine.Some + "/"
	case test == "-type" && value == "f":
		l.filesOnly = true
	case named, findFilters.Has(test), test == "-type" && value == "l":
		l.filtered = true
	}
}

// findSearch returns the search for what reaches the word at position action. follows is 1 for -H and 2 for -L.
func (s step) findSearch(dir word, expression []word, action, follows int) *shell.Search {
	if len(expression) > maxFindTests || !dir.Exact() || !s.scope.Spend(len(expression)*len(expression)) {
		return nil
	}
	search := &shell.Search{Dir: s.Path(dir.Text).Located(), Follow: follows == 2 || s.HasArg("-follow")}
	if follows > 0 || search.Follow || strings.HasSuffix(dir.Text, "/") || strings.HasSuffix(dir.Text, ".") {
		search.Dir = s.Real(dir.Text)
	}
	now, compiled := time.Now(), patterns{}
	search.Picks = func(relative string, entry disk.Entry) (shell.Truth, bool) {
		f := finder{expression: expression, action: action, entry: entry, path: dir.Text, reached: shell.No, enter: true, patterns: compiled, now: now}
		if relative != "" {
			f.path, f.depth = strings.TrimSuffix(dir.Text, "/")+"/"+relative, 1+strings.Count(relative, "/")
		}
		if result := f.alternatives(shell.Yes); action == len(expression) {
			f.reached = result
		}
		return f.reached.And(shell.TruthOf(!f.skipped)), f.enter
	}
	return search
}

// grepped returns what grep leaves of a listing that can be carried out.
func grepped(listing word, pattern string, inverted bool) word {
	narrowed, outer, compiled := shell.Narrow([]word{listing})[0], listing.Search, patterns{}
	search := *outer
	search.Text = narrowed.Text
	narrowed.Search = &search
	search.Picks = func(relative string, entry disk.Entry) (shell.Truth, bool) {
		listed, enter := outer.Picks(relative, entry)
		matches := compiled.match(pattern, shell.Parent(listing.Text)+relative)
		if inverted {
			matches = matches.Not()
		}
		return listed.And(matches), enter
	}
	return narrowed
}
