package rules

import (
	"strings"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

// consoleLoss is how the consoles of MongoDB and Neo4j delete or overwrite everything.
var consoleLoss = lazy.Regexp(`\.(dropDatabase\s*\(|drop\s*\(\s*\)|(deleteMany|remove)\s*\(\s*(\{\s*\})?\s*\)|updateMany\s*\(\s*\{\s*\}\s*,)` +
	`|(?i:match\s*\(\w+\)\s*detach\s+delete)`)

// ormLoss is how ORMs delete or overwrite every row, in code without its strings and its blanks.
var ormLoss = lazy.Regexp(strings.Join([]string{
	// The filter is empty, as in user.deleteMany({}).
	`\.(delete_?[mM]any\(\)|(delete_?[mM]any|update_?[mM]any|remove|nativeDelete)\((\w+,)?\{\}[,)]|destroy\(\{(truncate:true|where:\{\}))`,
	// A whole table is the receiver, as in User.objects.all().delete().
	`(\.|::|->)(objects|query(\(\w*\))?|(all|filter|find_all|scan|table|from)\(\))(\.|->)(delete|forceDelete|update)\(`,
	`\b[A-Z]\w*(\.all|\.unscoped)?\.((delete|destroy|update)_all\b|(find_)?each\(&:(destroy|delete))|&:(delete|destroy)_all`,
	`(^|[^.\w])\w+\(\)\.(del|delete|truncate)\(\)|Repository\(\w+\)\.clear\(|\.delete(From)?\(\)\.execute`,
	// A whole table is the argument, as in db.delete(users).
	`\bdb\.(delete|update)\(\w+\)|execute\(delete\(\w+\)\)`,
	// The table or the schema itself goes.
	`(::|table\(\)->)truncate\(|\b(sequelize|db|[A-Z]\w*)\.(drop|truncate)\([){]|\w\.drop\(\)|\.sync\(\{force:true|\.synchronize\(true`,
	`(\.|::|->)_?(drop|delete|truncate)_?(?i:(all_?)?(collection|table|schema|database|index|bucket))s?\(`,
}, "|"))

var (
	quotedOrBlank = lazy.Regexp(`(?s)""".*?"""|'[^'\n]*'|"[^"\n]*"|` + "`[^`]*`" + `|[ \t]*([({})\[\],:])[ \t]*`)
	narrowing     = lazy.Regexp(`^[^;\n]*?(\.|->)(where\w*|filter\w*|eq|in|match)\(`)
)

// lossInCode returns the call in inline code that deletes or overwrites every row of a table on a server.
func lossInCode(text string) string {
	if !wordlist.List("*elete* *destroy* *truncate* *sync* *del(* *.clear(* *drop* *update* *remove*").Matches(text) || strings.Contains(text, "sqlite") {
		return ""
	}
	code := quotedOrBlank().ReplaceAllString(text, "$1")
	for _, at := range ormLoss().FindAllStringIndex(code, maxClause) {
		if !narrowing().MatchString(code[at[1]:min(at[1]+maxClause, len(code))]) {
			return code[at[0]:at[1]]
		}
	}
	return ""
}
