package trace

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// listing is a search of folders. Its result is a path for each folder and name:
// * for all entries, a pattern, or machine.Some when another filter picks among them.
type listing struct {
	folders   []word
	names     []string
	below     string // what lies between a folder and the names
	filtered  bool
	filesOnly bool
	deep      bool
	search    func(folder word) *shell.Search // for a listing that can be carried out on the disk
}

func (s step) entries(l listing) []word {
	if len(l.folders) == 0 {
		l.folders = shell.Words(".")
	}
	if len(l.names) == 0 {
		l.names = []string{"*"}
	}
	var found []word
	for _, dir := range l.folders {
		var search *shell.Search
		if l.search != nil {
			search = l.search(dir)
		}
		// The files at the top of a workspace count as a part of it. Those of a folder outside count as all of it.
		filtered := l.filtered || l.filesOnly && !l.deep && !s.Real(dir.Text).Outside()
		for _, name := range l.names {
			entry := dir.As(strings.TrimRight(dir.Text, `/\`) + "/" + l.below + name)
			entry.Deep = entry.Deep || l.deep
			if !s.scope.Spend(len(entry.Text)) {
				return nil
			}
			if filtered {
				entry = shell.Narrow([]word{entry})[0]
			}
			if search != nil {
				own := *search
				own.Text = entry.Text
				entry.Search = &own
			}
			found = append(found, entry)
		}
	}
	return found
}

func (s step) fd() []word {
	own, argv := s.Args, []word(nil)
	if at := slices.IndexFunc(own, func(w word) bool { return wordlist.List("-x -X --exec --exec-batch").Has(w.Text) }); at >= 0 {
		own, argv = own[:at], own[at+1:]
	}
	o := shell.Parse(own, "-t --type -e --extension -E --exclude -d --max-depth")
	filtered := o.Operand(0) != "" && o.Operand(0) != "." || o.Has("-e --extension -E --exclude")
	return s.runOnEach(argv, "{}", s.entries(listing{folders: o.After(1), filtered: filtered, deep: true}))
}

func (s step) forfiles() []word {
	var l listing
	var code word
	for i, arg := range s.Args {
		value := s.Args[min(i+1, len(s.Args)-1)]
		switch strings.ToLower(strings.TrimLeft(arg.Text, "/-")) {
		case "p":
			l.folders = []word{value}
		case "m":
			l.names = []string{value.Text}
		case "d":
			l.filtered = true
		case "s":
			l.deep = true
		case "c":
			code = value
		}
	}
	for _, entry := range s.entries(l) {
		scope := s.subshell()
		scope.Set("FORFILES", []word{entry})
		line := strings.NewReplacer("@path", `"%FORFILES%"`, "@PATH", `"%FORFILES%"`, "@file", `"%FORFILES%"`, "@FILE", `"%FORFILES%"`).Replace(code.Text)
		// Reading it as a line of its own keeps what is known of the entry.
		if _, inner, ok := strings.Cut(line, " /c "); ok {
			line = inner
		}
		s.script(shell.Batch, code.As(line), scope)
	}
	return nil
}

// ls follows ls, du and cmd's dir.
func (s step) ls() []word {
	o := shell.Parse(s.Args, "-I")
	if s.Name == "du" {
		o = shell.Parse(s.Args, "-d --max-depth")
		o.Flags = nil
	} else if s.Syntax == shell.Batch {
		o = shell.ParseSlashed(s.Args)
	}
	if len(o.Operands) == 0 {
		o.Operands = shell.Words("*")
	}
	var found []word
	deep, themselves := o.Has("/s -R"), o.Has("-d")
	for _, operand := range o.Operands {
		operand.Deep = deep
		if !themselves && !strings.Contains(operand.Text, "*") {
			operand.Text += "/*"
		}
		found = append(found, operand)
	}
	return found
}

func (s step) getChildItem() []word {
	l := listing{deep: s.Switch("recurse") || s.Switch("depth")}
	included := s.Param("include")
	if s.Machine.Windows && s.Switch("literalpath") { // Windows PowerShell 5.1 then ignores -Include.
		included = nil
	}
	for _, pattern := range slices.Concat(s.Param("filter"), included) {
		l.names = append(l.names, pattern.Text)
	}
	l.filesOnly = s.Switch("file")
	l.filtered = s.Switch("hidden") ||
		slices.ContainsFunc(s.Param("exclude"), func(w word) bool { return !shell.SparesOnlyGit(w.Text) })
	given := s.Paths()
	if len(given) == 0 {
		given = shell.Words(".")
	}
	var found []word
	for _, dir := range s.absolute(given) {
		each := l
		each.folders = []word{dir}
		if name := shell.Base(dir.Text); strings.Contains(name, "*") {
			each.folders[0].Text = shell.Parent(dir.Text)
			if each.names == nil {
				each.names = []string{name}
			}
		}
		found = append(found, s.entries(each)...)
	}
	if s.Switch("name") {
		return shell.Map(found, shell.Base)
	}
	return found
}

// absolute resolves the paths of items, which keep their place when the directory changes.
func (s step) absolute(paths []word) []word {
	return shell.Map(paths, func(text string) string {
		if shell.OnOtherDrive(text) || shell.IsRegistryKey(text) {
			return text
		}
		return s.Path(text).Text
	})
}
