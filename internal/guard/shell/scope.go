package shell

import (
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/wordlist"
)

// Scope is the state of one shell.
type Scope struct {
	*Reading
	Machine *machine.Machine
	Dir     string
	Outer   *Command // what started the shell
	Stdin   []Word   // what the shell's commands read when nothing is piped to them

	InScript bool // it runs a file on the disk
	Jump     Jump
	// StopOnError is set by set -e and its kin. After StopOnUnset, as by set -u, an unknown variable is not empty.
	StopOnError, StopOnUnset bool

	previousDir string
	pushed      *pushedDir
	vars        map[string][]Word
	replaced    map[string]variable // the values from before the branch that is being tried
	functions   map[functionName]Function
	traps       map[string]func()
	parent      *Scope
}

type variable struct {
	value []Word
	set   bool
}

type pushedDir struct {
	dir   string
	below *pushedDir
}

// NewScope returns a fresh shell on a machine.
func NewScope(r *Reading, s *machine.Machine) *Scope {
	return &Scope{Reading: r, Machine: s, Dir: s.Cwd, previousDir: s.Cwd}
}

// Child returns a subshell, whose changes do not reach s.
func (s *Scope) Child() *Scope {
	child := *s
	child.vars = nil
	child.replaced = nil
	child.functions = nil
	child.traps = nil
	child.parent = s
	child.Jump = NoJump
	return &child
}

// Run starts c in this shell and returns its output.
func (s *Scope) Run(c *Command) []Word {
	c.Machine = s.Machine
	c.Dir = s.Dir
	c.InScript = s.InScript
	if c.Outer == nil {
		c.Outer = s.Outer
	}
	if len(c.Args)+len(c.Writes) > maxArgs {
		s.Fail(ErrTooLong)
		return nil
	}
	s.Afford(c.Args)
	s.Afford(c.Stdin)
	if !s.Spend(len(c.Source)+(argWork+len(s.Dir))*(1+len(c.Args)+len(c.Stdin)+len(c.Writes))) || !s.Enter() {
		return nil
	}
	defer s.Leave()
	out := s.Start(c, s)
	s.Status = c.Status
	return s.Afford(out)
}

// Set gives a variable a value, or an array its values.
func (s *Scope) Set(name string, value []Word) {
	if s.vars == nil {
		s.vars = make(map[string][]Word)
	}
	if _, saved := s.replaced[name]; s.replaced != nil && !saved {
		old, set := s.vars[name]
		s.replaced[name] = variable{old, set}
	}
	s.vars[name] = value
}

// Get returns a variable's values: none if it is not known.
func (s *Scope) Get(name string) []Word {
	switch name {
	case "PWD", "CD":
		return Words(s.Dir)
	case "OLDPWD":
		return Words(s.previousDir)
	}
	for scope := s; scope != nil; scope = scope.parent {
		if value, set := scope.vars[name]; set {
			return s.Afford(value)
		}
	}
	if value := s.Machine.Variable(name); value != "" {
		// The person may have put these folders elsewhere.
		guess := strings.HasPrefix(name, "XDG_") || name == "ONEDRIVE" || name == "KUBECONFIG"
		return []Word{{value, Origin{Doubtful: guess}}}
	}
	if name == "PATH" {
		return Words(machine.Some + "(PATH)")
	}
	return nil
}

// Assigned returns the values that the text has given to the named variables.
func (s *Scope) Assigned(names wordlist.List) (values map[string]string) {
	for scope := s; scope != nil; scope = scope.parent {
		if len(scope.vars) == 0 {
			continue
		}
		for name := range strings.FieldsSeq(string(names)) {
			value, set := scope.vars[name]
			if _, nearer := values[name]; !set || nearer {
				continue
			}
			if values == nil {
				values = make(map[string]string)
			}
			values[name] = Join(s.Afford(value), " ").Text
		}
	}
	return values
}

// Environment is Get for a variable that the environment may have set. One that
// is not known is empty on a command line, and unknown in a script.
func (s *Scope) Environment(name string) []Word {
	value := s.Get(name)
	switch {
	case value == nil && (s.InScript || s.StopOnUnset):
		return []Word{{Somewhere, Origin{Unset: s.InScript}}}
	case value == nil:
		return []Word{{"", Origin{Unset: true, Doubtful: true}}}
	case len(value) == 1 && value[0].Text == "":
		return []Word{{"", value[0].With(Origin{Doubtful: true})}}
	}
	return value
}

// Exists returns whether something lies at a path. With a kind, it must be of that kind.
func (s *Scope) Exists(path Word, syntax Syntax, kind disk.Kind) Truth {
	if !path.Exact() || path.Text == "" || len(path.Text) > MaxDir || strings.Contains(path.Text, "?") {
		return Unsure
	}
	resolved := s.Machine.Resolve(s.Dir, path.Text, syntax == Posix)
	resolved = resolved.Located()
	if kind != disk.Link {
		resolved = resolved.Real()
	}
	switch state := resolved.State(); {
	case state.Kind == disk.Unknown, state.Kind == disk.Missing && path.Doubtful:
		return Unsure
	case kind == disk.Unknown:
		return TruthOf(state.Exists())
	default:
		return TruthOf(state.Kind == kind)
	}
}

// Tested notes that the script checks a variable before it relies on it: an
// unknown one is then not empty, and one that ranged over a listing is filtered.
func (s *Scope) Tested(name string, compared bool) {
	if value := s.Get(name); (value == nil || len(value) == 1 && value[0].Unset && value[0].Text == "") && !s.InScript {
		s.Set(name, Words(Somewhere))
	} else if compared {
		s.Filtered(name)
	}
}

// Filtered notes that a condition picks among the entries that a variable ranges over.
func (s *Scope) Filtered(name string) {
	if value := s.Get(name); value != nil {
		s.Set(name, Narrow(value))
	}
}

// Chdir changes the working directory.
func (s *Scope) Chdir(dir string) {
	if len(dir) > MaxDir {
		s.Fail(ErrTooLong)
		return
	}
	s.previousDir = s.Dir
	s.Dir = dir
	s.Machine.Enter(s.Machine.Resolve("", dir, true))
}

// PushDir remembers the working directory for PopDir.
func (s *Scope) PushDir() { s.pushed = &pushedDir{s.Dir, s.pushed} }

// PopDir returns to the directory that was last remembered.
func (s *Scope) PopDir() {
	if s.pushed != nil {
		s.Chdir(s.pushed.dir)
		s.pushed = s.pushed.below
	}
}
