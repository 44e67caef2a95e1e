package shell

import (
	"maps"
	"slices"

	"yesman/internal/guard/machine"
)

// Jump is a transfer of control that is under way.
type Jump int

// The jumps, by how much they leave behind.
const (
	NoJump Jump = iota
	Continue
	Break
	Return
	Exit
)

// Land ends a jump that goes no further than limit, and reports whether there was one.
func (s *Scope) Land(limit Jump) bool {
	landed := s.Jump != NoJump && s.Jump <= limit
	if landed {
		s.Jump = NoJump
	}
	return landed
}

// Round runs the body of a loop once, and reports whether the loop goes on.
func (s *Scope) Round(body func()) bool {
	body()
	s.Land(Continue)
	return !s.Land(Break) && s.Jump == NoJump
}

// Branch follows the branch that the condition picks, or both if that is not known. Either may be nil.
func (s *Scope) Branch(condition Truth, then, otherwise func()) {
	if condition < Unsure {
		condition, then, otherwise = condition.Not(), otherwise, then
	}
	switch {
	case s.Jump != NoJump:
	case condition == Unsure:
		s.either(then, otherwise)
	default:
		// A script that gives up without a variable is meant to be run with it.
		s.Jump = s.follow(then)
		if s.Jump >= Return && condition == LikelyYes {
			s.Jump = NoJump
			s.Jump = s.follow(otherwise)
			s.Forks++
		}
	}
}

// either follows two branches. On a command line the second starts where the first ends, unless that one jumps.
func (s *Scope) either(then, otherwise func()) {
	var first, second outcome
	if s.InScript {
		first, second = s.try(then), s.try(otherwise)
		s.merge(first, second)
	} else {
		dir := s.Dir
		first.jump = s.roughly(then)
		if first.jump != NoJump {
			s.Dir = dir
		}
		second.jump = s.roughly(otherwise)
	}
	if first.jump != second.jump {
		s.Forks++
	}
	s.Jump = min(first.jump, second.jump)
	s.Status = Unsure
}

// Chain follows the command after && or ||, if it may run. moved says that the
// command before changed the directory, which is then taken to have succeeded.
func (s *Scope) Chain(and, moved bool, next func()) {
	before, after, dir := s.Status, Unsure, s.Dir
	run := func() {
		next()
		after = s.Status
	}
	if and {
		s.Branch(before, run, nil)
		s.Status = before.And(after)
		return
	}
	s.Branch(before, nil, run)
	s.Status = before.Or(after)
	if moved {
		s.Dir = dir
	}
}

// follow runs a branch, and returns the jump that it ended with instead of making it.
func (s *Scope) follow(branch func()) Jump {
	if branch != nil {
		branch()
	}
	jump := s.Jump
	s.Jump = NoJump
	return jump
}

// roughly is follow for a branch of a command line that may not run. What it
// assigns still counts as a path, but no longer decides a condition.
func (s *Scope) roughly(branch func()) Jump {
	if branch == nil {
		return NoJump
	}
	outer := s.replaced
	s.replaced = make(map[string]variable)
	jump := s.follow(branch)
	assigned := s.replaced
	s.replaced = outer
	for name := range assigned {
		if value := s.vars[name]; len(value) > 0 && name != "@" {
			s.Set(name, Roughly(s.Afford(value)))
		}
	}
	return jump
}

// outcome is the state in which a branch leaves the shell.
type outcome struct {
	set  map[string][]Word
	dir  string
	jump Jump
}

// try runs a branch and takes back what it did to the variables and the working directory.
func (s *Scope) try(branch func()) outcome {
	outer, dir := s.replaced, s.Dir
	s.replaced = make(map[string]variable)
	result := outcome{jump: s.follow(branch), set: make(map[string][]Word, len(s.replaced))}
	for name, old := range s.replaced {
		s.Spend(len(name))
		result.set[name] = s.vars[name]
		if old.set {
			s.vars[name] = old.value
		} else {
			delete(s.vars, name)
		}
	}
	s.replaced = outer
	result.dir = s.Dir
	s.Dir = dir
	return result
}

// merge goes on after one of two branches. A variable on which they differ is unknown.
func (s *Scope) merge(a, b outcome) {
	if a.jump > b.jump {
		a = b
	} else if b.jump > a.jump {
		b = a
	}
	if b.dir != s.Dir {
		a.dir = b.dir
	}
	s.Dir = a.dir
	valueAfter := func(o outcome, name string) []Word {
		if value, set := o.set[name]; set {
			return value
		}
		return s.Get(name)
	}
	changed := maps.Clone(a.set)
	maps.Copy(changed, b.set)
	for name := range changed {
		first, second := valueAfter(a, name), valueAfter(b, name)
		if !slices.EqualFunc(first, second, func(x, y Word) bool { return x.Text == y.Text }) {
			first = []Word{{Text: machine.Some, Origin: Origin{Downloaded: Unknown(first, second)[0].Downloaded}}}
		}
		s.Set(name, first)
	}
}

// Trap sets what runs when the shell gets a signal or ends. A nil action removes it.
func (s *Scope) Trap(signal string, action func()) {
	if s.traps == nil {
		s.traps = make(map[string]func())
	}
	s.traps[signal] = action
}

// Finish ends the shell, and runs its traps with the values of that moment.
func (s *Scope) Finish() {
	if s.traps == nil {
		return
	}
	traps := s.traps
	s.traps = nil
	for _, signal := range slices.Sorted(maps.Keys(traps)) {
		s.Jump = NoJump
		s.follow(traps[signal])
	}
}

// Function is a shell function. It runs in the scope of its caller and returns its output.
type Function func(*Command, *Scope) []Word

type functionName struct {
	syntax Syntax
	name   string
}

// Define declares a function, which shells of the same syntax below this one can call too.
func (s *Scope) Define(syntax Syntax, name string, f Function) {
	if s.functions == nil {
		s.functions = make(map[functionName]Function)
	}
	running := false
	s.functions[functionName{syntax, name}] = func(c *Command, caller *Scope) []Word {
		if running { // One pass through a recursive function shows what it does.
			return caller.Run(c)
		}
		running = true
		defer func() { running = false }()
		return f(c, caller)
	}
}

// Function returns the function of that name, or nil.
func (s *Scope) Function(syntax Syntax, name string) Function {
	for scope := s; scope != nil; scope = scope.parent {
		if f := scope.functions[functionName{syntax, name}]; f != nil {
			return f
		}
	}
	return nil
}
