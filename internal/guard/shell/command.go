// Package shell is the model that the shell readers share: simple commands
// with their words expanded, and the state of the shell that runs them.
package shell

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/wordlist"
)

// Syntax is the language that a command was written in.
type Syntax int

// The languages that have a reader.
const (
	Posix Syntax = iota
	PowerShell
	Batch
)

// Command is one program with its arguments, as it would be started.
type Command struct {
	Program Word   // as written, perhaps a path
	Name    string // see ProgramName; for a PowerShell alias, the cmdlet
	Args    []Word
	// Params are a cmdlet's arguments by full parameter name in lower case.
	// A switch that is on has an entry.
	Params map[string][]Word
	Line   string // the arguments as one Windows command line, where the reader knows it
	Stdin  []Word
	Writes []Write // output redirections

	Code      []Word            // what it runs as code
	Sent      []Word            // what it sends to another host
	Saves     []Word            // the files that it downloads to
	Informed  bool              // what it writes was made from what it replaces, so it is an edit
	Opaque    bool              // it may change files in ways that are not known
	Delegates bool              // what it runs is known, and is judged in its place
	Settings  map[string]string // the variables that say which database or endpoint it uses
	Prompts   bool              // it is a shell or an interpreter that waits for typed input
	Changes   []Change
	Git       *GitEffect
	Status    Truth // whether it succeeds

	Syntax  Syntax
	Source  string   // the text that it was read from
	Outer   *Command // the wrapper or shell that starts it
	Machine *machine.Machine
	Dir     string

	At       Location // where Source stands, if that is in a file
	InScript bool     // a file on the disk runs it, and not the command line itself
}

// Write is a redirection of output to a file.
type Write struct {
	Target Word
	Append bool
}

// New returns the command whose program and arguments are argv.
func New(argv []Word, syntax Syntax, source string) *Command {
	c := &Command{Syntax: syntax, Source: source}
	c.SetWords(argv)
	return c
}

// SetWords sets the program and the arguments.
func (c *Command) SetWords(argv []Word) {
	if len(argv) > 0 {
		c.Program, c.Name, c.Args = argv[0], ProgramName(argv[0].Text), argv[1:]
	}
}

// ProgramName returns the name by which tables know a program: lower case,
// without folder, Windows extension or package version.
func ProgramName(program string) string {
	name := strings.ToLower(Base(program))
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && wordlist.List("exe cmd bat com ps1").Has(name[dot+1:]) {
		name = name[:dot]
	}
	if strings.HasPrefix(name, "python") && strings.Trim(name[len("python"):], "0123456789.w") == "" {
		return "python"
	}
	return name
}

// maxPath is as long as systems let a path be. Of a longer one, the start says where it lies.
const maxPath = 4096

// Path resolves text from the command's working directory.
func (c *Command) Path(text string) machine.Path {
	return c.Machine.Resolve(c.Dir, text[:min(len(text), maxPath)], c.Syntax == Posix)
}

// Real is Path with every link followed. Outside Windows, .. leads up from where a link points.
func (c *Command) Real(text string) machine.Path {
	if at := strings.LastIndex(text, "/.."); at > 0 && !c.Machine.Windows && len(text) < MaxDir {
		return c.Real(text[:at]).Join(text[at:]).Real()
	}
	if strings.HasPrefix(text, "..") && c.Syntax == Posix && !c.Machine.Windows {
		return c.Path(".").Real().Join(text[:min(len(text), maxPath)]).Real()
	}
	return c.Path(text).Real()
}

// Rehearses reports whether the command only says what it would do.
func (c *Command) Rehearses() bool {
	return c.Switch("whatif") ||
		c.HasArg("--help -help /? --dry-run --dryrun --dry-run=true --dry-run=client --dry-run=server --what-if --preview-only --pretend")
}

// Vague reports whether a script's path rests on a value that is not known. Such a path holds nothing.
func (c *Command) Vague(path Word) bool {
	if !c.InScript {
		return false
	}
	text := c.Path(path.Text).Text
	if path.Picked { // Its last unknown names are entries of a known folder.
		text = strings.TrimRight(text, `/\`+machine.Some)
	}
	return path.Rough || path.Unset || strings.Contains(text, machine.Some) || strings.Contains(path.Text, machine.Some+"/..") ||
		strings.HasPrefix(path.Text, machine.Some)
}

// HasArg reports whether an argument, in lower case, is one of names.
func (c *Command) HasArg(names wordlist.List) bool {
	return slices.ContainsFunc(c.Args, func(w Word) bool { return names.Has(strings.ToLower(w.Text)) })
}

// Switch reports whether the cmdlet was given the parameter.
func (c *Command) Switch(name string) bool {
	_, on := c.Params[name]
	return on
}

// Param returns the values of the first of the cmdlet's parameters that was given.
func (c *Command) Param(names ...string) []Word {
	for _, name := range names {
		if values, given := c.Params[name]; given {
			return values
		}
	}
	return nil
}

// Paths returns the items that a cmdlet works on: those named, or else those piped in.
func (c *Command) Paths() []Word {
	if c.Switch("path") || c.Switch("literalpath") {
		return c.Param("path", "literalpath")
	}
	return Items(c.Stdin)
}

// Text returns the command's name and arguments with single spaces between them.
func (c *Command) Text() string {
	return strings.TrimSpace(c.Name + " " + Join(c.Args, " ").Text)
}
