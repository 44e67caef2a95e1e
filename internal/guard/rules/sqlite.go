package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

// connectionFiles are where each ORM is told which database to use, beside .env.
var connectionFiles = wordlist.Index(func() map[wordlist.List]wordlist.List {
	return map[wordlist.List]wordlist.List{
		"prisma":                  "prisma/schema.prisma schema.prisma prisma/.env prisma.config.*",
		"manage.py":               "settings.py */settings.py */settings/*.py",
		"rails rake":              "config/database.yml",
		"artisan console":         ".env.local",
		"diesel sqlx dbmate":      "",
		"alembic flask":           "alembic.ini config.py app.py app/__init__.py */env.py",
		"drizzle-kit":             "drizzle.config.*",
		"knex":                    "knexfile.*",
		"sequelize sequelize-cli": "config/config.*",
		"dotnet dotnet-ef":        "appsettings*.json",
	}
})

var (
	commentLine  = lazy.Regexp(`(?m)^\s*(#|//).*`)
	serverName   = lazy.Regexp(`(?i)postgres|mysql|mariadb|sqlserver|mssql|mongodb|oracle|libsql|turso|cockroach|server=|host=|\bpg\b|dj_database_url|env\.db\(`)
	sqliteName   = lazy.Regexp(`[\w./~\\-]+\.(db|sqlite3?)\b`)
	laravelsName = lazy.Regexp(`(?m)^DB_CONNECTION=sqlite\s*$`)
)

const maxConnectionFile = 64 << 10

// SQLiteFiles returns the real paths of the database that an ORM's command resets, if that is surely SQLite files in the workspace.
func SQLiteFiles(c *command) (files []string) {
	patterns, known := connectionFiles()[c.Name]
	if !known || !databaseResets.match(c) && !databaseVerb(c) || connectsElsewhere(c) {
		return nil
	}
	settings, read := connectionSettings(c, patterns+" .env")
	names := sqliteName().FindAllString(settings, -1)
	if c.Name == "artisan" && laravelsName().MatchString(settings) && len(names) == 0 {
		names = []string{"database.sqlite"}
	}
	if !read || serverName().MatchString(settings) {
		return nil
	}
	for _, name := range names {
		name = strings.TrimPrefix(name, "///") // as in sqlite:///app.db
		if !c.Path(name).Inside() || name[0] == '~' {
			return nil
		}
		for dir := range strings.FieldsSeq(". prisma database instance") {
			file := c.Real(c.Machine.Resolve(c.Path(dir).Text, name, true).Text)
			if file.State().Kind == disk.File && !file.Inside() {
				return nil
			}
			if file.State().Kind == disk.File {
				files = append(files, file.Text)
			}
		}
	}
	return files
}

// connectsElsewhere reports whether an option, a variable or a wrapper may name another database than the project's files do.
func connectsElsewhere(c *command) bool {
	for from := c; from != nil; from = from.Outer {
		names := func(w word) bool {
			return wordlist.List("--*url* --env* -e --settings* --database* --schema* --conf* --conn* --*project* --knexfile* -c *=*").Matches(w.Text)
		}
		isShell := wordlist.List("sh bash zsh").Has(from.Name)
		if !isShell && slices.ContainsFunc(from.Args, names) || wordlist.List("dotenv dotenvx doppler op infisical railway direnv aws-vault").Has(from.Name) {
			return true
		}
	}
	return len(c.Settings) > 0
}

// connectionSettings returns the text of the files without its comments, and whether all of them could be read.
func connectionSettings(c *command, patterns wordlist.List) (text string, read bool) {
	var all []word
	for pattern := range strings.FieldsSeq(string(patterns)) {
		found, _ := c.Real(pattern).Matches(machine.Glob{})
		for _, file := range found {
			content, ok := file.Real().Content(maxConnectionFile)
			if !ok || len(content) == maxConnectionFile {
				return "", false
			}
			all = append(all, word{Text: commentLine().ReplaceAllString(string(content), "")})
		}
	}
	return shell.Join(all, "\n").Text, true
}
