package task

import (
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/platform/lazy"
)

type justfile struct {
	Host
	variables   map[string]string // expressions, evaluated when they are used
	recipes     map[string]*recipe
	first       string
	interpreter string // the words in front of each line, if it is not for sh
	done        map[string]bool
	stopped     bool
}

type recipe struct {
	parameters []string
	needs      []string // a name, or a name and its arguments in parentheses
	body       []line
}

const justString = `"(?:[^"\\]|\\.)*"|'[^']*'`

var (
	justAssignment = lazy.Regexp(`^(?:(alias|export|set)\s+)?([\w-]+)\s*:=\s*(.*)$`)
	justHead       = lazy.Regexp(`^@?([A-Za-z_][\w-]*)((?:` + justString + `|[^:"'])*):([^#]*)`)
	justWord       = lazy.Regexp(`(?:` + justString + `|\([^)]*\)|[^\s"'(])+`)
	justTerm       = lazy.Regexp(justString + "|`[^`]*`" + `|[\w-]+\((?:[^()]|\([^()]*\))*\)|[\w-]+|\S`)
	interpolation  = lazy.Regexp(`\{\{(.*?)\}\}`)
)

// Just follows just on a justfile, with the assignments, recipes and arguments of its command line.
func Just(h Host, file shell.Script, args []string) {
	j := &justfile{Host: h, variables: map[string]string{}, recipes: map[string]*recipe{}, done: map[string]bool{}}
	j.read(file)
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		j.variables[name] = "'" + value + "'"
	}
	if len(args) == 0 {
		args = []string{j.first}
	}
	for len(args) > 0 && j.recipes[args[0]] != nil {
		parameters := j.recipes[args[0]].parameters
		count := min(len(parameters), len(args)-1)
		if len(parameters) > 0 && strings.ContainsAny(parameters[len(parameters)-1][:1], "*+") {
			count = len(args) - 1
		}
		j.run(args[0], args[1:1+count])
		args = args[1+count:]
	}
}

func (j *justfile) read(file shell.Script) {
	if !j.Spend(8*len(file.Text)) || !j.Enter() {
		return
	}
	defer j.Leave()
	current, aliases, foreign := &recipe{}, map[string]string{}, false
	for _, l := range lines(file) {
		if strings.TrimLeft(l.text, " \t") != l.text {
			current.body = append(current.body, line{strings.TrimLeft(l.text, " \t"), l.at})
		} else if m := justAssignment().FindStringSubmatch(l.text); m != nil {
			j.assign(m[1], m[2], m[3], aliases)
		} else if path, imports := strings.CutPrefix(l.text, "import "); imports {
			if imported, ok := j.Read(strings.Trim(path, `'" `)); ok {
				j.read(imported)
			}
		} else if strings.HasPrefix(l.text, "[") { // A recipe may be for one system only.
			foreign = foreign || strings.Contains(l.text, "windows") && !j.Machine.Windows || j.Machine.Windows && strings.Contains(l.text, "unix")
		} else if m := justHead().FindStringSubmatch(l.text); m != nil {
			current = &recipe{parameters: justWord().FindAllString(m[2], -1), needs: justWord().FindAllString(m[3], -1)}
			if !foreign {
				j.recipes[m[1]] = current
			}
			foreign = false
			if j.first == "" {
				j.first = m[1]
			}
		}
	}
	for alias, name := range aliases {
		j.recipes[alias] = j.recipes[name]
	}
}

func (j *justfile) assign(keyword, name, value string, aliases map[string]string) {
	switch {
	case keyword == "alias":
		aliases[name] = strings.TrimSpace(value)
	case keyword != "set":
		j.variables[name] = value
		if keyword == "export" {
			j.Set(name, shell.Words(j.evaluate(value, nil)))
		}
	case name == "shell" && j.interpreter == "", name == "windows-shell" && j.Machine.Windows:
		j.interpreter = strings.NewReplacer("[", "", "]", "", ",", " ", `"`, "", "'", "").Replace(value)
	}
}

