package follow

import (
	"iter"
	"strings"

	"yesman/internal/guard/words"
)

type tokenKind int

const (
	symbol tokenKind = iota
	name
	literal
)

// token is a piece of inline code. The languages are alike enough for one scanner.
type token struct {
	kind tokenKind
	text string
}

// is reports whether t is one of the names or symbols, and not a string that reads the same.
func (t token) is(list words.List) bool {
	return t.kind != literal && (string(list) == t.text || list.Has(t.text))
}

func (t token) nesting() int {
	switch {
	case t.is("( ["):
		return 1
	case t.is(") ]"):
		return -1
	}
	return 0
}

// upTo returns the tokens before the bracket that closes the list, or before a separator.
func upTo(list []token, separator words.List) []token {
	depth := 0
	for i, t := range list {
		if depth += t.nesting(); depth < 0 || depth == 0 && t.is(separator) {
			return list[:i]
		}
	}
	return list
}

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

func tokens(code string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for previous := (token{}); code != ""; {
			formatted := previous.is("f") || code[0] == '`'
			previous, code = nextToken(code, previous.is("r R"))
			list := []token{previous}
			if formatted && previous.kind == literal {
				list = interpolate(previous.text)
			}
			for _, t := range list {
				if t.text != "" && !isFormatPrefix(t, code) && !yield(t) {
					return
				}
			}
		}
	}
}

func isFormatPrefix(t token, rest string) bool {
	return t.is("f") && (strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, `"`))
}

// interpolate turns a format string such as "{home}/x" into the tokens of home + "/x".
func interpolate(text string) []token {
	var list []token
	for len(list) < maxStatement {
		before, rest, opened := strings.Cut(text, "{")
		if !opened {
			break
		}
		var inner string
		inner, text, _ = strings.Cut(rest, "}")
		list = append(list, token{literal, strings.TrimSuffix(before, "$")}, token{symbol, "+"})
		for inner != "" && len(list) < maxStatement {
			var t token
			t, inner = nextToken(inner, false)
			list = append(list, t)
		}
		list = append(list, token{symbol, "+"})
	}
	return append(list, token{literal, text})
}

// nextToken cuts a token off code. Blanks and comments give one without text.
func nextToken(code string, raw bool) (token, string) {
	switch rest := strings.TrimLeftFunc(code, isNameRune); {
	case len(rest) < len(code):
		return token{name, code[:len(code)-len(rest)]}, rest
	case strings.ContainsAny(code[:1], "'\"`"):
		return cutString(code, raw)
	case strings.ContainsAny(code[:1], " \t\r$"):
		return token{}, code[1:]
	case code[0] == '#' || strings.HasPrefix(code, "//"):
		comment, _, _ := strings.Cut(code, "\n")
		return token{}, code[len(comment):]
	}
	return token{symbol, code[:1]}, code[1:]
}

func cutString(code string, raw bool) (token, string) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code, triple) {
		quote = triple
	}
	code = code[len(quote):]
	end := 0
	for ; end < len(code) && !strings.HasPrefix(code[end:], quote); end++ {
		if code[end] == '\\' && end+1 < len(code) {
			end++
		}
	}
	text := code[:end]
	if !raw {
		text = strings.ReplaceAll(text, `\\`, `\`)
	}
	return token{literal, text}, strings.TrimPrefix(code[end:], quote)
}
