package rules

import (
	"strings"
	"sync"
	"unicode"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

// consoleLoss is how the consoles of MongoDB and Neo4j delete or overwrite everything.
var consoleLoss = lazy.Regexp(`\.(dropDatabase\s*\(|drop\s*\(\s*\)|(deleteMany|remove)\s*\(\s*(\{\s*\})?\s*\)|updateMany\s*\(\s*\{\s*\}\s*,)` +
	`|(?i:match\s*\(\w+\)\s*detach\s+delete)`)

// ormLoss is a call by which an ORM deletes or overwrites every row. A method's name is in lower case and has no
// underscores. The receivers are patterns for what receiverOf returns, and the arguments for the code after the name.
type ormLoss struct{ methods, receivers, arguments wordlist.List }

var ormLosses = []ormLoss{
	// The filter is empty.
	{"deletemany deleteall", "*", "()* ({})*"},
	{"delete remove updatemany", "*", "({})* ({},*"},
	{"nativedelete", "*", "(*,{})*"},
	{"destroy", "*", "({truncate:true* ({where:{}*"},

	// The receiver or the argument is a whole table.
	{"delete forcedelete update truncate", "objects __table__ query query(*) all() filter() find_all() scan() table(') from(')", "(*"},
	{"deleteall destroyall updateall", "Model all unscoped in_batches &", "*"},
	{"each findeach", "Model all", "(&.destroy* (&.delete*"},
	{"del delete truncate", "knex(') db(') trx(') k(') (')", "()*"},
	{"clear", "getRepository(*)", "()*"},
	{"delete deletefrom", "*", "().execute* (').execute* ().from(*"},
	{"delete", "db", "(*"},
	{"update", "db", "(*).set(*"},
	{"execute exec", "*", "(delete(*))*"},

	// The table or the schema itself goes.
	{"drop truncate", "Model sequelize db", "()* ({*"},
	{"drop", "*", "()*"},
	{"sync synchronize", "*", "({force:true* (true)*"},
	{"droptable deletetable truncatetables dropalltables dropschema dropdatabase deletedatabase", "*", "(*"},
	{"dropall dropcollection deletecollection deleteindex deletebucket", "*", "(*"},
}

var ormLossesByMethod = sync.OnceValue(func() map[string][]ormLoss {
	index := make(map[string][]ormLoss)
	for _, row := range ormLosses {
		for method := range strings.FieldsSeq(string(row.methods)) {
			index[method] = append(index[method], row)
		}
	}
	return index
})

// maxChain is how much code on either side of a method's name is taken to belong to its call.
const maxChain = 120

// withDots writes the method calls of PHP, and Ruby's call on each item of a list, as other languages do.
var withDots = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("->", ".", "::", ".", "&:", "&.") })

// lossInCode returns the call in inline code that deletes or overwrites every row of a table on a server.
func lossInCode(text string) string {
	if wordlist.List("*sqlite* *duckdb* *tinydb* *lowdb* *lancedb* *PersistentClient*").Matches(text) { // These keep their rows in a file.
		return ""
	}
	code, queries := bareCode(text)
	if loss := destructiveSQL(strings.Join(queries, ";")); loss != "" {
		return loss
	}
	code = withDots().Replace(code)
	for dot := range len(code) {
		if code[dot] != '.' {
			continue
		}
		after, _, _ := strings.Cut(code[dot+1:min(dot+maxChain, len(code))], ";")
		arguments := strings.TrimLeftFunc(after, isNameRune)
		name := after[:len(after)-len(arguments)]
		for _, row := range ormLossesByMethod()[strings.ToLower(strings.ReplaceAll(name, "_", ""))] {
			if row.arguments.Matches(arguments) && row.receivers.Matches(receiverOf(code[max(dot-maxChain, 0):dot])) && !isNarrowed(arguments) {
				return name + " of every row"
			}
		}
	}
	return ""
}

// isNarrowed reports whether a condition follows in the chain of calls, as in db.delete(users).where(…).
func isNarrowed(chain string) bool {
	return wordlist.List("*.where* *.filter* *.eq(* *.in(* *.match(*").Matches(chain)
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// receiverOf returns the name or the call in which some code ends. A name that starts with a capital is "Model".
func receiverOf(code string) string {
	end := len(code)
	if strings.HasSuffix(code, ")") {
		end = max(strings.LastIndexByte(code, '('), 0)
	}
	receiver := code[len(strings.TrimRightFunc(code[:end], isNameRune)):]
	switch {
	case strings.HasSuffix(code, "&"):
		return "&"
	case end == len(code) && receiver != "" && unicode.IsUpper(rune(receiver[0])):
		return "Model"
	}
	return receiver
}

// bareCode leaves a single quote of each string, and a semicolon of the blanks that part two expressions.
// It also returns the strings that are handed to a database as SQL.
func bareCode(text string) (bare string, queries []string) {
	var code []byte
	for text != "" {
		rest := text[1:]
		switch first := text[0]; {
		case first == '"' || first == '\'' || first == '`':
			var content string
			content, rest = cutString(text)
			if sendsSQL.Matches(string(code[max(len(code)-maxMethod, 0):])) {
				queries = append(queries, content)
			}
			code = append(code, '\'')
		case first <= ' ':
			rest = strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' })
			endsValue := len(code) > 0 && (isNameRune(rune(code[len(code)-1])) || code[len(code)-1] == ')')
			if endsValue && rest != "" && isNameRune(rune(rest[0])) {
				code = append(code, ';')
			}
		default:
			code = append(code, first)
		}
		text = rest
	}
	return string(code), queries
}

// sendsSQL are the endings of the code before a string of SQL.
const sendsSQL wordlist.List = "*.query( *.execute( *.execute(text( *.raw( *executeRaw *RawUnsafe( *::statement("

// maxMethod is longer than any of those endings.
const maxMethod = 16

// cutString parts the string with which text starts from what follows it. A quote that is never closed is in a comment.
func cutString(text string) (content, rest string) {
	quote := text[:1]
	if strings.HasPrefix(text, `"""`) {
		quote = `"""`
	}
	content, rest, closed := strings.Cut(text[len(quote):], quote)
	if !closed || (quote == `"` || quote == "'") && strings.Contains(content, "\n") {
		return "", text[len(quote):]
	}
	return content, rest
}
