package task

import (
	"slices"
	"strconv"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

// A variable that nothing defines expands to ${NAME}. The shell then takes it
// for an unknown one of the environment, and a condition takes it for empty.
var unset = lazy.Regexp(`\$\{\w*\}`)

func withoutUnset(text string) string { return unset().ReplaceAllString(text, "") }

func filled(text string) shell.Truth {
	return shell.Word{Text: strings.TrimSpace(withoutUnset(text))}.Filled()
}

// indexOutside returns the first place of c that is not in brackets, or -1.
func indexOutside(text string, c byte) int {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == c && depth == 0:
			return i
		case text[i] == '(' || text[i] == '{':
			depth++
		case text[i] == ')' || text[i] == '}':
			depth--
		}
	}
	return -1
}

func splitArguments(text string) []string {
	var list []string
	for at := indexOutside(text, ','); at >= 0; at = indexOutside(text, ',') {
		list = append(list, text[:at])
		text = text[at+1:]
	}
	return append(list, text)
}

func (m *makefile) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	if !m.Enter() {
		return shell.Somewhere
	}
	defer m.Leave()
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found || rest == "" {
			return out.String()
		}
		reference := rest[:1]
		text = rest[1:]
		if closer := map[string]byte{"(": ')', "{": '}'}[reference]; closer != 0 {
			end := indexOutside(text, closer)
			if end < 0 {
				return shell.Somewhere
			}
			reference = text[:end]
			text = text[end+1:]
		}
		value := m.reference(reference)
		if !m.Spend(len(reference) + len(value)) {
			return shell.Somewhere
		}
		out.WriteString(value)
	}
}

func (m *makefile) reference(text string) string {
	if text == "$" {
		return text
	}
	if name, args, calls := strings.Cut(text, " "); calls && !strings.ContainsAny(name, "$:") {
		return m.function(name, args)
	}
	name, edit, _ := strings.Cut(m.expand(text), ":")
	if from, to, ok := strings.Cut(edit, "="); ok {
		if !strings.Contains(from, "%") {
			from = "%" + from
			to = "%" + to
		}
		return m.each(m.value(name), func(word string) string { return substitute(from, to, word) })
	}
	return m.value(name)
}

var shellName = lazy.Regexp(`^[A-Za-z_]\w*$`)

func (m *makefile) value(name string) string {
	v, defined := m.variables[name]
	switch {
	case v.expanded:
		return v.text
	case defined:
		defer m.restore(name)()
		m.variables[name] = variable{shell.Somewhere, true} // in case it refers to itself
		return m.expand(v.text)
	case m.Get(name) != nil:
		return shell.Join(m.Get(name), " ").Text
	case shellName().MatchString(name):
		return "${" + name + "}"
	}
	return "${_}"
}

func (m *makefile) interpreter(text string) string {
	out, _ := m.Run(shell.Script{Text: text, Location: m.at}, m.Scope)
	return strings.ReplaceAll(out, "\n", " ")
}

func (m *makefile) each(list string, change func(string) string) string {
	var changed []string
	for word := range strings.FieldsSeq(list) {
		word = change(word)
		if !m.Spend(len(word)) {
			break
		} else if word != "" {
			changed = append(changed, word)
		}
	}
	return strings.Join(changed, " ")
}

// only returns the words of list that pass a test.
func (m *makefile) only(list string, passes func(string) bool) string {
	return m.each(list, func(word string) string {
		if passes(word) {
			return word
		}
		return ""
	})
}

func substitute(from, to, word string) string {
	before, after, _ := strings.Cut(from, "%")
	if !wordlist.Match(strings.Replace(from, "%", "*", 1), word) || len(word) < len(before)+len(after) {
		return word
	}
	return strings.Replace(to, "%", word[len(before):len(word)-len(after)], 1)
}

// function evaluates the functions that decide what is expanded. Any function that is not known gives unknown text.
func (m *makefile) function(name, text string) string {
	args := append(splitArguments(text), "", "")
	switch name {
	case "shell":
		return m.interpreter(m.expand(text))
	case "info", "warning", "error": // A Makefile that gives up without a variable is meant to be run with it.
		return ""
	case "if":
		if truth := filled(m.expand(args[0])); truth > shell.Unsure {
			return m.expand(args[1])
		} else if truth < shell.Unsure {
			return m.expand(args[2])
		}
	case "or":
		if first := m.expand(args[0]); filled(first) != shell.No {
			return first
		}
		return m.expand(args[1])
	case "call":
		for i, arg := range args[1:] {
			arg = m.expand(arg)
			defer m.restore(strconv.Itoa(i + 1))()
			m.variables[strconv.Itoa(i+1)] = variable{arg, true}
		}
		return m.value(strings.TrimSpace(args[0]))
	case "foreach":
		defer m.restore(args[0])()
		return m.each(m.expand(args[1]), func(word string) string {
			m.variables[args[0]] = variable{word, true}
			return m.expand(args[2])
		})
	default:
		return m.textFunction(name, m.expand(args[0]), m.expand(args[1]), m.expand(args[2]))
	}
	return shell.Somewhere
}

func (m *makefile) textFunction(name, first, second, third string) string {
	fields := append([]string{""}, strings.Fields(first)...)
	switch name {
	case "strip":
		return strings.TrimSpace(first)
	case "sort":
		return first
	case "wildcard":
		return m.only(first, func(word string) bool {
			return m.Exists(shell.Word{Text: word}, shell.Posix, disk.Unknown) != shell.No
		})
	case "abspath", "realpath":
		return m.each(strings.ReplaceAll(first, "${", machine.Some), func(word string) string {
			return strings.ReplaceAll(m.Machine.Resolve(m.Dir, word, true).Text, `\`, "/")
		})
	case "dir":
		return m.each(first, func(word string) string { return strings.TrimSuffix(shell.Parent(word+"x"), "/") + "/" })
	case "notdir":
		return m.each(first, shell.Base)
	case "firstword":
		return fields[min(1, len(fields)-1)]
	case "lastword":
		return fields[len(fields)-1]
	case "addprefix":
		return m.each(second, func(word string) string { return first + word })
	case "addsuffix":
		return m.each(second, func(word string) string { return word + first })
	case "patsubst":
		return m.each(third, func(word string) string { return substitute(first, second, word) })
	case "subst":
		if first != "" && m.Spend(len(third)*len(second)) {
			return strings.ReplaceAll(third, first, second)
		}
	case "filter", "filter-out":
		if !strings.ContainsAny(first+second, "*"+machine.Some) && m.Spend(len(first)*len(second)) {
			return m.only(second, func(word string) bool {
				matches := slices.ContainsFunc(fields[1:], func(pattern string) bool { return wordlist.Match(strings.Replace(pattern, "%", "*", 1), word) })
				return matches == (name == "filter")
			})
		}
	}
	return shell.Somewhere
}
