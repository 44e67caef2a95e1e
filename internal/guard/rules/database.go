package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

var databaseResets = newPhrases(func() rows {
	return rows{
		"dropdb pg_dropcluster remove-dbadatabase": {""},

		"mysqladmin mariadb-admin":         {"... drop"},
		"pg_restore mongorestore":          {"-c|--clean|--drop"},
		"redis-cli valkey-cli keydb-cli":   {"flushall|flushdb"},
		"sqllocaldb":                       {"delete|d"},
		"prisma":                           {"migrate reset", "db push --force-reset|--accept-data-loss"},
		"rails rake":                       {"... db:drop*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant"},
		"manage.py django-admin django":    {"flush|reset_db|reset_schema", "migrate * zero"},
		"artisan":                          {"migrate:fresh|migrate:reset|migrate:refresh|db:wipe"},
		"console":                          {"doctrine:database:drop|doctrine:schema:drop|d:d:d"},
		"mix":                              {"... ecto.drop*|ecto.reset"},
		"dotnet":                           {"ef database drop", "ef database update 0"},
		"dotnet-ef":                        {"database drop", "database update 0"},
		"drop-database":                    {""},
		"sequelize sequelize-cli":          {"db:drop|db:migrate:undo:all"},
		"typeorm typeorm-ts-node-commonjs": {"schema:drop"},
		"mikro-orm":                        {"schema:drop|schema:fresh|migration:fresh"},
		"drizzle-kit":                      {"push* --force"},
		"knex":                             {"migrate:rollback --all"},
		"alembic":                          {"downgrade base"},
		"flask":                            {"db downgrade base"},
		"flyway":                           {"... clean"},
		"liquibase":                        {"dropall|drop-all"},
		"diesel sqlx":                      {"database|db drop|reset"},
		"dbmate migrate":                   {"drop"},
		"goose":                            {"... reset"},
		"atlas":                            {"schema clean"},
		"supabase":                         {"db reset"},
		"wp":                               {"db drop|reset|clean"},
		"drush":                            {"sql-drop|sql:drop"},
		"heroku":                           {"pg:reset"},
		"turso":                            {"db destroy"},
		"pscale":                           {"database delete"},
		"influx":                           {"bucket delete"},
	}
})

const (
	sqlClients words.List = `psql pgcli mysql mariadb mycli mysqlsh sqlcmd osql isql invoke-sqlcmd invoke-dbaquery sqlplus clickhouse
		clickhouse-client cockroach cqlsh snowsql usql bq turso wrangler prisma`
	mongoClients words.List = "mongo mongosh"
)

const (
	// sqlStart is where a statement starts, which may be right after a flag, as in -e… and --command=….
	sqlStart  = `(^|;|'|^-[a-z]|^--?\w+[=:]|\b(begin|then|go)\s)\s*`
	sqlDrop   = `(\b|^-[a-z])(drop\s+(database|schema|table|keyspace|owned)|truncate\s+table)\s+[^#\s][^;\n]*`
	sqlEmpty  = sqlStart + `truncate\s+[^\s(][^;\n]*`
	sqlDelete = sqlStart + `delete\s+(from\s+)?[^\s;]+(\s+where\s+(1\s*=\s*1|true))?\s*(;|'|\z)`
)

var (
	sqlData     = words.Regexp(`'[^']*'|(^|\s)--\s.*|(?s:/\*.*?\*/)`)
	sqlDestroys = words.Regexp(`(?im)` + sqlDrop + `|` + sqlEmpty + `|` + sqlDelete)
	// A temporary table hides a lasting one of its name, and ends with the connection anyway.
	sqlTemporary = words.Regexp(`(?i)\bcreate\s+temp(?:orary)?\s+table\s+(?:if\s+not\s+exists\s+)?(\w+)[\s(]`)
	sqlOneTable  = words.Regexp(`(?i)^[;\s]*(?:drop\s+table(?:\s+if\s+exists)?|truncate(?:\s+table)?)\s+(\w+)\s*$`)
	mongoDrop    = words.Regexp(`\.(dropDatabase\s*\(|drop\s*\(\s*\)|(deleteMany|remove)\s*\(\s*(\{\s*\})?\s*\))`)
)

// DropDatabase holds what drops or empties a database or a table on a server.
func DropDatabase(c *command) string {
	const reason = "drops or empties a database or a table"
	if databaseResets.match(c) {
		return about(reason, c)
	}
	var find func(string) string
	switch {
	case sqlClients.Has(c.Name) && !c.HasArg("--local"):
		find = destructiveSQL
	case mongoClients.Has(c.Name):
		find = mongoDrop().FindString
	case c.Name == "curl" || c.Name == "invoke-webrequest":
		return reasonIf(c.HasArg("delete -xdelete") && slices.ContainsFunc(c.Args, isSearchIndex), reason, c)
	case c.Name == "redis-cli":
		return reasonIf(words.List("flushall* flushdb*").Matches(strings.ToLower(simple.Join(c.Stdin, " ").Text)), reason, c)
	default:
		return ""
	}
	for _, text := range slices.Concat(c.Args, c.Stdin) {
		if statement := find(text.Text); statement != "" {
			return reason + ": " + strings.Trim(statement, "; \t\r\n.")
		}
	}
	return ""
}

// destructiveSQL returns a statement in text that drops or empties something, other than a temporary table that text has made.
func destructiveSQL(text string) string {
	lower := strings.ToLower(text)
	if !strings.Contains(lower, "drop") && !strings.Contains(lower, "truncate") && !strings.Contains(lower, "delete") {
		return ""
	}
	if !strings.Contains(lower, "sp_msforeachtable") { // which runs its string
		text = sqlData().ReplaceAllString(text, " ")
	}
	temporary := map[string]int{} // where each is first made
	for _, at := range slices.Backward(sqlTemporary().FindAllStringSubmatchIndex(text, -1)) {
		temporary[strings.ToLower(text[at[2]:at[3]])] = at[0]
	}
	for _, at := range sqlDestroys().FindAllStringIndex(text, -1) {
		statement := text[at[0]:at[1]]
		table := sqlOneTable().FindStringSubmatch(statement)
		if table == nil {
			return statement
		}
		if made, isTemporary := temporary[strings.ToLower(table[1])]; !isTemporary || made > at[0] {
			return statement
		}
	}
	return ""
}

// isSearchIndex reports whether w is the address of a whole Elasticsearch index.
func isSearchIndex(w word) bool {
	_, index, found := strings.Cut(w.Text, ":9200/")
	return found && !strings.Contains(strings.TrimSuffix(index, "/"), "/")
}
