package follow

import (
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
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
	if s.Name == "deno" {
		return s.deno(o)
	}
	if at := slices.IndexFunc(s.Args, func(w word) bool { return w.Text == "-m" }); at >= 0 && o.Has("-m") {
		return s.run(s.Args[at+1:], s.subshell())
	}
	switch script := o.Operand(0); {
	case o.Has(inline):
		s.inlineCode(o.Values(inline))
	case script == "" || script == "-" || s.Name == "php" && s.HasArg("--"):
		s.inlineCode(s.Stdin)
	case words.List("manage.py setup.py artisan console rails").Has(simple.Base(script)):
		return s.run(o.Operands, s.subshell())
	default:
		s.inlineCode(s.content(o.Operands[:1]))
	}
	return simple.Unknown(s.Stdin)
}

func (s step) deno(o simple.Options) []word {
	rest := simple.ParseLeading(o.After(1), "")
	switch verb := o.Operand(0); {
	case verb == "eval":
		s.inlineCode(rest.Operands)
	case verb == "run" && isURL(rest.Operand(0)):
		s.Code = downloaded()
	case verb == "run" && len(rest.Operands) > 0:
		s.inlineCode(s.content(rest.Operands[:1]))
	}
	return simple.Unknown()
}

// The functions that are followed in inline code.
const (
	treeDeletes   words.List = "rmtree removeSync emptyDirSync rimraf rimrafSync rm_rf rm_r remove_tree remove_dir remove_entry"
	plainDeletes  words.List = "rm rmSync rmdir rmdirSync remove unlink unlinkSync"
	shellCalls    words.List = "system popen Popen run call check_call check_output execSync spawnSync execFileSync shell_exec"
	downloadCalls words.List = "urlopen requests httpx fetch file_get_contents"
)

// inlineCode finds the plain deletes and the shell commands in a program's text.
func (s step) inlineCode(code []word) {
	s.Code = append(s.Code, code...)
	text := simple.Join(code, "\n").Text
	if !s.scope.Spend(len(text)) {
		return
	}
	p := program{step: s, variables: make(map[string]string)}
	var statement []token
	depth := 0
	for t := range tokens(text) {
		depth += t.nesting()
		if !t.is(";") && (!t.is("\n") || depth > 0) && len(statement) < maxStatement {
			statement = append(statement, t)
			continue
		}
		p.statement(statement)
		statement = statement[:0]
	}
	p.statement(statement)
}

// maxStatement is how many tokens are looked at together.
const maxStatement = 256

// program is inline code being read, in whichever language.
type program struct {
	step
	variables map[string]string
}

func (p program) statement(list []token) {
	for i, t := range list {
		if t.kind != name || i+1 == len(list) {
			continue
		}
		switch next := list[i+1]; {
		case next.is("=") && (i == 0 || list[i-1].is("const let var my")):
			p.variables[t.text] = p.path(list[i+2:])
		case next.is("("):
			p.call(t.text, list[i+2:])
		case next.kind == literal && treeDeletes.Has(t.text):
			p.call(t.text, list[i+1:])
		}
	}
}

func (p program) call(function string, rest []token) {
	evaluates := function == "exec" || function == "eval"
	if !evaluates && !treeDeletes.Has(function) && !plainDeletes.Has(function) && !shellCalls.Has(function) || !p.scope.Spend(8*len(rest)) {
		return
	}
	args := upTo(rest, "")
	mentions := func(names words.List) bool {
		return slices.ContainsFunc(args, func(t token) bool { return t.is(names) })
	}
	switch {
	case treeDeletes.Has(function), plainDeletes.Has(function) && mentions("recursive"):
		p.runDetached(simple.Words("rm", "-r", "--", p.path(args)))
	case plainDeletes.Has(function):
		p.runDetached(simple.Words("rm", "--", p.path(args)))
	case evaluates && mentions(downloadCalls):
		p.Code = append(p.Code, downloaded()...)
	case evaluates && mentions("stdin"):
		p.Code = append(p.Code, p.scope.Afford(p.Stdin)...)
	case function != "eval" && len(args) > 0:
		p.shellCall(args)
	}
}

// shellCall follows a command given as one string or as a list of them.
func (p program) shellCall(args []token) {
	var argv []word
	for _, t := range args {
		if t.kind == literal {
			argv = append(argv, word{Text: t.text})
		}
	}
	switch {
	case slices.ContainsFunc(args, func(t token) bool { return t.is("[") }):
		p.runDetached(argv)
	case args[0].kind != literal || len(upTo(args, ",")) > 1:
	case p.Site.Windows:
		p.script(simple.Batch, argv[0], p.subshell())
	default:
		p.script(simple.Posix, argv[0], p.subshell())
	}
}

// path evaluates the expression that list starts with as a path.
func (p program) path(list []token) string {
	list = upTo(list, ",")
	path, glue := "", ""
	for i, t := range list {
		if t.is("+") {
			glue = ""
		} else if part := p.pathPart(t, list[max(i-2, 0):i], path == ""); part != "" && p.scope.Spend(len(path)+len(part)) {
			path, glue = path+glue+part, "/"
		}
	}
	if slices.ContainsFunc(list, func(t token) bool { return t.is("expanduser expand_path") }) && strings.HasPrefix(path, "~") {
		return p.Site.Home + path[1:]
	}
	return path
}

// pathHelpers are the names in a path expression that add nothing to the path.
const pathHelpers words.List = `os path Path pathlib join resolve abspath realpath expanduser expand_path expandvars str require process
	environ getenv get env ENV tempfile File Dir Deno r f`

func (p program) pathPart(t token, before []token, first bool) string {
	follows := func(names words.List) bool {
		return slices.ContainsFunc(before, func(t token) bool { return t.is(names) })
	}
	switch {
	case t.kind == symbol, follows("require"), t.is(pathHelpers):
		return ""
	case follows("environ getenv get env ENV"):
		return simple.Join(p.scope.Get(t.text), " ").Text
	case t.kind == literal:
		return t.text
	case p.variables[t.text] != "":
		return p.variables[t.text]
	case t.is("home homedir"):
		return p.Site.Home
	case t.is("getcwd cwd pwd __dirname"):
		return p.Dir
	case t.is("gettempdir tmpdir"):
		return p.Site.Temp
	case t.is("mkdtemp"):
		return p.Site.Temp + "/" + site.Some
	case t.is("parent"):
		return ".."
	case first:
		return simple.Somewhere
	}
	return site.Some
}
