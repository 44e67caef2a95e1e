package simple

import (
	"slices"
	"strings"

	"yesman/internal/guard/words"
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
func Parse(args []Word, valued words.List) Options { return parse(args, valued, false) }

// ParseLeading is Parse for a program whose flags end at its first operand.
func ParseLeading(args []Word, valued words.List) Options { return parse(args, valued, true) }

func parse(args []Word, valued words.List, leading bool) Options {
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
			o.Operands, args = append(o.Operands, args[0]), args[1:]
		}
	}
	return o
}

// maxCluster is the most short flags that are read from one word.
const maxCluster = 32

// takeFlag adds the flags in arg, and returns what they leave of rest.
func (o *Options) takeFlag(arg Word, rest []Word, valued words.List) []Word {
	name, value, attached := strings.Cut(arg.Text, "=")
	if arg.Text[1] != '-' && !valued.Has(name) {
		for i := 1; ; i++ {
			name, value = "-"+arg.Text[i:i+1], arg.Text[i+1:]
			if attached = value != ""; !attached || valued.Has(name) || i == maxCluster {
				break
			}
			o.Flags = append(o.Flags, Flag{Name: name})
		}
	}
	flag := Flag{name, arg.As(value)}
	if !attached && valued.Has(name) && len(rest) > 0 {
		flag.Value, rest = rest[0], rest[1:]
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
	if !strings.HasPrefix(text, "/") || len(names) == 0 {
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
func (o Options) Has(names words.List) bool {
	return slices.ContainsFunc(o.Flags, func(f Flag) bool { return names.Has(f.Name) })
}

// Values returns the values given to the flags.
func (o Options) Values(names words.List) []Word {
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

// RsyncValued are the flags of rsync that take a value.
const RsyncValued words.List = "-e --rsh -f --filter --exclude --include --exclude-from --files-from --chmod --chown --rsync-path"

// GitValued are the flags with a value that git takes before its subcommand.
const GitValued words.List = "-C -c --git-dir --work-tree --namespace"

// EveryStash is the output of git stash list.
const EveryStash = "stash@{*}"

// Git returns git's subcommand and the options that follow it.
func Git(args []Word) (verb string, o Options) {
	global := ParseLeading(args, GitValued)
	verb = global.Operand(0)
	return verb, Parse(global.After(1), gitValued[verb])
}

var gitValued = map[string]words.List{
	"checkout": "-b -B --orphan", "switch": "-c -C", "restore": "-s --source", "clean": "-e --exclude", "push": "-o --push-option --repo",
}

// SplitLine splits a Windows command line as a program's runtime does.
func SplitLine(line string) []Word {
	var list []Word
	var word strings.Builder
	quoted, started := false, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			run := len(line[i:]) - len(strings.TrimLeft(line[i:], `\`))
			i += run - 1
			if !strings.HasPrefix(line[i+1:], `"`) {
				word.WriteString(strings.Repeat(`\`, run))
			} else {
				word.WriteString(strings.Repeat(`\`, run/2) + strings.Repeat(`"`, run%2))
				i += run % 2
			}
			started = true
		case c == '"':
			quoted, started = !quoted, true
		case quoted || c != ' ' && c != '\t':
			word.WriteByte(c)
			started = true
		case started:
			list, started = append(list, Word{Text: word.String()}), false
			word.Reset()
		}
	}
	if started {
		list = append(list, Word{Text: word.String()})
	}
	return list
}

// CommandLine returns the arguments as a Windows program receives them. Like
// Windows PowerShell, it quotes a word that has a space and escapes nothing.
func (c *Command) CommandLine() string {
	if c.Line != "" {
		return c.Line
	}
	return Join(Map(c.Args, func(text string) string {
		if strings.ContainsAny(text, " \t") && (!strings.HasPrefix(text, `"`) || !strings.HasSuffix(text, `"`)) {
			return `"` + text + `"`
		}
		return text
	}), " ").Text
}
