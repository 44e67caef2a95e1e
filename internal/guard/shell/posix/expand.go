package posix

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// partWork is what handling one part of a word costs, beyond its text.
const partWork = 16

// splitter gathers the fields that one word expands to.
type splitter struct {
	fields  []word
	text    strings.Builder
	origin  shell.Origin
	started bool
}

func (s *splitter) add(w word) {
	s.text.WriteString(w.Text)
	s.origin = s.origin.With(w.Origin)
	s.started = true
}

func (s *splitter) cut() {
	if s.started {
		s.fields = append(s.fields, word{Text: s.text.String(), Origin: s.origin})
	}
	s.text.Reset()
	s.origin = shell.Origin{}
	s.started = false
}

// addValues adds an expansion. Unquoted, it falls apart at white space.
func (s *splitter) addValues(values []word, quoted bool) {
	for i, value := range values {
		if i > 0 {
			s.cut()
		}
		for rest := value.Text; !quoted; {
			blank := strings.IndexAny(rest, " \t\n")
			if blank < 0 {
				value.Text = rest
				break
			}
			if blank > 0 {
				s.add(value.As(rest[:blank]))
			}
			s.cut()
			rest = rest[blank+1:]
		}
		if quoted || value.Text != "" {
			s.add(value)
		} else {
			s.origin = s.origin.With(value.Origin)
		}
	}
}

// fields expands words as the arguments of a command. Wildcards stay as they are.
func (sh session) fields(list []*syntax.Word) []word {
	s := splitter{fields: make([]word, 0, len(list))}
	for _, w := range list {
		for _, parts := range sh.braces(w) {
			before := len(s.fields)
			sh.expand(&s, parts, false)
			s.cut()
			sh.Afford(s.fields[before:])
			if !sh.Spend(0) {
				return nil
			}
		}
	}
	return s.fields
}

// single expands a word that is not split, as the value of an assignment is not.
func (sh session) single(w *syntax.Word) word {
	if w == nil {
		return word{}
	}
	var s splitter
	sh.expand(&s, w.Parts, true)
	s.cut()
	return shell.Join(s.fields, " ")
}

func (sh session) heredoc(r *syntax.Redirect) word {
	if r.Hdoc == nil {
		return word{}
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return word{Text: r.Hdoc.Lit()}
	}
	var s splitter
	sh.expandQuoted(&s, r.Hdoc.Parts)
	s.cut()
	return shell.Join(s.fields, " ")
}

// expand adds a word's parts to s. With whole, expansions are not split.
func (sh session) expand(s *splitter, parts []syntax.WordPart, whole bool) {
	if !sh.Spend(partWork * len(parts)) {
		return
	}
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 {
				text = sh.tilde(s, text)
			}
			if text != "" {
				s.add(word{Text: unescape(text, "")})
			}
		case *syntax.SglQuoted:
			s.add(word{Text: singleQuoted(p)})
		case *syntax.DblQuoted:
			if !isLoneList(p) { // "$@" without arguments is no word at all
				s.add(word{})
			}
			sh.expandQuoted(s, p.Parts)
		case *syntax.ExtGlob:
			pattern := word{Text: shell.Somewhere, Origin: shell.Origin{Picked: true}}
			if p.Op == syntax.GlobExcept && shell.SparesOnlyGit(strings.Split(p.Pattern.Value, "|")...) {
				pattern.Text = "*"
			} else if i > 0 {
				pattern.Text = machine.Some
			}
			s.add(pattern)
		default:
			s.addValues(sh.values(part), whole)
		}
	}
}

func isLoneList(quoted *syntax.DblQuoted) bool {
	if len(quoted.Parts) != 1 {
		return false
	}
	p, ok := quoted.Parts[0].(*syntax.ParamExp)
	return ok && isList(p)
}

func (sh session) expandQuoted(s *splitter, parts []syntax.WordPart) {
	for _, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok {
			s.add(word{Text: unescape(literal.Value, "$`\"\\\n")})
		} else {
			s.addValues(sh.values(part), true)
		}
	}
}

// tilde adds the folder that a leading ~ stands for, and returns the rest of text.
func (sh session) tilde(s *splitter, text string) string {
	name, _, _ := strings.Cut(text, "/")
	switch {
	case name == "~":
		s.addValues(sh.Get("HOME"), true)
	case name == "~+":
		s.add(word{Text: sh.Dir})
	case strings.HasPrefix(name, "~") && syntax.ValidName(name[1:]):
		s.add(word{Text: sh.Machine.Home + "/../" + name[1:]})
	default:
		return text
	}
	return text[len(name):]
}

func singleQuoted(p *syntax.SglQuoted) string {
	if !p.Dollar {
		return p.Value
	}
	text, _, err := expand.Format(nil, strings.ReplaceAll(p.Value, "%", "%%"), []string{})
	if err != nil {
		return p.Value
	}
	return text
}

// unescape drops the backslash before the characters in only, or before any if only is empty.
func unescape(text, only string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (only == "" || strings.IndexByte(only, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

func (sh session) values(part syntax.WordPart) []word {
	if !sh.Enter() {
		return nil
	}
	defer sh.Leave()
	if p, ok := part.(*syntax.ParamExp); ok {
		return sh.parameter(p)
	}
	sh.Involved = true
	switch p := part.(type) {
	case *syntax.ArithmExp:
		return []word{sh.operand(p.X)}
	case *syntax.CmdSubst:
		if len(p.Stmts) == 1 && p.Stmts[0].Cmd == nil { // $(<file)
			in, _ := sh.redirections(p.Stmts[0].Redirs, nil)
			return sh.Load(in)
		}
		out := shell.Join(sh.Load(sh.inSubshell(p.Stmts, sh.Stdin)), "\n")
		return []word{out.As(strings.TrimRight(out.Text, "\n"))}
	case *syntax.ProcSubst:
		// The pipe is a file that holds the output, which a later reader finds by its name.
		name := word{Text: "/dev/fd/" + strconv.Itoa(int(p.Pos().Offset()))}
		out := sh.inSubshell(p.Stmts, nil)
		sh.Run(&shell.Command{Stdin: out, Writes: []shell.Write{{Target: name}}})
		return []word{name}
	}
	sh.substitutionsIn(part)
	return shell.Words(machine.Some)
}
