package trace

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/script/code"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// interpreter follows Python, Node and their kin.
func (s step) interpreter() []word {
	inline, l := wordlist.List("-e -E -p -pe --eval --print"), javaScriptLanguage
	switch s.Name {
	case "python", "py":
		inline = "-c"
		l = pythonLanguage
	case "php":
		inline = "-r"
		l = unreadLanguage
	case "perl", "ruby":
		inline = "-e -E"
		l = unreadLanguage
	}
	if l == javaScriptLanguage && s.HasArg("-e --eval") { // Beside it, -p takes no text.
		inline = "-e --eval"
	}
	o := shell.ParseLeading(s.Args, inline+" -m -W -X -r --require --import --loader --input-type --run")
	if at := slices.IndexFunc(s.Args, func(w word) bool { return w.Text == "-m" }); at >= 0 && o.Has("-m") {
		return s.module(s.Args[at+1:])
	}
	bare := len(s.Args) == 0 || len(s.Args) == 1 && s.HasArg("- -a -q -u")
	s.Prompts = len(s.Stdin) == 0 && (bare || o.Has("-i --interactive") && l != unreadLanguage)
	switch script := o.Operand(0); {
	case o.Has(inline):
		s.inlineCode(l, o.Values(inline), o.Operands)
	case o.Has("--run"):
		s.packageScript(s.subshell(), o.Values("--run")[0].Text, o.Operands, false)
	case o.Has("--check --test -c"):
	case script == "" || script == "-" || s.Name == "php" && s.HasArg("--"):
		s.inlineCode(l, s.Stdin, o.After(1))
	case wordlist.List("manage.py setup.py artisan console rails").Has(shell.Base(script)):
		return s.run(o.Operands, s.subshell())
	case l == unreadLanguage:
		s.inlineCode(l, s.content(o.Operands[:1]), o.After(1))
	case l == javaScriptLanguage && extension(script) == "" && s.written(o.Operands[0]) == nil && !strings.HasPrefix(script, "/dev/"):
		s.runFile(o.Operands[0], o.After(1), l, s.subshell())
		s.runFile(o.Operands[0].As(script+".js"), o.After(1), l, s.subshell())
	default:
		s.runFile(o.Operands[0], o.After(1), l, s.subshell())
	}
	return shell.Unknown(s.Stdin)
}

// module follows python -m, which runs a file of the project or an installed program.
func (s step) module(argv []word) []word {
	if len(argv) > 0 && !wordlist.List("pip pytest venv unittest http.server json.tool").Has(argv[0].Text) {
		for _, ending := range []string{".py", "/__main__.py"} {
			if file := argv[0].As(strings.ReplaceAll(argv[0].Text, ".", "/") + ending); s.scope.Exists(file, s.Syntax, disk.File) == shell.Yes {
				return s.runFile(file, argv[1:], pythonLanguage, s.subshell())
			}
		}
	}
	return s.run(argv, s.subshell())
}

func (s step) deno() []word {
	o := shell.Parse(s.Args, "")
	switch verb := o.Operand(0); {
	case len(o.Operands) < 2:
	case verb == "eval":
		s.inlineCode(javaScriptLanguage, o.Operands[1:2], o.After(2))
	case verb == "run" && isURL(o.Operand(1)):
		s.Code = downloaded()
	case verb == "run":
		s.runFile(o.Operands[1], o.After(2), javaScriptLanguage, s.subshell())
	}
	return shell.Unknown()
}

// inlineCode follows a program whose text is part of the command.
func (s step) inlineCode(l language, pieces, args []word) {
	text := shell.Join(pieces, "\n").Text
	if first, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); shell.IsUnknown(first) { // further on it is a value
		s.Code = append(s.Code, pieces...)
	}
	code.Read(shell.Script{Text: text}, code.Start{Language: dialects()[l], Args: args, Command: s.Command}, s.subshell())
}
