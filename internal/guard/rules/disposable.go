package rules

import (
	"maps"
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

const (
	// disposable are the terms that mark something as made for a test, and production those that mark the real thing.
	disposable wordlist.List = "test tests testing testdb unittest pytest e2e ci tmp temp scratch throwaway"
	production wordlist.List = "prod production prd live"
)

func isDisposable(name string) bool { return among(terms(name), disposable) }

// namesProduction reports whether an argument, a setting or the name of a variable says that c works on the real thing.
func namesProduction(c *command) bool {
	has := func(text string) bool { return among(terms(text), production) }
	return has(c.Source) || slices.ContainsFunc(c.Args, func(w word) bool { return has(w.Text) }) ||
		slices.ContainsFunc(slices.Collect(maps.Values(c.Settings)), has)
}

// namedForTests reports whether c names something that was made for a test, and nothing that is real.
func namedForTests(c *command) bool {
	named := func(w word) bool {
		isSwitch := strings.HasPrefix(w.Text, "-") && !strings.Contains(w.Text, "=")
		return !isSwitch && !strings.HasPrefix(w.Text, "/") && !strings.Contains(w.Text, " ") && isDisposable(w.Text)
	}
	return slices.ContainsFunc(c.Args, named) && !namesProduction(c)
}

const (
	// namedByOperand are the programs, beside the clients, that take a database as an operand and know no environments.
	namedByOperand wordlist.List = "dropdb mysqladmin mariadb-admin pg_restore mongorestore mongoimport turso pscale sqllocaldb sqlite3 duckdb"
	databaseFlags  wordlist.List = "-d -D --dbname --database --db -Database --uri --url --connection -ConnectionString --env --environment --settings"
	clientValued   wordlist.List = "-S -P -W -f --file -i -c -e -q -Q -Query --eval --command --execute -ServerInstance"
)

var (
	connectionName = lazy.Regexp(`(?i)\b(?:database|catalog|dbname)=(\w+)`)
	variableName   = lazy.Regexp(`(?i)[$%][{\w:]*(db|database|url|uri|dsn)\w*`)
)

// usesTestDatabase goes by the name of the database or of the environment, and not by that of a user, a host or a file.
func usesTestDatabase(c *command) bool {
	return !namesProduction(c) && slices.ContainsFunc(databaseNames(c), func(text string) bool {
		address, _, _ := strings.Cut(text, "?")
		name := shell.Base(address)
		if named := connectionName().FindStringSubmatch(text); named != nil {
			name = named[1]
		}
		isFile := strings.Contains(name, ".") && !wordlist.List(".env* *settings*").Matches(name)
		return !isFile && !strings.ContainsAny(name, " \n") && isDisposable(name)
	})
}

// databaseNames returns the texts that say most directly which database c uses.
func databaseNames(c *command) (names []string) {
	valued := databaseFlags + " -U -u --user --username -h --host"
	if sqlClients.Has(c.Name) || scriptClients.Has(c.Name) {
		valued += " " + clientValued
	}
	o := shell.Parse(c.Args, valued)
	given := o.Values(databaseFlags)
	client := sqlClients.Has(c.Name) || scriptClients.Has(c.Name) || namedByOperand.Has(c.Name)
	if client && given == nil {
		given = o.Operands
	}
	for _, w := range o.Operands {
		if strings.Contains(w.Text, "_ENV=") { // Rake takes variables among its operands.
			given = append(given, w)
		}
	}
	for outer := c.Outer; outer != nil && given == nil; outer = outer.Outer {
		if strings.HasPrefix(outer.Name, "dotenv") {
			given = shell.Parse(outer.Args, "-e -f").Values("-e -f")
		}
	}
	for _, w := range given {
		names = append(names, w.Text)
		if w.Unset { // The name of the variable is all that is known.
			names = append(names, variableName().FindAllString(c.Source, -1)...)
		}
	}
	address, isSet := c.Settings["DATABASE_URL"]
	switch {
	case names != nil:
		return names
	case client:
		return []string{c.Settings["PGDATABASE"]}
	case isSet && address == "":
		return variableName().FindAllString(c.Source, -1)
	case isSet, c.Name == "prisma", c.Name == "drizzle-kit": // These two read .env in every environment.
		return []string{address}
	}
	return slices.Collect(maps.Values(c.Settings))
}
