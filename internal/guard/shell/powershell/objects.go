package powershell

import (
	"maps"
	"slices"
	"strings"

	"yesman/internal/guard/shell"
)

// object is a hashtable or a block inside a word, so that it passes through lists, pipelines and parameters.
type object struct {
	table map[string]value
	block *block
}

// IsObject implements simple.Object.
func (*object) IsObject() {}

func tableOf(table map[string]value) value {
	w := shell.Unknown(value{table: table}.contents())[0]
	w.Object = &object{table: table}
	return value{words: []word{w}, table: table}
}

// unpacked gives back the hashtable or the block that v's one word stands for.
func (v value) unpacked() value {
	if len(v.words) != 1 || v.list {
		return v
	}
	if o, ok := v.words[0].Object.(*object); ok {
		v.table = o.table
		v.block = o.block
	}
	return v
}

// element returns a member of a hashtable, or the members of all those in a list.
func (v value) element(name string) (member value, found bool) {
	if table := v.unpacked().table; table != nil {
		return table[name].unpacked(), true
	}
	for _, w := range v.words {
		if o, ok := w.Object.(*object); ok {
			member.words = append(member.words, o.table[name].words...)
			found = true
		}
	}
	return member.unpacked(), found
}

// storeIn returns how to assign to a member of v. An object of which nothing is known becomes a hashtable.
func storeIn(v value, name string) func(value) {
	v = v.unpacked()
	return func(member value) {
		member.store = nil
		switch {
		case v.table != nil:
			v.table[name] = member
		case v.store == nil:
		case v.list || len(v.words) > 1: // One element changes, and the others stay.
			v.store(value{words: slices.Concat(v.words, member.words), list: true})
		case v.words == nil || shell.IsUnknown(v.words[0].Text):
			v.store(tableOf(map[string]value{name: member}))
		}
	}
}

func (v value) keys() []string { return slices.Sorted(maps.Keys(v.table)) }

// collectionMethod follows the methods that build up or go through a list or a hashtable.
func (sh *session) collectionMethod(v value, c call) (out value, followed bool) {
	switch c.name {
	case "add", "addrange", "enqueue", "push", "set_item", "tryadd":
		if len(c.args) == 2 {
			storeIn(v, strings.ToLower(c.arg(0).joined().Text))(c.arg(1))
		} else if v.store != nil {
			known := slices.DeleteFunc(slices.Clone(v.words), func(w word) bool { return w.Object == nil && shell.IsUnknown(w.Text) })
			v.store(value{words: sh.Afford(append(known, c.arg(0).words...)), list: true})
		}
		return value{}, true
	case "clone", "toarray", "getnewclosure", "dequeue", "pop":
		if v.table != nil {
			return tableOf(maps.Clone(v.table)), true
		}
		return v, true
	case "getenumerator":
		if v.table == nil {
			return v, true
		}
		for _, key := range v.keys() {
			out.words = append(out.words, tableOf(map[string]value{"key": text(key), "name": text(key), "value": v.table[key]}).words...)
		}
		return out, true
	}
	return value{}, false
}

// class parses the body of a class, whose { has been passed. Its methods are known by name alone, and all its objects are one.
func (p *parser) class(className string) expr {
	methods, properties := map[string]*block{}, map[string]expr{}
	var names []string
	for p.skipLines(); p.more() && !p.at("}"); p.skipLines() {
		start := p.pos
		switch {
		case p.at("["):
			p.typeName()
		case isLetter(p.peek(0)):
			name := strings.ToLower(p.takeWhile(isNameByte))
			parameters := p.parameters()
			p.skipLines()
			if p.take("{") {
				methods[name] = p.scriptBlock()
				methods[name].parameters = parameters
				names = append(names, name)
			}
		case p.atVariable():
			name := strings.TrimPrefix(p.variable(), "$")
			properties[name] = constant(text(shell.Somewhere))
			p.skipBlanks()
			if p.take("=") {
				p.skipLines()
				properties[name] = p.statement()
			}
		}
		p.pos = max(p.pos, start+1)
	}
	p.expect("}")
	return func(sh *session) value {
		for _, name := range names {
			sh.functions["."+name] = methods[name]
			sh.store(methods[name])
		}
		this := map[string]value{}
		for name, initial := range properties {
			this[name] = initial(sh)
		}
		sh.set("$this", tableOf(this))
		sh.functions[className+"::new"] = methods[className]
		return value{}
	}
}

// ownMethod runs a method of a class that the text declares, or a block that is a member of v.
func (sh *session) ownMethod(v value, name string, c call) (out value, found bool) {
	method := sh.functions["."+name]
	if member, _ := v.element(name); member.block != nil {
		method = member.block
	}
	if method == nil {
		return value{}, false
	}
	return sh.invoke(method, c.arguments()), true
}

func (c call) arguments() []argument {
	args := make([]argument, len(c.args))
	for i, v := range c.args {
		args[i] = argument{value: v, hasValue: true}
	}
	return args
}

// store notes that a block has become a value.
func (sh *session) store(b *block) {
	if !b.stored {
		b.stored = true
		*sh.stored = append(*sh.stored, b)
	}
}

// runStored runs the blocks of a command line that were not seen to run, since there are too many ways to start one.
func (sh *session) runStored() {
	for i := 0; i < len(*sh.stored) && !sh.InScript; i++ { // A block may store another.
		b := (*sh.stored)[i]
		if b.ran {
			continue
		}
		jump := sh.Jump
		sh.Jump = shell.NoJump
		args := make([]argument, max(len(b.parameters), 1))
		for i := range args {
			args[i] = argument{value: text(shell.Somewhere), hasValue: true}
		}
		sh.round("$_", text(shell.Somewhere), func(sh *session) value { return sh.invoke(b, args) })
		sh.Jump = jump
	}
}

// handOver notes that another shell reads the text of the blocks among args.
func handOver(args []argument) {
	for _, a := range args {
		if a.value.block != nil {
			a.value.block.ran = true
		}
	}
}

// newObject returns what New-Object makes, if that is a plain object.
func newObject(c *shell.Command) value {
	typeName := strings.ToLower(shell.Join(c.Param("typename"), "").Text)
	if !c.Switch("property") && (typeName == "psobject" || typeName == "pscustomobject") {
		return tableOf(map[string]value{})
	}
	return value{words: c.Param("property")}.unpacked()
}

func addMember(c *shell.Command) {
	name := strings.ToLower(shell.Join(c.Param("name", "notepropertyname"), "").Text)
	if owner := (value{words: slices.Concat(c.Stdin, c.Param("inputobject"))}).unpacked(); owner.table != nil {
		owner.table[name] = value{words: c.Param("value", "notepropertyvalue")}
	}
}
