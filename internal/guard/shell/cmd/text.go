package cmd

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/platform/lazy"
)

// maxName bounds the search for the end of a variable's name.
const maxName = 64

// expand replaces %NAME%, !NAME! and the variables of loops.
func (sh session) expand(text string) word {
	var pieces []word
	for sh.Spend(0) {
		at := strings.IndexAny(text, "%!")
		if at < 0 {
			return shell.Join(append(pieces, word{Text: text}), "")
		}
		value, length := sh.variable(text[at:])
		sh.Spend(len(value.Text))
		pieces = append(pieces, word{Text: text[:at]}, value)
		text = text[at+length:]
	}
	return word{}
}

// variable returns the value of the reference that text starts with, and its length.
func (sh session) variable(text string) (word, int) {
	text = text[:min(len(text), maxName)]
	if text[0] == '%' {
		if value, length := sh.loopVariable(text); length > 0 {
			return value, length
		}
		if value, length := sh.argument(text); length > 0 {
			return value, length
		}
		if sh.InScript && strings.HasPrefix(text, "%%") {
			return word{Text: "%"}, len("%%")
		}
	}
	reference, _, closed := strings.Cut(text[1:], text[:1])
	name, edit, _ := strings.Cut(reference, ":")
	if !closed || name == "" || strings.ContainsAny(name, ` "\/`) {
		return word{Text: text[:1]}, 1
	}
	value := shell.Join(sh.Environment(strings.ToUpper(name)), " ")
	value.Rough = value.Rough || strings.HasPrefix(edit, "~")
	if edit == "~0,-1" && value.Text != "" { // the usual way to drop a trailing backslash
		value.Text = strings.TrimSuffix(value.Text, `\`)
		value.Rough = false
	}
	if from, to, ok := strings.Cut(edit, "="); ok && from != "" && sh.Spend(len(value.Text)*len(to)) {
		value.Text = strings.ReplaceAll(value.Text, from, to)
	}
	return value, len(reference) + 2
}

var argumentReference = lazy.Regexp(`^%(?:\*|(~[fdpnxs]*)?(\d))`)

// argument reads %1, %~dp0, %* and the like. On a command line only %~dp0 means anything: the working directory.
func (sh session) argument(text string) (word, int) {
	m := argumentReference().FindStringSubmatch(text)
	all := slices.Concat(sh.Get("0"), sh.Get("@"))
	switch {
	case m == nil, sh.Get("0") == nil && m[0] != "%~dp0":
		return word{}, 0
	case sh.Get("0") == nil:
		return word{Text: sh.Dir + `\`}, len(m[0])
	case m[2] == "":
		return word{Text: (&shell.Command{Args: all[1:]}).CommandLine()}, len(m[0])
	case int(m[2][0]-'0') >= len(all):
		return word{Origin: shell.Origin{Doubtful: true}}, len(m[0])
	}
	value := all[m[2][0]-'0']
	if m[1] == "" && strings.Contains(value.Text, " ") {
		value.Text = `"` + value.Text + `"`
	}
	return sh.modify(value, m[1]), len(m[0])
}

// modify applies ~dp, ~nx and their kin to a path.
func (sh session) modify(item word, modifier string) word {
	switch modifier {
	case "~nx", "~n":
		item.Text, item.Rough = shell.Base(item.Text), item.Rough || modifier == "~n" && strings.Contains(item.Text, ".")
	case "~dp":
		item.Text = strings.TrimRight(shell.Parent(sh.Machine.Resolve(sh.Dir, item.Text, false).Text), `/\`) + `\`
	case "~f":
		item.Text = sh.Machine.Resolve(sh.Dir, item.Text, false).Text
	case "~d", "~x", "~p":
		item.Rough = true
	}
	return item
}

// loopVariable reads %i, %%i, %~fi and the like.
func (sh session) loopVariable(text string) (word, int) {
	rest := strings.TrimPrefix(text[1:], "%")
	start := len(text) - len(rest)
	at := 0
	if strings.HasPrefix(rest, "~") {
		at = min(len(rest)-len(strings.TrimLeft(rest[1:], "fdpnxs")), len(rest)-1)
	}
	for ; at >= 0 && at < len(rest); at-- {
		item, bound := sh.loops[rest[at]]
		if !bound {
			continue
		}
		return sh.modify(item, rest[:at]), start + at + 1
	}
	return word{}, 0
}

func withoutCarets(text string) string {
	return strings.NewReplacer("^^", "^", "^", "").Replace(text)
}

// redirections takes the redirections and the escaping carets out of a command.
func redirections(text string) (rest string, writes []shell.Write, input string) {
	var kept []byte
	quoted := false
	for text != "" {
		c := text[0]
		text = text[1:]
		switch {
		case quoted || c != '^' && c != '>' && c != '<':
			quoted = quoted != (c == '"')
			kept = append(kept, c)
		case c == '^':
			next := escaped(text)
			kept = append(kept, strings.Trim(next, "\r\n")...)
			text = text[len(next):]
		case c == '<':
			input, text = cutWord(text, " \t<>")
		default:
			kept = withoutHandle(kept)
			var write shell.Write
			text, write.Append = strings.CutPrefix(text, ">")
			write.Target.Text, text = cutWord(text, " \t<>")
			if !strings.HasPrefix(write.Target.Text, "&") {
				writes = append(writes, write)
			}
		}
	}
	return strings.TrimSpace(string(kept)), writes, input
}

// withoutHandle drops the 2 of "2>".
func withoutHandle(kept []byte) []byte {
	if n := len(kept); n >= 1 && (n == 1 || kept[n-2] == ' ') && (kept[n-1] == '1' || kept[n-1] == '2') {
		return kept[:n-1]
	}
	return kept
}

// cutWord returns the first word of text without its quotes, and what follows it.
func cutWord(text, delimiters string) (first, rest string) {
	text = strings.TrimLeft(text, " \t")
	quoted, end := false, 0
	for ; end < len(text) && (quoted || strings.IndexByte(delimiters, text[end]) < 0); end++ {
		quoted = quoted != (text[end] == '"')
	}
	return strings.ReplaceAll(text[:end], `"`, ""), text[end:]
}

// cutProgram splits off a command's name. A builtin needs no space after it: rd/s, cd.., cd\.
func cutProgram(text string) (program, line string) {
	if end := strings.IndexAny(text, `/\.(:`); end > 0 && builtins.Has(strings.ToLower(text[:end])) {
		if text[end] == '/' || text[end] == ':' || strings.EqualFold(text[:end], "cd") || strings.EqualFold(text[:end], "echo") {
			return text[:end], text[end:]
		}
	}
	program, line = cutWord(text, " \t")
	return program, strings.TrimSpace(line)
}

// splitBuiltin splits as cmd.exe does: a backslash escapes nothing, and commas part words too.
func splitBuiltin(line string) []word {
	const delimiters = " \t,;"
	var list []word
	for {
		line = strings.TrimLeft(line, delimiters)
		if line == "" {
			return list
		}
		var next word
		next.Text, line = cutWord(line, delimiters)
		list = append(list, next)
	}
}
