// Package powershell reads PowerShell into simple commands. The parser turns
// text into functions, which are then run against the state of a shell. It is
// lenient: only a quote or a bracket that does not pair up is an error.
package powershell

import (
	"cmp"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

type word = shell.Word

// value is the result of an expression. The zero value is nothing, or not known.
type value struct {
	words []word
	null  bool             // it is known to be $null
	list  bool             // an array, even if of one element
	table map[string]value // a hashtable
	block *block
	store func(value) // assigns to the variable or the member that it was read from
}

func text(s string) value { return value{words: shell.Words(s)} }

func unknown(from ...value) value {
	lists := make([][]word, len(from))
	for i, v := range from {
		lists[i] = v.words
	}
	return value{words: shell.Unknown(lists...)}
}

// joined returns v as it appears inside a string.
func (v value) joined() word {
	if v.words == nil {
		return word{Origin: shell.Origin{Doubtful: true, Unset: !v.null}}
	}
	return shell.Join(v.words, " ")
}

func (v value) isTrue() bool { return v.words != nil && !wordlist.List("false 0").Has(v.joined().Text) }

// contents returns the words of v, or of the values in a hashtable.
func (v value) contents() []word {
	if v.table == nil {
		return v.words
	}
	var all []word
	for _, key := range v.keys() {
		all = append(all, v.table[key].words...)
	}
	return all
}

func (v value) roughly() value {
	if v.words != nil {
		v.words = shell.Roughly(v.words)
	}
	return v
}

func (v value) mapped(change func(string) string) value {
	return value{words: shell.Map(v.words, change), list: v.list}
}

// expr is parsed code, ready to run.
type expr func(*session) value

func constant(v value) expr { return func(*session) value { return v } }

// block is a script block or the body of a function.
type block struct {
	parameters []parameter
	body       expr

	stored, ran, running bool
}

// returning runs the body for one item of a pipeline, which a return ends.
func (b *block) returning(sh *session) value {
	defer sh.Land(shell.Return)
	b.ran = true
	return b.body(sh)
}

type parameter struct {
	name     string
	fallback expr
	isSwitch bool
	piped    bool // it takes what is piped in
}

func newParameter(name, attributes string) parameter {
	p := parameter{name, constant(value{null: true}), strings.Contains(attributes, "[switch]"), strings.Contains(attributes, "valuefrompipeline")}
	if p.isSwitch {
		p.fallback = constant(text("false"))
	} else if p.piped || strings.Contains(attributes, "mandatory") && !strings.Contains(attributes, "$false") {
		p.fallback = constant(text(shell.Somewhere))
	}
	return p
}

type session struct {
	*shell.Scope
	objects   map[string]value  // variables that hold more than words
	functions map[string]*block // and methods, under a name that starts with a dot
	stored    *[]*block

	piped  []word         // the input of the function being called
	file   string         // the script's path, if it is a file
	at     shell.Location // of the statement being run
	moved  bool           // the last statement changed the directory
	thrown bool           // the jump under way is an error, which a catch ends
}

// Read runs script in scope, in thought only, and returns its output. The arguments of a file are in the variable @.
func Read(script shell.Script, scope *shell.Scope) []shell.Word {
	p := parser{src: script.Text, reading: scope.Reading, script: script, lines: shell.Lines{Text: script.Text}}
	program := p.statements(0)
	if p.failed && scope.Literal { // PowerShell runs nothing of a text that it cannot parse.
		return nil
	}
	sh := &session{Scope: scope, objects: map[string]value{}, functions: map[string]*block{}, file: script.File, stored: new([]*block)}
	defer sh.runStored()
	if script.File == "" && p.declared == nil {
		return program(sh).words
	}
	return sh.invoke(&block{parameters: p.declared, body: program}, argumentsOf(scope.Get("@"))).words
}

// argumentsOf is the inverse of flatten, as far as words tell.
func argumentsOf(list []word) []argument {
	args := make([]argument, len(list))
	for i, w := range list {
		args[i] = argument{value: value{words: []word{w}}, hasValue: true}
		if len(w.Text) > 1 && w.Text[0] == '-' && isLetter(w.Text[1]) {
			name, given, hasValue := strings.Cut(w.Text[1:], ":")
			args[i] = argument{name, value{words: []word{w.As(strings.TrimPrefix(given, "$"))}}, hasValue}
		}
	}
	return args
}

// variableKey returns a variable's name in the scope, which PowerShell shares
// with the environment: $env:path is PATH, and $path is $path.
func variableKey(name string) string {
	name = strings.ToLower(name)
	drive, rest, qualified := strings.Cut(name, ":")
	switch {
	case qualified && drive == "env":
		return strings.ToUpper(rest)
	case qualified:
		return "$" + rest
	case name == "psitem":
		return "$_"
	}
	return "$" + name
}

func (sh *session) get(key string) value {
	if v, ok := sh.objects[key]; ok {
		sh.Afford(v.words)
		sh.Afford(v.contents())
		return v.unpacked()
	}
	if set := sh.Get(key); set != nil {
		return value{words: set}.unpacked()
	}
	return sh.automatic(key)
}

// automatic returns a variable that the script has not set.
func (sh *session) automatic(key string) value {
	switch key {
	case "$true", "$false":
		return text(key[1:])
	case "$null":
		return value{null: true}
	case "$home":
		return text(sh.Machine.Home)
	case "$pwd":
		return text(sh.Dir)
	case "$pid", "$?", "$lastexitcode", "$psversiontable", "$pscmdlet", "$psboundparameters", "$host":
		return text(machine.Some)
	case "$iswindows", "$islinux", "$ismacos":
		return boolean(shell.Unsure)
	case "$input":
		return value{words: sh.Stdin}
	case "$profile": // Its folder depends on the version, and on whether Documents was moved.
		return value{words: []word{{Text: sh.Machine.Home + `\Documents\WindowsPowerShell\Microsoft.PowerShell_profile.ps1`, Origin: shell.Origin{Doubtful: true}}}}
	}
	if file := cmp.Or(sh.at.File, sh.file); file != "" {
		switch key {
		case "$psscriptroot":
			return text(sh.Machine.Resolve(sh.Dir, file, false).Join("..").Text)
		case "$pscommandpath", "$myinvocation":
			return text(file)
		}
	}
	if sh.InScript {
		return value{words: sh.Environment(key)}
	}
	return value{}
}

// readOnly are the variables whose assignment fails, so that the old value is used.
const readOnly wordlist.List = "$home $pid $host $pshome $true $false"

func (sh *session) set(key string, v value) {
	switch {
	case readOnly.Has(key):
		if sh.StopOnError {
			sh.throw()
		}
		return
	case key == "$erroractionpreference":
		sh.StopOnError = strings.EqualFold(v.joined().Text, "stop")
	}
	v.store = nil
	sh.Set(key, v.words)
	delete(sh.objects, key)
	if v.table != nil || v.block != nil || v.list || v.null {
		sh.objects[key] = v
	}
}
