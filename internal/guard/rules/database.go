package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// databaseTools are held by this rule for any verb that destroys.
const databaseTools wordlist.List = `mysqladmin mariadb-admin sqllocaldb sequelize sequelize-cli typeorm typeorm-ts-node-commonjs mikro-orm liquibase diesel
	sqlx dbmate migrate dotnet-ef drush turso pscale influx redis-cli valkey-cli keydb-cli prisma drizzle-kit knex alembic ` + sqlClients + " " + scriptClients

// databaseResets are the losses that are said in other words, or by a program that does much else.
var databaseResets = newPhrases(func() rows {
	return rows{
		"dropdb pg_dropcluster remove-dbadatabase drop-database": {""},

		"pg_restore mongorestore mongoimport": {"-c|--clean|--drop"},
		"redis-cli valkey-cli keydb-cli":      {"flushall|flushdb"},
		"prisma":                              {"db push --force-reset|--accept-data-loss"},
		"rails rake": {
			"... db:drop*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant|db:fixtures:load",
		},
		"manage.py django-admin django": {"flush|reset_db|reset_schema|syncdata", "migrate * zero"},
		"artisan":                       {"db:wipe"},
		"console":                       {"doctrine:database:drop|doctrine:schema:drop|d:d:d", "*:fixtures:load|d:f:l !--append"},
		"mix":                           {"... ecto.drop*|ecto.reset"},
		"dotnet":                        {"ef database drop", "ef database update 0"},
		"dotnet-ef":                     {"database update 0"},
		"drizzle-kit":                   {"push* --force"},
		"alembic flask":                 {"... downgrade base"},
		"flyway atlas":                  {"... clean"},
		"goose":                         {"... reset"},
		"supabase wp":                   {"db drop|clean"},
		"heroku":                        {"pg:reset"},
		"sqllocaldb":                    {"d"},
	}
})

const (
	sqlClients wordlist.List = `psql pgcli mysql mariadb mycli mysqlsh sqlcmd osql isql invoke-sqlcmd invoke-dbaquery sqlplus clickhouse
		clickhouse-client cockroach cqlsh snowsql usql`
	scriptClients wordlist.List = "mongo mongosh cypher-shell"
	// queryFlags come before the SQL that any other program is given.
	queryFlags wordlist.List = "-q -e -c --query --query-string --execute --sql --command --statement sql query exec execute shell"
)

// DropDatabase holds what drops, empties or overwrites a database or a table, unless it is named as one for tests.
func DropDatabase(c *command) string {
	const reason = "drops, empties or overwrites a database or a table"
	if !c.Opaque && !isIndexRequest(c) || c.Rehearses() {
		return ""
	}
	loss := lossInArguments(c)
	if loss == "" && (databaseResets.match(c) || databaseVerb(c) || isIndexRequest(c)) {
		loss = c.Text()
	}
	// A connection to a test database can still drop another one.
	if loss == "" || usesTestDatabase(c) && !strings.HasPrefix(strings.ToLower(loss), "drop database") {
		return ""
	}
	return reason + ": " + strings.Trim(loss, "; \t\r\n.")
}

// rebuildsSchema reports whether any program says migrate:fresh, db reset, migrate down --all or the like. A task of that name is judged by its text.
func rebuildsSchema(c *command) bool {
	if !speaksForItself(c) || wordlist.List("npm pnpm yarn bun make just").Has(c.Name) {
		return false
	}
	if spoken := allTerms(c); among(spoken, "migrate migration") && among(spoken, "down rollback undo revert") && among(spoken, "all") {
		return true
	}
	s, found := said(subcommands(c.Args), nil, "fresh refresh reset", asking+" "+trying)
	return found && (among(s.object, "migrate migration") || s.verb != "refresh" && among(s.object, "db database schema"))
}

func databaseVerb(c *command) bool {
	if rebuildsSchema(c) {
		return true
	}
	if !databaseTools.Has(c.Name) || sqlClients.Has(c.Name) || scriptClients.Has(c.Name) || c.Name == "drizzle-kit" {
		return false
	}
	if strings.HasSuffix(c.Name, "-cli") && c.Name != "sequelize-cli" { // Redis deletes keys by name, which matters only for a whole list of them.
		listed := c.HasArg("del unlink") && slices.ContainsFunc(c.Args, func(w word) bool { return shell.IsUnknown(w.Text) })
		return listed && isHosted(c) || wordlist.List("flushall* flushdb*").Matches(strings.ToLower(shell.Join(c.Stdin, " ").Text))
	}
	s, found := said(subcommands(c.Args), nil, destroying, asking+" "+trying)
	return found && !s.passes(passing)
}

// lossInArguments returns the part of the SQL or the code that c is given which loses data.
func lossInArguments(c *command) string {
	file := wordlist.List("sqlite3 duckdb").Has(c.Name) && isFileOutside(c)
	inline := runners.Has(c.Name) || c.Name == "flask" || speaksForItself(c) && among(allTerms(c), "eval execute")
	queries := c.HasArg("sql query execute shell")
	console := c.HasArg("dbshell dbconsole db")
	local := c.HasArg("--local")
	before := ""
	for i, w := range slices.Concat(c.Args, c.Stdin) {
		text, loss := withoutFlag(w.Text), ""
		flag, _, _ := strings.Cut(w.Text, "=")
		announced := queryFlags.Has(before) || queryFlags.Has(flag) || queries || i >= len(c.Args) && console
		switch {
		case !strings.ContainsAny(text, " \n(."):
		case scriptClients.Has(c.Name):
			loss = consoleLoss().FindString(text)
		case sqlClients.Has(c.Name), file, announced && speaksForItself(c) && startsLikeSQL(text) && !local:
			loss = destructiveSQL(text)
		case inline:
			loss = lossInCode(text)
		}
		if loss != "" {
			return loss
		}
		before = w.Text
	}
	return ""
}

// withoutFlag returns the value in -eVALUE, --execute=VALUE and -Query:VALUE.
func withoutFlag(text string) string {
	name := text[:strings.IndexAny(text+" ", " \n=:")]
	switch {
	case len(name) < 2 || name[0] != '-' || name == "--":
		return text
	case len(name) < len(text) && strings.ContainsAny(text[len(name):][:1], "=:"):
		return text[len(name)+1:]
	}
	return text[2:]
}

func startsLikeSQL(text string) bool {
	start := strings.ToLower(strings.TrimSpace(text[:min(len(text), shell.MaxDir)]))
	return wordlist.List("drop_* truncate_* delete_from_* update_*_set_* alter_table_* begin* use_*").Matches(strings.Join(strings.Fields(start), "_"))
}

func isFileOutside(c *command) bool {
	file := shell.Parse(c.Args, "-c -cmd").Operand(0)
	return file != "" && !c.Vague(word{Text: file}) && c.Real(file).Outside() && !c.Real(file).Cache()
}
