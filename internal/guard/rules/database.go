package rules

import (
	"regexp"
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

var databaseResets = newPhrases(map[words.List][]string{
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
})

const (
	sqlClients words.List = `psql pgcli mysql mariadb mycli mysqlsh sqlcmd osql isql invoke-sqlcmd invoke-dbaquery sqlplus clickhouse
		clickhouse-client cockroach cqlsh snowsql usql bq turso wrangler prisma`
	mongoClients words.List = "mongo mongosh"
)

var (
	sqlData = regexp.MustCompile(`'[^']*'|(^|\s)--\s.*|(?s:/\*.*?\*/)`)
	// A statement starts a text, follows a semicolon, or follows a flag as in --command=… and -c….
	sqlDrop = regexp.MustCompile(`(?im)(^|;|^-[a-z]|^--\w+=|\b(begin|then|go)\s|\bis not null\s)\s*` +
		`(drop\s+(database|schema|table|keyspace|owned)\b[^;\n]*|truncate\s+[^\s(][^;\n]*|delete\s+from\s+[^\s;]+(\s+where\s+(1\s*=\s*1|true))?\s*(;|\z))`)
	mongoDrop = regexp.MustCompile(`\.(dropDatabase\s*\(|drop\s*\(\s*\)|(deleteMany|remove)\s*\(\s*(\{\s*\})?\s*\))`)
)

// DropDatabase holds what drops or empties a database or a table on a server.
func DropDatabase(c *command) string {
	const reason = "drops or empties a database or a table"
	if databaseResets.match(c) {
		return reasonIf(true, reason, c)
	}
	var find func(string) string
	switch {
	case sqlClients.Has(c.Name) && !c.HasArg("--local"):
		find = func(text string) string { return sqlDrop.FindString(sqlData.ReplaceAllString(text, " ")) }
	case mongoClients.Has(c.Name):
		find = mongoDrop.FindString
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
