// Package trace works out every simple command that a command line would run.
// It gives the text to its shell's reader, sees through wrappers and nested
// shells, and tracks the working directory and what flows through pipes and files.
package trace

import (
	"maps"
	"strings"

	"yesman/internal/guard/effect"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/shell/cmd"
	"yesman/internal/guard/shell/posix"
	"yesman/internal/guard/shell/powershell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

type word = shell.Word

// Result is what a command line would run.
type Result struct {
	Commands []*shell.Command // wrappers come before what they wrap
	// Unread says why some of the text was not read. The list is then partial.
	Unread error
	// Involved is set if the text is more than plain commands in lists and pipelines.
	Involved bool
	Files    []string // the texts of the files that were read
}

// Line follows a command line on a machine. With guessed, the line may be meant for
// another shell, and what this one would refuse runs nothing.
func Line(text string, syntax shell.Syntax, guessed bool, s *machine.Machine) Result {
	if len(text) > shell.MaxLength {
		return Result{Unread: shell.ErrTooLong}
	}
	t := &trace{machine: s}
	reading := &shell.Reading{Start: t.start, Load: t.load, Literal: guessed}
	t.scripts = &shell.Reading{Start: t.start, Load: t.load}
	scope := shell.NewScope(reading, s)
	read(syntax, shell.Script{Text: text}, scope)
	scope.Finish()
	return Result{t.commands, reading.Err, reading.Involved, t.texts}
}

func read(syntax shell.Syntax, script shell.Script, scope *shell.Scope) []word {
	switch syntax {
	case shell.PowerShell:
		return powershell.Read(script, scope)
	case shell.Batch:
		return cmd.Read(script, scope)
	default:
		return posix.Read(script, scope)
	}
}

// trace is what has happened so far.
type trace struct {
	machine  *machine.Machine
	commands []*shell.Command
	effects  effect.Tracker
	files    map[string][]word // what the line itself has written, by path key
	appended map[string]bool   // the files of which that is only the end
	splices  int               // how many of the scripts being read have a download spliced into their text

	readCrontab bool

	scripts *shell.Reading // what the files on the disk share
	texts   []string
	open    []string // the files being run, each with its arguments
}

// step is one command being followed.
type step struct {
	*shell.Command
	scope *shell.Scope
	trace *trace
}

// model follows one kind of program and returns its output.
type model func(step) []word

var models func() map[string]model

// The table is named here because its functions lead back to it.
func init() {
	models = wordlist.Index(func() map[wordlist.List]model {
		table := make(map[wordlist.List]model)
		for _, part := range []map[wordlist.List]model{wrapperModels(), shellModels(), outputModels(), cmdletModels(), transferModels()} {
			maps.Copy(table, part)
		}
		return table
	})
}

func (t *trace) start(c *shell.Command, scope *shell.Scope) []word {
	t.commands = append(t.commands, c)
	s := step{c, scope, t}
	if c.Outer != nil {
		c.Outer.Delegates = true
	}
	if shell.IsUnknown(c.Program.Text) && (c.Program.Downloaded || t.splices > 0) {
		c.Code = downloaded()
	}
	if scope.Literal && foreign(c) {
		c.Name = missingProgram
		c.Args = nil
		c.Status = shell.No
	}
	out := s.follow()
	t.effects.Apply(c, scope)
	if c.Opaque {
		c.Settings = scope.Assigned(settingNames)
	}
	for _, write := range c.Writes {
		s.save(write.Target, out, write.Append)
		if address, ok := strings.CutPrefix(write.Target.Text, "/dev/tcp/"); ok {
			s.send(address, scope.Afford(out))
		}
	}
	return out
}

// settingNames are the variables by which programs are told which database or endpoint to use.
const settingNames wordlist.List = `RAILS_ENV RACK_ENV MIX_ENV NODE_ENV APP_ENV FLASK_ENV ASPNETCORE_ENVIRONMENT DJANGO_SETTINGS_MODULE
	DATABASE_URL PGDATABASE DB_DATABASE DB_NAME DB_CONNECTION AWS_ENDPOINT_URL FIRESTORE_EMULATOR_HOST VAULT_ADDR CONSUL_HTTP_ADDR NOMAD_ADDR`

// missingProgram is the name of a command that its shell does not have.
const missingProgram = "false"

// foreign reports whether c belongs to another shell than the one that reads it.
func foreign(c *shell.Command) bool {
	switch {
	case c.Outer != nil:
		return false
	case c.Syntax != shell.PowerShell && cmdletName().MatchString(c.Program.Text):
		return true
	case c.Syntax == shell.Posix:
		return wordlist.List("rd del erase ri gci copy move ren").Has(c.Name)
	}
	return c.Syntax == shell.Batch && wordlist.List("rm ls ri gci find xargs").Has(c.Name)
}

var cmdletName = lazy.Regexp(`^(?i)(get|set|new|remove|clear|copy|move|rename|invoke|start|stop|restart|out|format|add)-[a-z]+$`)

func (s step) follow() []word {
	m := models()[s.Name]
	isScript := wordlist.List("ps1 bat cmd").Has(extension(s.Program.Text))
	// Only cmd.exe looks for a bare name in the working directory.
	isFile := strings.ContainsAny(s.Program.Text, `/\`) || s.Syntax == shell.Batch && s.Name != "" && (isScript || !cmd.IsBuiltin(s.Name) && !effect.ReadsOnly(s.Command))
	if isFile && (m == nil || isScript) && s.launch(s.Program, s.Args, s.scope) {
		if isScript { // It is not the program of that name.
			s.Name = strings.ToLower(shell.Base(s.Program.Text))
		}
		return shell.Unknown()
	}
	switch {
	case m != nil:
		return m(s)
	case s.Name == "":
		return s.Stdin
	}
	return shell.Unknown(s.Stdin)
}

// save notes that the script writes content to a file.
func (s step) save(file word, content []word, appending bool) {
	if file.Text == "" || file.Text == "/dev/null" {
		return
	}
	if s.trace.files == nil {
		s.trace.files = make(map[string][]word)
		s.trace.appended = make(map[string]bool)
	}
	key := s.Path(file.Text).Key()
	if _, known := s.trace.files[key]; !known || !appending {
		s.trace.appended[key] = appending
	}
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
			all = append(all, word{Text: machine.Some, Origin: shell.Origin{Secret: path.Text}})
		} else {
			all = append(all, word{Text: machine.Some, Origin: shell.Origin{File: s.fileOnHost(path), Read: path.Key()}})
		}
	}
	return all
}

// fileOnHost returns the name by which the file at path can be read later, if it is on the machine of the request.
func (s step) fileOnHost(path machine.Path) string {
	if s.Machine != s.trace.machine {
		return ""
	}
	return path.Text
}

// run starts argv on behalf of the step's command, in scope.
func (s step) run(argv []word, scope *shell.Scope) []word { return s.runAs(s.Syntax, argv, scope) }

func (s step) runAs(syntax shell.Syntax, argv []word, scope *shell.Scope) []word {
	if len(argv) == 0 {
		return nil
	}
	c := shell.New(argv, syntax, s.Source)
	c.Stdin = s.Stdin
	c.Outer = s.Command
	return scope.Run(c)
}

// rereadCost is how much more work it is to read text as a script than to pass it on.
const rereadCost = 8

// script reads code as a script that the step's command runs in scope.
func (s step) script(syntax shell.Syntax, code word, scope *shell.Scope) []word {
	if shell.IsUnknown(strings.TrimSpace(code.Text)) || !scope.Spend(rereadCost*len(code.Text)) {
		s.Code = append(s.Code, code)
		return shell.Unknown([]word{code})
	}
	if code.Downloaded { // it is code only if it lands where a command starts
		s.trace.splices++
		defer func() { s.trace.splices-- }()
	}
	outer := scope.Outer
	scope.Outer = s.Command
	defer func() { scope.Outer = outer }()
	out := read(syntax, shell.Script{Text: code.Text}, scope)
	if scope != s.scope {
		scope.Finish()
	} else {
		s.Status = scope.Status
	}
	return out
}

// subshell returns a new shell that reads the step's input.
func (s step) subshell() *shell.Scope {
	child := s.scope.Child()
	child.Stdin = s.Stdin
	return child
}
