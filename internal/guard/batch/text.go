package batch

import (
	"strings"

	"yesman/internal/guard/simple"
)

// maxName bounds the search for the end of a variable's name.
const maxName = 64

// expand replaces %NAME%, !NAME! and the variables of loops.
func (sh shell) expand(text string) word {
	var pieces []word
	for sh.Spend(0) {
		at := strings.IndexAny(text, "%!")
		if at < 0 {
			return simple.Join(append(pieces, word{Text: text}), "")
		}
		value, length := sh.variable(text[at:])
		sh.Spend(len(value.Text))
		pieces, text = append(pieces, word{Text: text[:at]}, value), text[at+length:]
	}
	return word{}
}

// variable returns the value of the reference that text starts with, and its length.
func (sh shell) variable(text string) (word, int) {
	text = text[:min(len(text), maxName)]
	if text[0] == '%' {
		if value, length := sh.loopVariable(text); length > 0 {
			return value, length
		}
	}
	reference, _, closed := strings.Cut(text[1:], text[:1])
	name, edit, _ := strings.Cut(reference, ":")
	if !closed || name == "" || strings.ContainsAny(name, ` "\/`) {
		return word{Text: text[:1]}, 1
	}
	value := simple.Join(sh.Get(strings.ToUpper(name)), " ")
	if from, to, ok := strings.Cut(edit, "="); ok && from != "" && sh.Spend(len(value.Text)*len(to)) {
		value.Text = strings.ReplaceAll(value.Text, from, to)
	}
	return value, len(reference) + 2
}

// loopVariable reads %i, %%i, %~fi and the like, and %~dp0 for the script's own folder.
func (sh shell) loopVariable(text string) (word, int) {
	rest := strings.TrimPrefix(text[1:], "%")
	start := len(text) - len(rest)
	if strings.HasPrefix(rest, "~dp0") {
		return word{Text: sh.Dir + `\`}, start + len("~dp0")
	}
	at := 0
	if strings.HasPrefix(rest, "~") {
		at = min(len(rest)-len(strings.TrimLeft(rest[1:], "fdpnxs")), len(rest)-1)
	}
	for ; at >= 0 && at < len(rest); at-- {
		item, bound := sh.loops[rest[at]]
		if !bound {
			continue
		}
		switch rest[:at] {
		case "~nx", "~n":
			item.Text = simple.Base(item.Text)
		case "~dp":
			item.Text = simple.Parent(item.Text) + `\`
		}
		return item, start + at + 1
	}
	return word{}, 0
}

func withoutCarets(text string) string {
	return strings.NewReplacer("^^", "^", "^", "").Replace(text)
}

// redirections takes the redirections and the escaping carets out of a command.
func redirections(text string) (rest string, writes []simple.Write, input string) {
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
			kept, text = append(kept, strings.Trim(next, "\r\n")...), text[len(next):]
		case c == '<':
			input, text = cutWord(text, " \t<>")
		default:
			kept = withoutHandle(kept)
			var write simple.Write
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
	if end := strings.IndexAny(text, `/\.(`); end > 0 && builtins.Has(strings.ToLower(text[:end])) {
		if text[end] == '/' || strings.EqualFold(text[:end], "cd") || strings.EqualFold(text[:end], "echo") {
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
		if line = strings.TrimLeft(line, delimiters); line == "" {
			return list
		}
		var next word
		next.Text, line = cutWord(line, delimiters)
		list = append(list, next)
	}
}
