// Package follow works out every simple command that a command line would run.
// It gives the text to its shell's reader, sees through wrappers and nested
// shells, and tracks the working directory and what flows through pipes and files.
package follow

import (
	"maps"
	"strings"

	"yesman/internal/guard/effect"
	"yesman/internal/guard/shell/cmd"
	"yesman/internal/guard/shell/posix"
	"yesman/internal/guard/shell/powershell"
	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
	"yesman/internal/guard/words"
	"yesman/internal/platform/lazy"
)

type word = simple.Word

// Result is what a command line would run.
type Result struct {
	Commands []*simple.Command // wrappers come before what they wrap
	// Unread says why some of the text was not read. The list is then partial.
	Unread error
	// Involved is set if the text is more than plain commands in lists and pipelines.
	Involved bool
	Files    []string // the texts of the files that were read
}

// Line follows a command line on a site. With guessed, the line may be meant for
// another shell, and what this one would refuse runs nothing.
func Line(text string, syntax simple.Syntax, guessed bool, s *site.Site) Result {
	if len(text) > simple.MaxLength {
		return Result{Unread: simple.ErrTooLong}
	}
	t := &trace{site: s}
	reading := &simple.Reading{Start: t.start, Load: t.load, Literal: guessed}
	t.scripts = &simple.Reading{Start: t.start, Load: t.load}
	scope := simple.NewScope(reading, s)
	read(syntax, simple.Script{Text: text}, scope)
	scope.Finish()
	return Result{t.commands, reading.Err, reading.Involved, t.texts}
}

func read(syntax simple.Syntax, script simple.Script, scope *simple.Scope) []word {
	switch syntax {
	case simple.PowerShell:
		return powershell.Read(script, scope)
	case simple.Batch:
		return cmd.Read(script, scope)
	default:
		return posix.Read(script, scope)
	}
}

// trace is what has happened so far.
type trace struct {
	site     *site.Site
	commands []*simple.Command
	effects  effect.Tracker
	files    map[string][]word // what the line itself has written, by path key
	appended map[string]bool   // the files of which that is only the end
	splices  int               // how many of the scripts being read have a download spliced into their text

	readCrontab bool

	scripts *simple.Reading // what the files on the disk share
	texts   []string
	open    []string // the files being run, each with its arguments
}

// step is one command being followed.
type step struct {
	*simple.Command
	scope *simple.Scope
	trace *trace
}

// model follows one kind of program and returns its output.
type model func(step) []word

var models func() map[string]model

// The table is named here because its functions lead back to it.
func init() {
	models = words.Index(func() map[words.List]model {
		table := make(map[words.List]model)
		for _, part := range []map[words.List]model{wrapperModels(), shellModels(), outputModels(), cmdletModels(), transferModels()} {
			maps.Copy(table, part)
		}
		return table
	})
}

func (t *trace) start(c *simple.Command, scope *simple.Scope) []word {
	t.commands = append(t.commands, c)
	s := step{c, scope, t}
	if c.Outer != nil {
		c.Outer.Delegates = true
	}
	if simple.IsUnknown(c.Program.Text) && (c.Program.Downloaded || t.splices > 0) {
		c.Code = downloaded()
	}
	if scope.Literal && foreign(c) {
		c.Name = missingProgram
		c.Args = nil
		c.Status = simple.No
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
const settingNames words.List = `*_ENV *_ENVIRONMENT *DATABASE* DB_* *_URL *_URI *_HOST *_ADDR *ENDPOINT* *_SETTINGS_MODULE`

// missingProgram is the name of a command that its shell does not have.
const missingProgram = "false"

// foreign reports whether c belongs to another shell than the one that reads it.
func foreign(c *simple.Command) bool {
	switch {
	case c.Outer != nil:
		return false
	case c.Syntax != simple.PowerShell && cmdletName().MatchString(c.Program.Text):
		return true
	case c.Syntax == simple.Posix:
		return words.List("rd del erase ri gci copy move ren").Has(c.Name)
	}
	return c.Syntax == simple.Batch && words.List("rm ls ri gci find xargs").Has(c.Name)
}

var cmdletName = lazy.Regexp(`^(?i)(get|set|new|remove|clear|copy|move|rename|invoke|start|stop|restart|out|format|add)-[a-z]+$`)

func (s step) follow() []word {
	m := models()[s.Name]
	isScript := words.List("ps1 bat cmd").Has(extension(s.Program.Text))
	// Only cmd.exe looks for a bare name in the working directory.
	isFile := strings.ContainsAny(s.Program.Text, `/\`) || s.Syntax == simple.Batch && s.Name != "" && (isScript || !cmd.IsBuiltin(s.Name) && !effect.ReadsOnly(s.Command))
	if isFile && (m == nil || isScript) && s.launch(s.Program, s.Args, s.scope) {
		if isScript { // It is not the program of that name.
			s.Name = strings.ToLower(simple.Base(s.Program.Text))
		}
		return simple.Unknown()
	}
	switch {
	case m != nil:
		return m(s)
	case s.Name == "":
		return s.Stdin
	}
	return simple.Unknown(s.Stdin)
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
			all = append(all, word{Text: site.Some, Origin: simple.Origin{Secret: path.Text}})
		} else {
			all = append(all, word{Text: site.Some, Origin: simple.Origin{File: s.fileOnHost(path), Read: path.Key()}})
		}
	}
	return all
}

// fileOnHost returns the name by which the file at path can be read later, if it is on the machine of the request.
func (s step) fileOnHost(path site.Path) string {
	if s.Site != s.trace.site {
		return ""
	}
	return path.Text
}

// run starts argv on behalf of the step's command, in scope.
func (s step) run(argv []word, scope *simple.Scope) []word { return s.runAs(s.Syntax, argv, scope) }

func (s step) runAs(syntax simple.Syntax, argv []word, scope *simple.Scope) []word {
	if len(argv) == 0 {
		return nil
	}
	c := simple.New(argv, syntax, s.Source)
	c.Stdin = s.Stdin
	c.Outer = s.Command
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
	out := read(syntax, simple.Script{Text: code.Text}, scope)
	if scope != s.scope {
		scope.Finish()
	} else {
		s.Status = scope.Status
	}
	return out
}

// subshell returns a new shell that reads the step's input.
func (s step) subshell() *simple.Scope {
	child := s.scope.Child()
	child.Stdin = s.Stdin
	return child
}
