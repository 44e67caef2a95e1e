package code

import (
	"strings"
	"sync"

	"yesman/internal/guard/wordlist"
)

type kind uint8

const (
	symbol kind = iota
	name
	literal
	template // a string with expressions in braces
)

// token is a piece of a program. The languages are alike enough for one scanner.
type token struct {
	kind   kind
	text   string
	line   int // counted from 0
	indent int // -1 unless it is the first of its line
	span   int // for an opening bracket, how many tokens on its partner is
}

// is reports whether t is one of the names or symbols, and not a string that reads the same.
func (t token) is(list wordlist.List) bool {
	return t.kind <= name && (string(list) == t.text || list.Has(t.text))
}

// maxTokens bounds the memory that a program takes.
const maxTokens = 200_000

type scanner struct {
	language Language
	rest     string
	line     int
	list     []token
}

func scan(text string, language Language) []token {
	s := scanner{language: language, rest: text}
	var open []int
	for indent := s.skip(0); s.rest != "" && len(s.list) < maxTokens; indent = s.skip(-1) {
		before, t := s.rest, s.next()
		t.line = s.line
		t.indent = indent
		s.line += strings.Count(before[:len(before)-len(s.rest)], "\n")
		if t.is("( [ {") {
			open = append(open, len(s.list))
		} else if t.is(") ] }") && len(open) > 0 {
			s.list[open[len(open)-1]].span = len(s.list) - open[len(open)-1]
			open = open[:len(open)-1]
		}
		s.list = append(s.list, t)
	}
	return s.list
}

// skip passes blanks and comments, and returns the indent of the next token.
func (s *scanner) skip(indent int) int {
	slashes := s.language == JavaScript || s.language == Other
	for s.rest != "" {
		length := 1
		switch c := s.rest[0]; {
		case c == '\n':
			indent = 0
		case c == ' ' || c == '\t':
			if indent >= 0 {
				indent++
			}
		case c == '\r', c == '$' && s.language == Other:
		case strings.HasPrefix(s.rest, "\\\n"):
			length = 2
		case c == '#' && s.language != JavaScript, strings.HasPrefix(s.rest, "#!"), slashes && strings.HasPrefix(s.rest, "//"):
			comment, _, _ := strings.Cut(s.rest, "\n")
			length = len(comment)
		case slashes && strings.HasPrefix(s.rest, "/*"):
			comment, _, _ := strings.Cut(s.rest, "*/")
			length = min(len(comment)+len("*/"), len(s.rest))
		default:
			return indent
		}
		s.line += strings.Count(s.rest[:length], "\n")
		s.rest = s.rest[length:]
	}
	return indent
}

func isNameRune(r rune) bool {
	return r == '_' || r == '$' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

var operators = []string{"===", "!==", "...", "==", "!=", "<=", ">=", "&&", "||", "??", "=>", "+=", "?.", "::", "->", ":="}

func (s *scanner) next() token {
	text := s.rest
	s.rest = strings.TrimLeftFunc(text, isNameRune)
	if len(s.rest) < len(text) {
		text = text[:len(text)-len(s.rest)]
		if prefix := strings.ToLower(text); s.language == Python && wordlist.List("r f b u rf fr rb br").Has(prefix) && s.atQuote() {
			return s.quoted(strings.Contains(prefix, "r"), strings.Contains(prefix, "f"))
		}
		return token{kind: name, text: text}
	}
	if s.atQuote() {
		return s.quoted(false, text[0] == '`')
	}
	if s.language == JavaScript && text[0] == '/' && s.expectsOperand() {
		return s.regexp()
	}
	t := token{text: text[:1]}
	for _, operator := range operators {
		if strings.HasPrefix(text, operator) {
			t.text = operator
			break
		}
	}
	s.rest = text[len(t.text):]
	if t.is("?. ::") || t.is("->") && s.language == Other {
		t.text = "."
	}
	return t
}

func (s *scanner) atQuote() bool { return s.rest != "" && strings.IndexByte("'\"`", s.rest[0]) >= 0 }

func (s *scanner) expectsOperand() bool {
	if len(s.list) == 0 {
		return true
	}
	last := s.list[len(s.list)-1]
	return last.kind == symbol && !last.is(") ] <") || last.is("return")
}

// regexp passes a regular expression, whose quotes and brackets need not pair up.
func (s *scanner) regexp() token {
	end, inClass := 1, false
	for ; end < len(s.rest) && s.rest[end] != '\n' && (inClass || s.rest[end] != '/'); end++ {
		if s.rest[end] == '\\' {
			end++
		} else {
			inClass = s.rest[end] == '[' || inClass && s.rest[end] != ']'
		}
	}
	s.rest = s.rest[min(end+1, len(s.rest)):]
	return token{kind: name, text: "RegExp"}
}

var escapes = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\"`, `"`, `\'`, "'", "\\\n", "")
})

func (s *scanner) quoted(raw, formatted bool) token {
	quote := s.rest[:1]
	if triple := strings.Repeat(quote, 3); s.language == Python && strings.HasPrefix(s.rest, triple) {
		quote = triple
	}
	text, oneLine := s.rest[len(quote):], quote == "'" || quote == `"`
	end := 0
	for ; end < len(text) && !strings.HasPrefix(text[end:], quote) && (!oneLine || text[end] != '\n'); end++ {
		if text[end] == '\\' && end+1 < len(text) {
			end++
		}
	}
	t := token{kind: literal, text: text[:end]}
	s.rest = strings.TrimPrefix(text[end:], quote)
	if !raw && strings.Contains(t.text, `\`) {
		t.text = escapes().Replace(t.text)
	}
	if formatted {
		t.kind = template
	}
	return t
}

// width is how many tokens the first one of list spans, with what it brackets.
func width(list []token) int { return min(list[0].span+1, len(list)) }

// inner returns what the bracket that list starts with encloses.
func inner(list []token) []token { return list[1:max(width(list)-1, 1)] }

// index returns where one of the names or symbols first stands outside brackets, or -1.
func index(list []token, wanted wordlist.List) int {
	for i := 0; i < len(list); i += width(list[i:]) {
		if list[i].is(wanted) && (i == 0 || !list[i-1].is(".")) {
			return i
		}
	}
	return -1
}

// split cuts list at each separator that stands outside brackets.
func split(list []token, separator wordlist.List) [][]token {
	var parts [][]token
	for len(list) > 0 {
		at := index(list, separator)
		if at < 0 {
			return append(parts, list)
		}
		parts = append(parts, list[:at])
		list = list[at+1:]
	}
	return parts
}
