package code

import (
	"slices"
	"strconv"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// file returns the path of the program. Inline code stands in the working directory.
func (p *program) file() string {
	if p.script.File == "" {
		return p.Dir + "/[eval]"
	}
	return p.script.File
}

// builtin returns what a name means that the program has not defined.
func (p *program) builtin(name string) value {
	switch name {
	case "True", "true":
		return text("true")
	case "False", "false":
		return text("false")
	case "None", "null", "undefined", "nil":
		return text("")
	case "self", "this":
		return p.self
	case "__name__":
		return text("__main__")
	case "__file__", "__filename":
		return text(p.file())
	case "__dirname":
		return p.absolute(text(p.file() + "/.."))
	case "argv":
		return p.member(value{name: "sys"}, name)
	}
	if name[0] <= '9' && name[0] >= '0' {
		return text(name)
	}
	return value{name: name}
}

func (p *program) member(v value, name string) value {
	if field, known := v.fields[name]; known {
		return field
	}
	switch {
	case v.options:
		return p.option(name)
	case wordlist.List("env environ ENV").Has(v.name) && name != "get" && name != "copy" && name != "fetch":
		return p.environment(name)
	case v.name == "meta" && wordlist.List("url filename").Has(name):
		return text(p.file())
	case v.name == "Dir" && name == "home":
		return text(p.Machine.Home)
	case v.name == "rimraf" && name == "sync":
		return value{name: "rimrafSync"}
	case v.name == "meta" && name == "dirname":
		return p.builtin("__dirname")
	case name == "argv" && wordlist.List("sys process Bun").Has(v.name):
		before := shell.Words(p.file())
		if p.language == JavaScript && p.script.File != "" {
			before = shell.Words("node", p.file())
		}
		return value{words: slices.Concat(before, p.args), list: true}
	case len(v.words) == 0 && !v.list:
	case name == "parent":
		return value{words: shell.Map(v.paths(), shell.Parent)}
	case name == "parents":
		return value{words: v.words, name: name}
	case name == "name" && !v.list:
		return value{words: shell.Map(v.words, shell.Base)}
	case name == "path" || name == "pathname":
		return v
	case name == "length":
		return count(v)
	case v.word().Downloaded:
		return unknown(v)
	}
	return value{name: name}
}

func (p *program) environment(name string) value {
	if p.Get(name) == nil && !p.InScript && p.language != Other { // Python fails, and JavaScript writes "undefined".
		return unset()
	}
	return one(shell.Join(p.Environment(name), " "))
}

func count(v value) value {
	if !v.list || slices.ContainsFunc(v.words, func(w word) bool { return !w.Exact() }) {
		return unknown()
	}
	return text(strconv.Itoa(len(v.words)))
}
