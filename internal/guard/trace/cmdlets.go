package trace

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

func cmdletModels() map[wordlist.List]model {
	return map[wordlist.List]model{
		"get-childitem":                       step.getChildItem,
		"get-item resolve-path":               func(s step) []word { return s.absolute(s.Paths()) },
		"new-item":                            step.newItem,
		"join-path":                           step.joinPath,
		"split-path":                          step.splitPath,
		"get-content":                         func(s step) []word { return s.content(s.Paths()) },
		"write-output":                        func(s step) []word { return slices.Concat(s.Stdin, s.Param("inputobject")) },
		"sort-object group-object out-string": func(s step) []word { return s.Stdin },
		"where-object":                        step.whereObject,
		"select-object":                       step.selectObject,
		"get-process":                         step.getProcess,
		"get-ciminstance":                     step.getCimInstance,
		"get-scheduledtask":                   step.getScheduledTask,
		"new-object":                          func(s step) []word { return slices.Concat(s.Param("argumentlist"), shell.Unknown())[:1] },

		"set-content add-content out-file tee-object": step.setContent,
		"copy-item move-item compress-archive":        step.copyItem,
	}
}

func (s step) newItem() []word {
	return s.absolute([]word{shell.Join(slices.Concat(s.Param("path"), s.Param("name")), "/")})
}

// joinPath gives nothing for a parent that is null, which the cmdlet refuses.
func (s step) joinPath() []word {
	child := shell.Join(slices.Concat(s.Param("childpath"), s.Param("additionalchildpath")), `\`)
	if !s.scope.Spend(len(child.Text) * len(s.Paths())) {
		return nil
	}
	return shell.Map(s.Paths(), func(parent string) string { return strings.TrimRight(parent, `/\`) + `\` + child.Text })
}

func (s step) splitPath() []word {
	if s.Switch("leaf") {
		return shell.Map(s.Paths(), shell.Base)
	}
	return shell.Map(s.Paths(), shell.Parent)
}

func (s step) whereObject() []word {
	if s.readsProcesses() {
		return shell.Roughly([]word{shell.Join(s.Args, " ")})
	}
	switch test := gitTest().FindStringSubmatch(strings.ToLower(shell.Join(s.Args, " ").Text)); {
	case test == nil:
		return shell.Pick(s.Stdin, namePattern(shell.Join(s.Args, " ").Text))
	case test[1] == "eq":
		return shell.Map(s.Stdin, func(entry string) string { return shell.Parent(entry) + "/.git" })
	}
	return s.Stdin
}

var nameTest = lazy.Regexp(`^(?i)[{ ]*(?:\$_\.)?(name|extension) -(?:eq|like) ['"]?([\w.*-]+)['" }]*$`)

// namePattern returns the pattern for the names that a filter picks, if it goes by name alone.
func namePattern(filter string) string {
	test := nameTest().FindStringSubmatch(filter)
	switch {
	case test == nil:
		return ""
	case strings.EqualFold(test[1], "extension"):
		return "*" + test[2]
	}
	return test[2]
}

// gitTest is a filter that picks .git alone, or spares it alone.
var gitTest = lazy.Regexp(`^[{ ]*(?:\$_\.)?name -(eq|ne) ['"]?\.git['" }]*$`)

func (s step) selectObject() []word {
	if s.Param("first", "last", "skip", "skiplast", "index") != nil {
		if s.readsProcesses() {
			return shell.Unknown()
		}
		return shell.Narrow(s.Stdin)
	}
	return s.Stdin
}

// getScheduledTask gives * for all tasks.
func (s step) getScheduledTask() []word {
	if s.Switch("taskname") || s.Switch("taskpath") {
		return shell.Unknown()
	}
	return shell.Words("*")
}

func (s step) setContent() []word {
	content := slices.Concat(s.Stdin, s.Param("value", "inputobject"))
	for _, file := range s.Param("path", "literalpath", "filepath") {
		s.Informed = shell.Unknown(content)[0].Read == s.Path(file.Text).Key()
		s.save(file, content, s.Name == "add-content" || s.Switch("append"))
	}
	return s.Stdin
}

func (s step) copyItem() []word {
	to := shell.Join(s.Param("destination", "destinationpath"), " ")
	if share, remote := strings.CutPrefix(to.Text, `\\`); remote && !wordlist.List("?* wsl*").Matches(share) || s.Switch("tosession") {
		s.send(otherHost, s.content(s.Paths()))
	}
	s.copyContent(s.Paths(), to)
	return nil
}

func (s step) invokeItem() []word {
	for _, file := range s.Paths() {
		s.launch(file, nil, s.scope)
	}
	return nil
}
