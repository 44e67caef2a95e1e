package task

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

// makefile is the state of one run of make.
type makefile struct {
	Host
	variables map[string]variable
	fixed     map[string]bool // the variables given on the command line
	exported  []string
	rules     map[string]*rule
	first     string // the default goal
	made      map[string]bool
	stopped   bool

	at         shell.Location // of the line being expanded
	conditions []condition
	current    []*rule // the rules whose recipe is being read
}

type variable struct {
	text     string
	expanded bool
}

type rule struct {
	needs     []string
	recipe    []line
	stem      string
	variables []string // its own assignments
}

// Make follows GNU make on some files, with the goals and assignments of its command line.
func Make(h Host, files []shell.Script, args []string) {
	m := &makefile{Host: h, fixed: map[string]bool{}, rules: map[string]*rule{}, made: map[string]bool{}, variables: map[string]variable{
		"MAKE": {"make", true}, "RM": {"rm -f", true}, "CURDIR": {h.Dir, true}, "SHELL": {"/bin/sh", true},
	}}
	var goals []string
	for _, arg := range args {
		if name, _, _, assigns := cutAssignment(arg); assigns {
			m.assign(arg)
			m.fixed[name] = true
			m.exported = append(m.exported, name)
		} else {
			goals = append(goals, arg)
		}
	}
	m.variables["MAKECMDGOALS"] = variable{strings.Join(goals, " "), true}
	for _, file := range files {
		m.read(file)
	}
	if goals == nil {
		goals = strings.Fields(withoutUnset(m.value(".DEFAULT_GOAL")))
		if len(goals) == 0 {
			goals = []string{m.first}
		}
	}
	for _, goal := range goals {
		m.build(goal)
	}
}

func (m *makefile) read(file shell.Script) {
	if !m.Spend(len(file.Text)) || !m.Enter() {
		return
	}
	defer m.Leave()
	m.variables["MAKEFILE_LIST"] = variable{strings.TrimSpace(m.variables["MAKEFILE_LIST"].text + " " + file.File), true}
	for list := lines(file); len(list) > 0 && m.Spend(len(m.conditions)); list = list[1:] {
		l := list[0]
		text := strings.TrimSpace(continuation().ReplaceAllString(withoutComment(l.text), " "))
		keyword, rest, _ := strings.Cut(strings.ReplaceAll(text, "\t", " "), " ")
		switch {
		case strings.HasPrefix(l.text, "\t") && m.current != nil:
			m.addToRecipe(line{strings.ReplaceAll(l.text[1:], "\n\t", "\n"), l.at})
		case keyword == "define":
			list = m.define(rest, list)
		case text == "" || m.conditional(text) || m.live() == shell.No:
		case wordlist.List("include -include sinclude").Has(keyword):
			for name := range strings.FieldsSeq(m.expand(rest)) {
				if included, ok := m.Read(name); ok {
					m.read(included)
				}
			}
		default:
			m.statement(text, l.at)
		}
	}
}

var continuation = lazy.Regexp(`\s*\\\n\s*`)

func withoutComment(text string) string {
	if at := strings.IndexByte(text, '#'); at == 0 || at > 0 && text[at-1] != '\\' {
		return text[:at]
	}
	return text
}

func (m *makefile) addToRecipe(l line) {
	for _, r := range m.current {
		if m.live() != shell.No && m.Spend(0) {
			r.recipe = append(r.recipe, l)
		}
	}
}

// define reads a variable of several lines, and returns list from its endef on.
func (m *makefile) define(head string, list []line) []line {
	end := slices.IndexFunc(list, func(l line) bool { return strings.TrimSpace(l.text) == "endef" })
	if end < 0 {
		return list[len(list)-1:]
	}
	var body []string
	for _, l := range list[1:end] {
		body = append(body, l.text)
	}
	if m.live() != shell.No {
		m.variables[strings.TrimRight(head, " :?=")] = variable{text: strings.Join(body, "\n")}
	}
	return list[end:]
}

var assignment = lazy.Regexp(`^(?s)((?:export\s+|override\s+)*)([^\s:=#]+?)\s*(:{0,3}=|[?+!]=)\s*(.*)$`)

func cutAssignment(text string) (name, operator, value string, ok bool) {
	if m := assignment().FindStringSubmatch(text); m != nil {
		return m[2], m[3], m[4], true
	}
	return "", "", "", false
}

// assign follows an assignment, and reports whether text is one.
func (m *makefile) assign(text string) bool {
	name, operator, value, ok := cutAssignment(text)
	if !ok {
		return false
	}
	name = m.expand(name)
	if strings.HasPrefix(text, "export") {
		m.exported = append(m.exported, name)
	}
	old, defined := m.variables[name]
	switch {
	case m.fixed[name] && !strings.HasPrefix(text, "override"), operator == "?=" && (defined || m.Get(name) != nil):
	case m.live() == shell.Unsure:
		m.variables[name] = variable{shell.Somewhere, true}
	case operator == "!=":
		m.variables[name] = variable{m.interpreter(m.expand(value)), true}
	case operator == "+=" && old.expanded:
		m.variables[name] = variable{old.text + " " + m.expand(value), true}
	case operator == "+=":
		m.variables[name] = variable{text: strings.TrimSpace(old.text + " " + value)}
	case operator[0] == ':':
		m.variables[name] = variable{m.expand(value), true}
	default:
		m.variables[name] = variable{text: value}
	}
	m.Spend(len(m.variables[name].text))
	return true
}

// statement reads an assignment or the head of a rule.
func (m *makefile) statement(text string, at shell.Location) {
	m.current = nil
	m.at = at
	if m.assign(text) {
		return
	}
	colon := indexOutside(text, ':')
	if colon < 0 {
		if names, exports := strings.CutPrefix(text, "export "); exports {
			m.exported = append(m.exported, strings.Fields(names)...)
		}
		m.expand(text)
		return
	}
	rest := strings.TrimLeft(text[colon:], ": \t")
	needs, inline, _ := strings.Cut(rest, ";")
	_, _, _, assigns := cutAssignment(rest)
	pattern := "" // of a rule of the form "targets: pattern: prerequisites"
	if second := indexOutside(needs, ':'); second > 0 && !assigns {
		pattern = strings.TrimSpace(m.expand(needs[:second]))
		needs = needs[second+1:]
	}
	m.current = []*rule{}
	for target := range strings.FieldsSeq(m.expand(text[:colon])) {
		if m.rules[target] == nil {
			m.rules[target] = &rule{}
		}
		r := m.rules[target]
		m.current = append(m.current, r)
		if assigns {
			r.variables = append(r.variables, rest)
			continue
		}
		if pattern != "" {
			r.stem = substitute(pattern, "%", target)
		}
		r.needs = append(r.needs, strings.Fields(m.expand(needs))...)
		if m.first == "" && target[0] != '.' && !strings.Contains(target, "%") {
			m.first = target
		}
	}
	if inline != "" && !assigns {
		m.addToRecipe(line{inline, at})
	}
}
