package shell

import (
	"slices"
	"strings"

	"yesman/internal/guard/wordlist"
)

// Options are a command's arguments sorted into flags and operands.
type Options struct {
	Flags    []Flag
	Operands []Word
}

// Flag is one option, named with its dashes or slash.
type Flag struct {
	Name  string
	Value Word
}

// Parse reads args as getopt does, with flags anywhere. The flags in valued take a value.
func Parse(args []Word, valued wordlist.List) Options { return parse(args, valued, false) }

// ParseLeading is Parse for a program whose flags end at its first operand.
func ParseLeading(args []Word, valued wordlist.List) Options { return parse(args, valued, true) }

func parse(args []Word, valued wordlist.List, leading bool) Options {
	var o Options
	for len(args) > 0 {
		switch text := args[0].Text; {
		case text == "--":
			o.Operands = append(o.Operands, args[1:]...)
			return o
		case len(text) > 1 && text[0] == '-':
			args = o.takeFlag(args[0], args[1:], valued)
		case leading:
			o.Operands = args
			return o
		default:
			o.Operands = append(o.Operands, args[0])
			args = args[1:]
		}
	}
	return o
}

// maxCluster is the most short flags that are read from one word.
const maxCluster = 32

// takeFlag adds the flags in arg, and returns what they leave of rest.
func (o *Options) takeFlag(arg Word, rest []Word, valued wordlist.List) []Word {
	name, value, attached := strings.Cut(arg.Text, "=")
	if arg.Text[1] != '-' && !valued.Has(name) {
		for i := 1; ; i++ {
			name = "-" + arg.Text[i:i+1]
			value = arg.Text[i+1:]
			attached = value != ""
			if !attached || valued.Has(name) || i == maxCluster {
				break
			}
			o.Flags = append(o.Flags, Flag{Name: name})
		}
	}
	flag := Flag{name, arg.As(value)}
	if !attached && valued.Has(name) && len(rest) > 0 {
		flag.Value = rest[0]
		rest = rest[1:]
	}
	o.Flags = append(o.Flags, flag)
	return rest
}

// ParseSlashed reads the arguments of a Windows program: /s, /s/q, /a:h, and
// //s as Git Bash writes it. Flag names come out in lower case.
func ParseSlashed(args []Word) Options {
	var o Options
	for _, arg := range args {
		flags, ok := slashFlags(arg)
		if ok {
			o.Flags = append(o.Flags, flags...)
		} else {
			o.Operands = append(o.Operands, arg)
		}
	}
	return o
}

func slashFlags(arg Word) (flags []Flag, ok bool) {
	text, value, _ := strings.Cut(arg.Text, ":")
	names := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == '/' })
	if !strings.HasPrefix(text, "/") || len(names) == 0 || len(names) > maxCluster {
		return nil, false
	}
	for _, name := range names {
		if len(names) > 1 && len(name) > 1 { // a path such as /c/Users
			return nil, false
		}
		flags = append(flags, Flag{"/" + name, arg.As(value)})
	}
	return flags, true
}

// Has reports whether one of the flags was given.
func (o Options) Has(names wordlist.List) bool {
	return slices.ContainsFunc(o.Flags, func(f Flag) bool { return names.Has(f.Name) })
}

// Values returns the values given to the flags.
func (o Options) Values(names wordlist.List) []Word {
	var values []Word
	for _, f := range o.Flags {
		if names.Has(f.Name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Operand returns the text of the operand at index i, or "".
func (o Options) Operand(i int) string {
	if i < 0 || i >= len(o.Operands) {
		return ""
	}
	return o.Operands[i].Text
}

// After returns the operands that follow the first n.
func (o Options) After(n int) []Word { return o.Operands[min(n, len(o.Operands)):] }

// Last returns the last operand, as a list that is empty when there is none.
func (o Options) Last() []Word { return o.After(max(len(o.Operands)-1, 0)) }
