package trace

import (
	"strings"
	"sync"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/script/code"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// language is what a file is written in.
type language int

const (
	unreadLanguage language = iota
	posixLanguage
	powerShellLanguage
	batchLanguage
	pythonLanguage
	javaScriptLanguage
)

var languages = wordlist.Index(func() map[wordlist.List]language {
	return map[wordlist.List]language{
		"sh bash zsh dash ksh ash command":           posixLanguage,
		"ps1 psm1 pwsh powershell":                   powerShellLanguage,
		"bat cmd":                                    batchLanguage,
		"py python uv":                               pythonLanguage,
		"js mjs cjs ts mts cts node tsx bun deno zx": javaScriptLanguage,
	}
})

var syntaxes = sync.OnceValue(func() map[language]shell.Syntax {
	return map[language]shell.Syntax{posixLanguage: shell.Posix, powerShellLanguage: shell.PowerShell, batchLanguage: shell.Batch}
})

func extension(file string) string {
	name := strings.ToLower(shell.Base(file))
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return name[dot+1:]
	}
	return ""
}

// languageOf tells a file's language by its first line, or else by its name.
func languageOf(file, text string) language {
	first, _, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(first, "#!") {
		if extension(file) == "" && !strings.ContainsAny(text, "\x00"+machine.Some) && text != "" {
			return posixLanguage
		}
		return languages()[extension(file)]
	}
	for field := range strings.FieldsSeq(first[len("#!"):]) {
		if name := shell.ProgramName(field); name != "env" && !strings.HasPrefix(name, "-") {
			return languages()[name]
		}
	}
	return unreadLanguage
}

// documents are the files that are opened, not run, when they are launched.
const documents wordlist.List = "pdf png jpg jpeg gif svg html txt md csv json xml zip mp4 docx xlsx"

// launch starts a file, whose extension Windows lets one leave out. It reports whether the file was read.
func (s step) launch(file word, args []word, scope *shell.Scope) bool {
	endings := []string{""}
	if s.Machine.Windows && extension(file.Text) == "" {
		endings = []string{".exe", ".bat", ".cmd", ".ps1", ""}
	}
	for _, ending := range endings {
		named := file.As(file.Text + ending)
		if documents.Has(extension(named.Text)) {
			continue
		}
		start := shell.Join(s.written(named), "\n")
		if s.written(named) == nil {
			if extension(named.Text) == "exe" || !named.Exact() {
				continue
			}
			head, found := s.trace.readFile(s.Path(named.Text), maxFirstLine)
			start.Text = head.Text
			if !found {
				continue
			}
		}
		l := languageOf(named.Text, start.Text)
		if l == unreadLanguage {
			s.Code = append(s.Code, start)
			return false
		}
		if first, _, _ := strings.Cut(start.Text, "\n"); l != batchLanguage || s.Syntax != shell.Batch { // One batch file shares its shell with the next.
			scope = s.newShell(scope)
			scope.StopOnError = strings.HasPrefix(first, "#!") && strings.Contains(first, " -e")
		}
		s.runFile(named, args, l, scope)
		return true
	}
	return false
}

// newShell returns a shell that starts as a process of its own.
func (s step) newShell(parent *shell.Scope) *shell.Scope {
	scope := parent.Child()
	scope.Stdin = s.Stdin
	scope.StopOnError = false
	scope.StopOnUnset = false
	scope.Set("OPTIND", shell.Words("1"))
	return scope
}

// runFile runs a file with arguments in scope. What the command line itself wrote to it is judged as part of that line.
func (s step) runFile(file word, args []word, l language, scope *shell.Scope) []word {
	if s.Switch("whatif") || s.HasArg("-whatif") {
		return shell.Unknown()
	}
	name, positional := scope.Get("0"), scope.Get("@")
	scope.Set("BASH_SOURCE", []word{file})
	if s.Name != "source" && s.Name != "." || l != posixLanguage {
		scope.Set("0", []word{file})
	}
	if l == batchLanguage { // %~dp0 keeps its meaning when the directory changes.
		scope.Set("0", s.absolute([]word{file}))
	}
	if args != nil || scope != s.scope {
		scope.Set("@", args)
	}
	out := s.runContent(file, args, l, scope)
	scope.Land(shell.Return)
	if scope == s.scope {
		scope.Set("0", name)
		scope.Set("@", positional)
	}
	return out
}

func (s step) runContent(file word, args []word, l language, scope *shell.Scope) []word {
	written, out := s.written(file), shell.Unknown()
	if file.Text == "/dev/stdin" {
		written = s.Stdin
	}
	if path := s.Path(file.Text); written == nil || s.trace.appended[path.Key()] {
		out = s.runPath(path, args, l, scope)
	}
	switch syntax, isShell := syntaxes()[l]; {
	case written == nil:
	case isShell:
		return s.script(syntax, shell.Join(written, "\n"), scope)
	default:
		s.inlineCode(l, written, args)
	}
	return out
}

// runPath runs a file that is on the disk.
func (s step) runPath(path machine.Path, args []word, l language, scope *shell.Scope) []word {
	script, found := s.trace.readFile(path, maxScript)
	if !found {
		return shell.Unknown()
	}
	return s.asScript(path.Key()+" "+shell.Join(args, " ").Text, scope, func() []word {
		syntax, isShell := syntaxes()[l]
		switch {
		case isShell && scope.Spend(rereadCost*len(script.Text)):
			out := read(syntax, script, scope)
			if scope != s.scope {
				scope.Finish()
			}
			return shell.Roughly(out)
		case !isShell && !s.Rehearses():
			open := func(file string) (shell.Script, bool) { return s.trace.readFile(s.Path(file), maxScript) }
			code.Read(script, code.Start{Language: dialects()[l], Args: args, Command: s.Command, Open: open}, scope)
		}
		return shell.Unknown()
	})
}

var dialects = sync.OnceValue(func() map[language]code.Language {
	return map[language]code.Language{pythonLanguage: code.Python, javaScriptLanguage: code.JavaScript, unreadLanguage: code.Other}
})
