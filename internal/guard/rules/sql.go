package rules

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/guard/wordlist"
)

// sqlToken is a word or a sign of SQL, in lower case and without the quotes of a name.
type sqlToken struct {
	text string
	at   int
}

// sqlScanner goes through a text once, and keeps what earlier statements have made.
type sqlScanner struct {
	text      string
	pos       int
	inStrings bool // strings are code too
	temporary map[string]bool
	widened   map[string]bool // the tables that got a new column, which an update may fill
}

// destructiveSQL returns a statement in text that drops, empties or overwrites something that lasts.
func destructiveSQL(text string) string {
	s := sqlScanner{text: text, temporary: map[string]bool{}, widened: map[string]bool{}}
	var list []sqlToken
	begun, pending := false, "" // pending is a change of rows that a rollback may yet take back
	for s.pos < len(text) {
		list = s.statement(list[:0])
		at := s.firstLoss(list)
		switch {
		case len(list) == 0:
		case at >= 0:
			line, _, _ := strings.Cut(text[list[at].at:s.pos], "\n")
			if !begun || !wordlist.List("delete update").Has(list[at].text) {
				return line
			}
			pending = cmp.Or(pending, line)
		case wordlist.List("begin start").Has(list[0].text):
			begun = true
		case wordlist.List("commit end").Has(list[0].text) && pending != "":
			return pending
		case list[0].text == "rollback" && len(list) == 1:
			begun = false
			pending = ""
		}
	}
	return pending
}

// statement adds the tokens up to the next semicolon to list.
func (s *sqlScanner) statement(list []sqlToken) []sqlToken {
	for s.pos < len(s.text) {
		start, rest := s.pos, s.text[s.pos:]
		s.pos++
		switch c := rest[0]; {
		case c == ';':
			return list
		case c <= ' ', c == '\'' && s.inStrings:
		case c == '\'':
			s.skipPast("'")
			list = append(list, sqlToken{"'", start})
		case strings.HasPrefix(rest, "--"):
			s.skipPast("\n")
		case strings.HasPrefix(rest, "/*"):
			s.skipPast("*/")
		case isSQLName(c):
			quoted := c == '"' || c == '`' || c == '['
			for s.pos < len(s.text) && (isSQLName(s.text[s.pos]) || quoted && s.text[s.pos] == '-' && isWordByte(s.text[s.pos-1])) {
				s.pos++
			}
			name := strings.Trim(s.text[start:s.pos], "\"`[]")
			name = strings.ToLower(strings.ReplaceAll(name, "Test", "_test")) // In lower case, ShopTests would be one term.
			s.inStrings = s.inStrings || strings.HasSuffix(name, "sp_msforeachtable")
			list = append(list, sqlToken{name, start})
		default:
			list = append(list, sqlToken{rest[:1], start})
		}
	}
	return list
}

func isSQLName(c byte) bool {
	return c != '-' && isWordByte(c) || c >= 0x80 || strings.IndexByte("\"`[].#$?", c) >= 0
}

func (s *sqlScanner) skipPast(end string) {
	if at := strings.Index(s.text[s.pos:], end); at >= 0 {
		s.pos += at + len(end)
	} else {
		s.pos = len(s.text)
	}
}

// maxClause is how many tokens after a keyword are searched for what narrows it.
const maxClause = 400

// firstLoss returns where in a statement a loss starts, or -1. Transact-SQL needs no semicolons, so it may start anywhere.
func (s *sqlScanner) firstLoss(list []sqlToken) int {
	texts := make([]string, len(list))
	for i, token := range list {
		texts[i] = token.text
	}
	table := "" // the one that is being altered
	for i, keyword := range texts {
		rest := clause(texts[i+1 : min(i+maxClause, len(texts))])
		starts := i == 0 || wordlist.List("begin then else go ) $$").Has(texts[i-1]) || s.text[list[i].at-1] == '\n' && !wordlist.List("on for do key , (").Has(texts[i-1])
		lost := false
		switch keyword {
		case "create":
			s.temporary[rest.after("temp temporary table if not exists").word(0)] = wordlist.List("temp temporary").Has(rest.word(0))
		case "alter":
			table = rest.after("table if exists only").word(0)
		case "add":
			s.widened[table] = true
		case "drop":
			lost = s.drops(rest, table)
		case "truncate":
			lost = (starts || rest.word(0) == "table") && s.anyLasts(rest.after("table only"))
		case "delete", "update":
			lost = starts && s.changesAll(keyword, rest)
		case "restore":
			lost = rest.word(0) == "database" && slices.Contains(rest, "replace") && !isDisposable(rest.word(1))
		}
		if lost {
			return i
		}
	}
	return -1
}

// clause is the tokens that follow a keyword.
type clause []string

func (c clause) word(i int) string {
	if i >= len(c) {
		return ""
	}
	return c[i]
}

// after passes the leading words that are in the list.
func (c clause) after(list wordlist.List) clause {
	for len(c) > 0 && list.Has(c[0]) {
		c = c[1:]
	}
	return c
}

func (s *sqlScanner) drops(rest clause, altered string) bool {
	names := rest[min(1, len(rest)):].after("if exists")
	switch rest.word(0) {
	case "database", "schema", "keyspace", "user", "role":
		return len(names) > 0 && (!isDisposable(names[0]) || among(terms(names[0]), production))
	case "table", "owned":
		return s.anyLasts(names)
	}
	keepsData := wordlist.List("constraint index key default not primary foreign check identity expression trigger view function type policy").Has(rest.word(0))
	return altered != "" && !keepsData && s.anyLasts(clause{altered})
}

// anyLasts reports whether a list of tables has one that is neither temporary nor named so.
func (s *sqlScanner) anyLasts(names clause) bool {
	for i := 0; i < len(names) && (i == 0 || names[i-1] == ","); i += 2 {
		name := names[i]
		if name != "" && name != "(" && name[0] != '#' && !s.temporary[name] && !among(terms(name), "tmp temp scratch") {
			return true
		}
	}
	return false
}

// changesAll reports whether a DELETE or an UPDATE takes every row.
func (s *sqlScanner) changesAll(keyword string, rest clause) bool {
	bare := rest.word(0) != "from"
	rest = rest.after("from only")
	updates := slices.Contains(rest[:min(len(rest), 4)], "set") && !s.widened[rest.word(0)]
	if keyword == "update" && !updates || keyword == "delete" && bare && len(rest) > 1 || !s.anyLasts(rest[:min(len(rest), 1)]) {
		return false
	}
	depth := 0
	for i, text := range rest {
		switch {
		case text == "(":
			depth++
		case text == ")":
			depth--
		case depth > 0:
		case text == "where":
			return wordlist.List("1=1 true 1").Has(strings.Join(rest[i+1:], ""))
		case text == "limit" || text == "join" || text == "top":
			return false
		}
	}
	return len(rest) < maxClause-2
}
