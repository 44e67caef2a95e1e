package task

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// ruleFor returns the rule that makes target, and what its % stands for.
func (m *makefile) ruleFor(target string) (r *rule, stem string) {
	r = m.rules[target]
	if r != nil {
		return r, r.stem
	}
	m.Spend(len(m.rules))
	for pattern, candidate := range m.rules {
		before, after, wild := strings.Cut(pattern, "%")
		rest, begins := strings.CutPrefix(target, before)
		rest, ends := strings.CutSuffix(rest, after)
		// A rule that matches anything is no more than a fallback for files.
		if wild && begins && ends && pattern != "%" && (r == nil || len(rest) < len(stem)) {
			r, stem = candidate, rest
		}
	}
	return r, stem
}

func (m *makefile) build(target string) {
	r, stem := m.ruleFor(target)
	if r == nil || m.made[target] || m.stopped || strings.Contains(target, machine.Some) || !m.Enter() {
		return
	}
	defer m.Leave()
	m.made[target] = true
	phony := m.rules[".PHONY"] != nil && slices.Contains(m.rules[".PHONY"].needs, target)
	if !phony && len(r.needs) == 0 && m.Exists(shell.Word{Text: target}, shell.Posix, disk.Unknown) == shell.Yes {
		return // It is up to date.
	}
	for _, text := range r.variables {
		name, _, _, _ := cutAssignment(text)
		defer m.restore(name)()
		m.assign(text)
	}
	needs := strings.Fields(strings.ReplaceAll(strings.Join(r.needs, " "), "%", stem))
	for _, need := range needs {
		m.build(need)
	}
	for name, value := range map[string]string{"@": target, "@D": shell.Parent(target), "*": stem, "<": append(needs, "")[0], "^": strings.Join(needs, " ")} {
		m.variables[name] = variable{value, true}
	}
	m.runRecipe(r.recipe)
}

// restore returns a function that gives a variable back the value that it has now.
func (m *makefile) restore(name string) func() {
	old, defined := m.variables[name]
	return func() {
		delete(m.variables, name)
		if defined {
			m.variables[name] = old
		}
	}
}

func (m *makefile) runRecipe(recipe []line) {
	if len(recipe) == 0 || m.stopped {
		return
	}
	scope := m.Child()
	for _, name := range m.exported {
		scope.Set(name, shell.Words(strings.ReplaceAll(m.value(name), "${", shell.Somewhere)))
	}
	if m.rules[".ONESHELL"] != nil {
		recipe = asOne(recipe)
	}
	m.at = recipe[0].at
	m.stopped = !m.runLines(recipe, scope, m.expand)
}
