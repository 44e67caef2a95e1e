// Package follow works out every simple command that a command line would run.
// It gives the text to its shell's reader, sees through wrappers and nested
// shells, and tracks the working directory and what flows through pipes and files.
package follow

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"yesman/internal/guard/batch"
	"yesman/internal/guard/posix"
	"yesman/internal/guard/powershell"
	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
	"yesman/internal/guard/words"
)

type word = simple.Word

// ErrBug is a panic while reading. An agent's text must not end the program, so it counts as unread.
var ErrBug = errors.New("the reader failed")

// Commands returns what script would run on a site, wrappers before what they
// wrap. With an error, some of the script was not read, and the list is partial.
func Commands(script string, syntax simple.Syntax, s *site.Site) (commands []*simple.Command, err error) {
	if len(script) > simple.MaxLength {
		return nil, simple.ErrTooLong
	}
	t := &trace{}
	defer func() {
		if cause := recover(); cause != nil {
			commands, err = t.commands, fmt.Errorf("%w: %v", ErrBug, cause)
		}
	}()
	reading := &simple.Reading{Start: t.start}
	read(syntax, script, simple.NewScope(reading, s))
	return t.commands, reading.Err
}

func read(syntax simple.Syntax, script string, scope *simple.Scope) []word {
	switch syntax {
	case simple.PowerShell:
		return powershell.Read(script, scope)
	case simple.Batch:
		return batch.Read(script, scope)
	default:
		return posix.Read(script, scope)
	}
}

// trace is what has happened so far.
type trace struct {
	commands []*simple.Command
	files    map[string][]word // what the script itself has written, by path key
	branch   string            // what it has checked out
	splices  int               // how many of the scripts being read have a download spliced into their text
}

// step is one command being followed.
type step struct {
	*simple.Command
	scope *simple.Scope
	trace *trace
}

// model follows one kind of program and returns its output.
type model func(step) []word

var models map[string]model

// The tables are filled here because their functions lead back to them.
func init() {
	table := make(map[words.List]model)
	for _, part := range []map[words.List]model{wrapperModels(), shellModels(), outputModels(), cmdletModels(), transferModels()} {
		maps.Copy(table, part)
	}
	models, inlineCalls = words.Index(table), words.Index(inlineCallTable())
}

func (t *trace) start(c *simple.Command, scope *simple.Scope) []word {
	t.commands = append(t.commands, c)
	s := step{c, scope, t}
	if simple.IsUnknown(c.Program.Text) && (c.Program.Downloaded || t.splices > 0) {
		c.Code = downloaded()
	}
	var out []word
	if m := models[c.Name]; m != nil {
		out = m(s)
	} else if c.Name == "" {
		out = c.Stdin
	} else {
		out = s.unknownProgram()
	}
	for _, write := range c.Writes {
		s.save(write.Target, out, write.Append)
		if address, ok := strings.CutPrefix(write.Target.Text, "/dev/tcp/"); ok {
			s.send(address, scope.Afford(out))
		}
	}
	return out
}

func (s step) unknownProgram() []word {
	// Only cmd.exe looks for a bare name in the working directory.
	if s.Syntax == simple.Batch || strings.ContainsAny(s.Program.Text, `/\`) {
		s.launch(s.Program)
	}
	return simple.Unknown(s.Stdin)
}

// documents are the files that are opened, not run, when they are launched.
const documents words.List = "*.pdf *.png *.jpg *.jpeg *.gif *.svg *.html *.txt *.md *.csv *.json *.xml *.zip *.mp4 *.docx *.xlsx"

// launch starts a file, whose extension Windows lets one leave out.
func (s step) launch(file word) {
	if len(s.trace.files) == 0 || documents.Matches(strings.ToLower(file.Text)) {
		return
	}
	for _, extension := range []string{"", ".exe", ".bat", ".cmd", ".ps1"} {
		if named := file.As(file.Text + extension); s.written(named) != nil {
			s.runFile(named, nil, simple.Posix)
			return
		}
	}
}

// save notes that the script writes content to a file.
func (s step) save(file word, content []word, appending bool) {
	if file.Text == "" || file.Text == "/dev/null" {
		return
	}
	if s.trace.files == nil {
		s.trace.files = make(map[string][]word)
	}
	key := s.Path(file.Text).Key()
	if !appending {
		delete(s.trace.files, key)
	}
	s.trace.files[key] = append(s.trace.files[key], s.scope.Afford(content)...)
}

// written returns what the script has written to a file, if anything.
func (s step) written(file word) []word {
	if len(s.trace.files) == 0 {
		return nil
	}
	return s.scope.Afford(s.trace.files[s.Path(file.Text).Key()])
}

// content returns what is known of the content of files; "-" is standard input.
func (s step) content(files []word) []word {
	var all []word
	for _, file := range files {
		if file.Text == "-" || file.Text == "/dev/stdin" {
			all = append(all, s.scope.Afford(s.Stdin)...)
		} else if known := s.written(file); known != nil {
			all = append(all, known...)
		} else if path := s.Path(file.Text); file.Text != "" && path.Credential() {
			all = append(all, word{Text: site.Some, Origin: simple.Origin{Secret: path.Text}})
		} else {
			all = append(all, word{Text: site.Some})
		}
	}
	return all
}

// run starts argv on behalf of the step's command, in scope.
func (s step) run(argv []word, scope *simple.Scope) []word { return s.runAs(s.Syntax, argv, scope) }

func (s step) runAs(syntax simple.Syntax, argv []word, scope *simple.Scope) []word {
	if len(argv) == 0 {
		return nil
	}
	c := simple.New(argv, syntax, s.Source)
	c.Stdin, c.Outer = s.Stdin, s.Command
	return scope.Run(c)
}

// rereadCost is how much more work it is to read text as a script than to pass it on.
const rereadCost = 8

// script reads code as a script that the step's command runs in scope.
func (s step) script(syntax simple.Syntax, code word, scope *simple.Scope) []word {
	if simple.IsUnknown(strings.TrimSpace(code.Text)) || !scope.Spend(rereadCost*len(code.Text)) {
		s.Code = append(s.Code, code)
		return simple.Unknown([]word{code})
	}
	if code.Downloaded { // it is code only if it lands where a command starts
		s.trace.splices++
		defer func() { s.trace.splices-- }()
	}
	outer := scope.Outer
	scope.Outer = s.Command
	defer func() { scope.Outer = outer }()
	return read(syntax, code.Text, scope)
}

// subshell returns a new shell that reads the step's input.
func (s step) subshell() *simple.Scope {
	child := s.scope.Child()
	child.Stdin = s.Stdin
	return child
}

// runFile runs a file as code. Its content is known only if the script wrote it.
func (s step) runFile(file word, scope *simple.Scope, usual simple.Syntax) []word {
	code := s.written(file)
	if file.Text == "/dev/stdin" {
		code = s.Stdin
	}
	if code == nil {
		return simple.Unknown()
	}
	script := simple.Join(code, "\n")
	interpreter, _, _ := strings.Cut(script.Text, "\n")
	_, extension, _ := strings.Cut(strings.ToLower(simple.Base(file.Text)), ".")
	switch {
	case extension == "ps1":
		usual = simple.PowerShell
	case extension == "bat" || extension == "cmd":
		usual = simple.Batch
	case scope == nil && extension != "sh" && !strings.HasSuffix(interpreter, "sh"):
		s.Code = append(s.Code, script)
		return simple.Unknown()
	}
	if scope == nil {
		scope = s.subshell()
		scope.Set("@", s.Args)
	}
	return s.script(usual, script, scope)
}