func (j *justfile) run(name string, args []string) {
	r, key := j.recipes[name], name+" "+strings.Join(args, " ")
	if r == nil || j.done[key] || j.stopped || !j.Enter() {
		return
	}
	defer j.Leave()
	j.done[key] = true
	scope, given := j.Child(), map[string]string{}
	scope.Set("@", shell.Words(args...))
	for i, parameter := range r.parameters {
		declared, fallback, optional := strings.Cut(parameter, "=")
		name := strings.TrimLeft(declared, "*+$")
		switch {
		case i == len(r.parameters)-1 && i < len(args):
			given[name] = strings.Join(args[i:], " ")
		case i < len(args):
			given[name] = args[i]
		case optional || declared[0] == '*':
			given[name] = j.evaluate(fallback, given)
		default: // just refuses to run it.
			j.stopped = true
		}
		scope.Set(name, shell.Words(given[name]))
	}
	for _, need := range r.needs {
		call := justWord().FindAllString(strings.Trim(need, "()"), -1)
		for i := 1; i < len(call); i++ {
			call[i] = j.evaluate(call[i], given)
		}
		if len(call) > 0 {
			j.run(call[0], call[1:])
		}
	}
	j.stopped = j.stopped || !j.runBody(r.body, scope, given)
}

func (j *justfile) runBody(body []line, scope *shell.Scope, given map[string]string) bool {
	interpreter := j.interpreter
	if len(body) > 0 && strings.HasPrefix(body[0].text, "#!") {
		if !strings.Contains(body[0].text, "sh") || strings.Contains(body[0].text, "pwsh") {
			return true
		}
		body = asOne(body)
		interpreter = ""
	}
	return j.runLines(body, scope, func(text string) string {
		text = interpolation().ReplaceAllStringFunc(text, func(found string) string { return j.evaluate(found[2:len(found)-2], given) })
		if strings.Contains(interpreter, "powershell") || strings.Contains(interpreter, "pwsh") || strings.HasPrefix(interpreter, "cmd") {
			return interpreter + " '" + strings.ReplaceAll(strings.TrimLeft(text, "@-"), "'", `'\''`) + "'"
		}
		return text
	})
}

// evaluate joins the terms of an expression. Anything but strings, names, some functions, + and / is unknown.
func (j *justfile) evaluate(expression string, given map[string]string) string {
	if !j.Enter() {
		return shell.Somewhere
	}
	defer j.Leave()
	var out strings.Builder
	for _, term := range justTerm().FindAllString(expression, -1) {
		value, isParameter := given[term]
		switch {
		case isParameter, term == "+", term == "(", term == ")":
		case term == "#":
			return out.String()
		case term == "/":
			value = term
		case len(term) > 1 && (term[0] == '"' || term[0] == '\''):
			value = term[1 : len(term)-1]
		case len(term) > 1 && term[0] == '`':
			value, _ = j.Run(shell.Script{Text: term[1 : len(term)-1]}, j.Scope)
		case strings.HasSuffix(term, ")"):
			value = j.function(term, given)
		case j.variables[term] != "":
			value = j.evaluate(j.variables[term], nil)
		default:
			return shell.Somewhere
		}
		if !j.Spend(len(term) + len(value)) {
			return shell.Somewhere
		}
		out.WriteString(value)
	}
	return out.String()
}

func (j *justfile) function(term string, given map[string]string) string {
	name, text, _ := strings.Cut(strings.TrimSuffix(term, ")"), "(")
	args := splitArguments(text)
	for i, arg := range args {
		args[i] = j.evaluate(arg, given)
	}
	switch strings.TrimSuffix(name, "ectory") {
	case "justfile_dir", "invocation_dir", "source_dir":
		return strings.ReplaceAll(j.Dir, `\`, "/")
	case "home_dir":
		return strings.ReplaceAll(j.Machine.Home, `\`, "/")
	case "parent_dir":
		return shell.Parent(args[0])
	case "join":
		return strings.Join(args, "/")
	case "quote":
		return "'" + args[0] + "'"
	case "env", "env_var", "env_var_or_default":
		if value := j.Get(args[0]); value != nil {
			return shell.Join(value, " ").Text
		} else if len(args) > 1 {
			return args[1]
		}
	}
	return shell.Somewhere
}
