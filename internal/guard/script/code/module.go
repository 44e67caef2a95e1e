package code

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
)

// maxModules bounds the imports that are looked for.
const maxModules = 64

// module returns what a file of the project declares. Its other statements are
// not followed, since those at the top of a library seldom run on import.
func (p *program) module(name string) (value, bool) {
	if p.open == nil || len(p.modules) >= maxModules || p.language == JavaScript && !strings.HasPrefix(name, ".") {
		return value{}, false
	}
	endings := []string{"", ".js", ".ts", "/index.js"}
	if p.language == Python {
		name = strings.ReplaceAll(strings.TrimLeft(name, "."), ".", "/")
		endings = []string{".py"}
	}
	path := p.absolute(text(p.file() + "/../" + name)).word().Text
	if known, seen := p.modules[path]; seen {
		return known, known.fields != nil
	}
	p.modules[path] = value{}
	for _, ending := range endings {
		if script, found := p.open(path + ending); found && p.Spend(tokenWork*len(script.Text)) {
			p.modules[path] = p.declarations(script)
			return p.modules[path], true
		}
	}
	return value{}, false
}

func (p *program) declarations(script shell.Script) value {
	outer, outerScript, line := p.variables, p.script, p.line
	p.variables = &variables{values: map[string]value{}}
	p.script = script
	p.statements(slices.DeleteFunc(p.parse(script.Text), func(s statement) bool {
		return s.keyword != "def" && s.keyword != "class" && (s.keyword != "" || index(s.head, "= import") < 0)
	}))
	declared := value{fields: p.variables.values, function: p.variables.values["exports"].function}
	p.variables = outer
	p.script = outerScript
	p.line = line
	return declared
}

// importStatement binds the names that an import takes from a file of the project.
func (p *program) importStatement(list []token) {
	var source, names []token
	switch from, at := index(list, "from"), slices.IndexFunc(list, func(t token) bool { return t.is("import") }); {
	case at < 0:
		return
	case from == 0:
		source = list[1:at]
		names = list[at+1:]
	case from > 0:
		source = list[from+1:]
		names = list[1:from]
	default:
		source = append(split(list[1:], "as"), nil)[0]
		names = list[len(list)-1:]
	}
	var dotted strings.Builder
	for _, t := range source {
		dotted.WriteString(t.text)
	}
	name := dotted.String()
	module, found := p.module(name)
	if !found { // A library's names may be given others.
		module = value{name: shell.Base(strings.NewReplacer(".", "/", "node:", "").Replace(name))}
	}
	if len(names) == 0 || !found && !slices.ContainsFunc(list, func(t token) bool { return t.is("as") }) {
		return
	}
	if !list[0].is("from") && !names[0].is("{") {
		p.variables.values[names[len(names)-1].text] = module
		return
	}
	if names[0].is("{ (") {
		names = inner(names)
	}
	for _, part := range split(names, ",") {
		if len(part) > 0 {
			p.variables.values[part[len(part)-1].text] = p.member(module, part[0].text)
		}
	}
}
