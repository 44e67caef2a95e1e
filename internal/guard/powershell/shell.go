// Package powershell reads PowerShell into simple commands. The parser turns
// text into functions, which are then run against the state of a shell. It is
// lenient: only a quote or a bracket that does not pair up is an error.
package powershell

import (
	"maps"
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
	"yesman/internal/guard/words"
)

type word = simple.Word

// value is the result of an expression. The zero value is $null.
type value struct {
	words []word
	list  bool             // an array, even if of one element
	table map[string]value // a hashtable
	block *block
}

func text(s string) value { return value{words: simple.Words(s)} }

func unknown(from ...value) value {
	lists := make([][]word, len(from))
	for i, v := range from {
		lists[i] = v.words
	}
	return value{words: simple.Unknown(lists...)}
}

// joined returns v as it appears inside a string.
func (v value) joined() word { return simple.Join(v.words, " ") }

func (v value) isTrue() bool { return v.words != nil && !words.List("false 0").Has(v.joined().Text) }

// contents returns the words of v, or of the values in a hashtable.
func (v value) contents() []word {
	if v.table == nil {
		return v.words
	}
	var all []word
	for _, key := range slices.Sorted(maps.Keys(v.table)) {
		all = append(all, v.table[key].words...)
	}
	return all
}

func (v value) mapped(change func(string) string) value {
	return value{words: simple.Map(v.words, change), list: v.list}
}

// expr is parsed code, ready to run.
type expr func(*shell) value

func constant(v value) expr { return func(*shell) value { return v } }

// block is a script block or the body of a function.
type block struct {
	parameters []parameter
	body       expr
}

type parameter struct {
	name     string
	fallback expr
}

type shell struct {
	*simple.Scope
	objects   map[string]value // variables that hold more than words
	functions map[string]*block
}

// Read runs script in scope, in thought only, and returns its output.
func Read(script string, scope *simple.Scope) []simple.Word {
	p := parser{src: script, reading: scope.Reading}
	program := p.statements(0)
	sh := &shell{Scope: scope, objects: map[string]value{}, functions: map[string]*block{}}
	return program(sh).words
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

func (sh *shell) get(key string) value {
	if object, ok := sh.objects[key]; ok {
		sh.Afford(object.words)
		sh.Afford(object.contents())
		return object
	}
	if set := sh.Get(key); set != nil {
		return value{words: set}
	}
	switch key {
	case "$true", "$false":
		return text(key[1:])
	case "$home":
		return text(sh.Site.Home)
	case "$pwd":
		return text(sh.Dir)
	case "$pid":
		return text(site.Some)
	case "$input":
		return value{words: sh.Stdin}
	}
	return value{}
}

func (sh *shell) set(key string, v value) {
	sh.Set(key, v.words)
	delete(sh.objects, key)
	if v.table != nil || v.block != nil || v.list {
		sh.objects[key] = v
	}
}

// invoke runs a block with arguments.
func (sh *shell) invoke(b *block, args []argument) value {
	var names []string
	for _, p := range b.parameters {
		names = append(names, p.name)
	}
	all := words.List(strings.Join(names, " "))
	sh.Spend(len(all) * (len(args) + len(names)))
	if !sh.Spend(0) {
		return value{}
	}
	bound := signature{positional: all, valued: all}.bind(args)
	for _, p := range b.parameters {
		if given, ok := bound[p.name]; ok {
			sh.set("$"+p.name, value{words: given})
		} else {
			sh.set("$"+p.name, p.fallback(sh))
		}
	}
	sh.set("$args", value{words: flatten(args)})
	return b.body(sh)
}

// each runs body with the variable key set to one item after another.
func (sh *shell) each(key string, items []word, body expr) value {
	if len(items) == 0 {
		items = simple.Words(site.Some)
	}
	outer := sh.get(key)
	var out []word
	for _, item := range simple.Items(items) {
		sh.set(key, value{words: []word{item}})
		out = append(out, body(sh).words...)
	}
	sh.set(key, outer)
	return value{words: out}
}
