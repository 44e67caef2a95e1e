package code

import "yesman/internal/guard/wordlist"

// statement is a simple statement, or the head of a compound one with its body.
type statement struct {
	keyword string // empty for a simple statement or a bare block
	head    []token
	body    []statement
}

const pythonKeywords wordlist.List = "if elif else for while with try except finally def class match case"

// maxNesting bounds the depth of blocks.
const maxNesting = 32

// python takes the statements that are indented further than outer off the start of list.
func python(list []token, outer, depth int) (statements []statement, rest []token) {
	for len(list) > 0 && list[0].indent > outer {
		end := width(list)
		for end < len(list) && list[end].indent < 0 {
			end += width(list[end:])
		}
		line, indent := list[:end], list[0].indent
		list = list[end:]
		if line[0].is("async") && len(line) > 1 {
			line = line[1:]
		}
		colon := index(line, ":")
		if colon < 1 || !line[0].is(pythonKeywords) || depth > maxNesting {
			statements = append(statements, simpleStatements(line)...)
			continue
		}
		s := statement{keyword: line[0].text, head: line[1:colon], body: simpleStatements(line[colon+1:])}
		if s.body == nil {
			s.body, list = python(list, indent, depth+1)
		}
		statements = append(statements, s)
	}
	return statements, list
}

func simpleStatements(line []token) (statements []statement) {
	for _, part := range split(line, ";") {
		statements = append(statements, statement{head: part})
	}
	return statements
}

// braced parses a language whose blocks are in braces.
func braced(list []token, depth int) (statements []statement) {
	for len(list) > 0 && depth <= maxNesting {
		var s statement
		s, list = bracedStatement(list, depth)
		statements = append(statements, s)
	}
	return statements
}

func bracedStatement(list []token, depth int) (s statement, rest []token) {
	for len(list) > 1 && list[0].is("export default async") && !list[1].is("( :") {
		list = list[1:]
	}
	switch first := list[0]; {
	case first.is("{"):
		return statement{body: braced(inner(list), depth+1)}, list[width(list):]
	case first.is("function class") && index(list, "{") > 0:
		open := index(list, "{")
		s = statement{keyword: map[string]string{"function": "def", "class": "class"}[first.text], head: list[1:open]}
		if first.is("class") {
			s.body = methods(inner(list[open:]), depth+1)
		} else {
			s.body = braced(inner(list[open:]), depth+1)
		}
		return s, list[open+width(list[open:]):]
	case first.is("case default") && index(list, ":") > 0:
		return statement{keyword: "label", head: list[1:index(list, ":")]}, list[index(list, ":")+1:]
	case first.is("if else for foreach while do try catch finally switch") && depth <= maxNesting:
		return compound(list, depth)
	}
	end := width(list)
	for end < len(list) && !list[end-1].is(";") && (list[end].indent < 0 || continues(list[end-1], list[end])) {
		end += width(list[end:])
	}
	if list[end-1].is(";") {
		return statement{head: list[:end-1]}, list[end:]
	}
	return statement{head: list[:end]}, list[end:]
}

// continues reports whether a statement goes on over the line break between two tokens.
func continues(last, next token) bool {
	return last.kind == symbol && !last.is(") ] } >") || next.is(". ? : + && || ??")
}

func compound(list []token, depth int) (s statement, rest []token) {
	s.keyword = list[0].text
	list = list[1:]
	if s.keyword == "else" && len(list) > 0 && list[0].is("if") {
		s.keyword = "elif"
		list = list[1:]
	}
	if len(list) > 0 && list[0].is("await") && s.keyword == "for" {
		list = list[1:]
	}
	if len(list) > 0 && list[0].is("(") && s.keyword != "else" {
		s.head, list = inner(list), list[width(list):]
	}
	if len(list) == 0 {
		return s, nil
	}
	body, rest := bracedStatement(list, depth+1)
	s.body = []statement{body}
	if list[0].is("{") {
		s.body = body.body
	}
	return s, rest
}

// methods returns the methods in the body of a class as declarations of functions.
func methods(list []token, depth int) (statements []statement) {
	for i := 1; i < len(list); i += width(list[i:]) {
		if open := i + width(list[i:]); list[i].is("(") && open < len(list) && list[open].is("{") {
			statements = append(statements, statement{keyword: "def", head: list[i-1 : open], body: braced(inner(list[open:]), depth+1)})
		}
	}
	return statements
}
