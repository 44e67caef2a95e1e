package follow

import (
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

// interpreter follows Python, Node and their kin.
func (s step) interpreter() []word {
	inline := words.List("-e -E -p --eval --print")
	switch s.Name {
	case "python", "py":
		inline = "-c"
	case "php":
		inline = "-r"
	case "perl", "ruby":
		inline = "-e -E"
	}
	o := simple.ParseLeading(s.Args, inline+" -m -W -X -r --require --input-type")
	if at := slices.IndexFunc(s.Args, func(w word) bool { return w.Text == "-m" }); at >= 0 && o.Has("-m") {
		return s.run(s.Args[at+1:], s.subshell())
	}
	switch script := o.Operand(0); {
	case o.Has(inline):
		s.inlineCode(o.Values(inline), o.Operands)
	case script == "" || script == "-" || s.Name == "php" && s.HasArg("--"):
		s.inlineCode(s.Stdin, o.After(1))
	case words.List("manage.py setup.py artisan console rails").Has(simple.Base(script)):
		return s.run(o.Operands, s.subshell())
	default:
		s.inlineCode(s.content(o.Operands[:1]), o.After(1))
	}
	return simple.Unknown(s.Stdin)
}

func (s step) deno() []word {
	o := simple.Parse(s.Args, "")
	switch verb := o.Operand(0); {
	case len(o.Operands) < 2:
	case verb == "eval":
		s.inlineCode(o.Operands[1:2], o.After(2))
	case verb == "run" && isURL(o.Operand(1)):
		s.Code = downloaded()
	case verb == "run":
		s.inlineCode(s.content(o.Operands[1:2]), o.After(2))
	}
	return simple.Unknown()
}

// maxStatement is how many tokens are looked at together.
const maxStatement = 256

// inlineCode finds the plain deletes and the shell commands in a program's text.
func (s step) inlineCode(code, args []word) {
	text := simple.Join(code, "\n").Text
	if first, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); simple.IsUnknown(first) { // further on it is a value
		s.Code = append(s.Code, code...)
	}
	if !s.scope.Spend(2 * len(text)) {
		return
	}
	s.scope = s.subshell()
	p := program{step: s, variables: make(map[string][]string)}
	for _, arg := range args {
		p.variables["argv"] = append(p.variables["argv"], arg.Text)
	}
	var statement []token
	depth := 0
	for t := range tokens(text) {
		depth += t.nesting()
		p.usesServer = p.usesServer || serverDrivers.Has(t.text)
		if t.is(";") || t.is("\n") && depth <= 0 || len(statement) == maxStatement {
			p.statement(statement)
			statement = statement[:0]
		} else {
			statement = append(statement, t)
		}
	}
	p.statement(statement)
}

// program is inline code being read, in whichever language.
type program struct {
	step
	variables  map[string][]string // the paths that each may hold
	usesServer bool                // it has loaded a driver for a database server
}

const serverDrivers words.List = "psycopg psycopg2 asyncpg pymysql MySQLdb mysql mysql2 pyodbc pymssql pg mssql"

func (p program) statement(list []token) {
	for i := 0; i+1 < len(list); i++ {
		switch t, next, rest := list[i], list[i+1], list[i+2:]; {
		case t.kind != name:
		case next.is("=") && (i == 0 || list[i-1].is("const let var my")):
			p.variables[t.text] = p.paths(rest)
		case next.is("in of") && i > 0 && list[i-1].is("for const let var"):
			p.variables[t.text] = p.paths(upTo(rest, ":"))
		case next.is("(") && inlineCalls[t.text] != nil && p.scope.Spend(8*len(rest)):
			inlineCalls[t.text](p, upTo(rest, ""))
		case next.kind == literal && t.is("rm_rf rm_r rmtree"): // Ruby and Perl need no parentheses
			p.runOnPaths(list[i+1:], "rm", "-r")
		}
	}
}

var inlineCalls map[string]func(program, []token)

func inlineCallTable() map[words.List]func(program, []token) {
	return map[words.List]func(program, []token){
		"rmtree removeSync emptyDirSync rimraf rimrafSync rm_rf rm_r remove_tree remove_dir remove_entry": program.removeTree,
		"system popen Popen run call check_call check_output execSync spawnSync execFileSync shell_exec":  program.shellCall,

		"rm rmSync rmdir rmdirSync remove unlink unlinkSync": program.remove,

		"open":                    program.open,
		"writeFileSync writeFile": func(p program, args []token) { p.runOnPaths(args, "tee") },
		"chdir":                   func(p program, args []token) { p.runOnPaths(args, "cd") },
		"exec eval":               program.evaluate,
		"execute query":           program.query,
	}
}

func mentions(list []token, names words.List) bool {
	return slices.ContainsFunc(list, func(t token) bool { return t.is(names) })
}

// runOnPaths runs the command that does to the first argument what the call does.
func (p program) runOnPaths(args []token, argv ...string) {
	p.run(simple.Words(slices.Concat(argv, []string{"--"}, p.paths(args))...), p.scope)
}

func (p program) removeTree(args []token) { p.runOnPaths(args, "rm", "-r") }

func (p program) remove(args []token) {
	if mentions(args, "recursive") {
		p.removeTree(args)
	} else {
		p.runOnPaths(args, "rm")
	}
}

func (p program) open(args []token) {
	for _, mode := range literals(args[len(upTo(args, ",")):]) {
		if words.List("w wb w+").Has(mode.Text) {
			p.runOnPaths(args, "tee")
		} else if words.List("a ab a+").Has(mode.Text) {
			p.runOnPaths(args, "tee", "-a")
		}
	}
}

func (p program) evaluate(args []token) {
	switch {
	case mentions(args, "urlopen requests httpx fetch file_get_contents"):
		p.Code = downloaded()
	case mentions(args, "stdin"):
		p.Code = append(p.Code, simple.Unknown(p.scope.Afford(p.Stdin))...)
	case p.Name == "node":
		p.shellCall(args)
	}
}

func (p program) query(args []token) {
	if p.usesServer {
		p.runDetached(append(simple.Words("psql"), literals(args)...))
	}
}

// shellCall follows a command given as one string or as a list of them.
func (p program) shellCall(args []token) {
	switch first := upTo(args, ","); {
	case mentions(args, "["):
		p.runDetached(literals(args))
	case len(first) != 1 || first[0].kind != literal:
	case p.Site.Windows:
		p.script(simple.Batch, word{Text: first[0].text}, p.subshell())
	default:
		p.script(simple.Posix, word{Text: first[0].text}, p.subshell())
	}
}

func literals(list []token) []word {
	var found []word
	for _, t := range list {
		if t.kind == literal {
			found = append(found, word{Text: t.text})
		}
	}
	return found
}
