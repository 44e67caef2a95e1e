package code

import (
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

const (
	sqlDrivers   wordlist.List = "psycopg psycopg2 asyncpg pymysql MySQLdb mysql mysql2 mysql2/promise pyodbc pymssql pg postgres mssql oracledb"
	otherDrivers wordlist.List = "pymongo mongodb mongoose redis ioredis"
	// eitherDrivers may as well be used on a file.
	eitherDrivers wordlist.List = "sqlalchemy knex @prisma/client"
)

// usesServer reports whether a program names a library for a database server.
func usesServer(list []token) bool {
	either, file := false, false
	for _, t := range list {
		if t.kind != symbol && len(t.text) < len("mysql2/promise")+1 && (sqlDrivers.Has(t.text) || otherDrivers.Has(t.text)) {
			return true
		}
		either, file = either || eitherDrivers.Has(t.text), file || namesSQLite(t)
	}
	return either && !file
}

func namesSQLite(t token) bool { return t.kind == literal && strings.Contains(t.text, "sqlite") }

func (p *program) query(c call) {
	if p.server {
		p.run(p.Child(), word{Text: "psql"}, c.arg(0).word())
	}
}

// dropAll also counts in inline code that names no library, since that takes its connection from the project.
func (p *program) dropAll(c call) {
	if p.server || !p.InScript && !p.sqlite {
		p.run(p.Child(), shell.Words("dropdb", c.name+"()")...)
	}
}
