package guard_test

import (
	"slices"
	"testing"

	"yesman/internal/guard"
)

func TestARunMayDiscardItsOwnWork(t *testing.T) {
	w := newWorld(t)
	w.write("~/app/a.js", "first")
	w.commit("main", ".")
	w.write("~/app/a.js", "the run's")
	w.write("~/app/notes.md", "the person's")
	own := func(paths []string) bool { return slices.Equal(paths, []string{"/home/dev/app/a.js"}) }
	for _, test := range []struct {
		command      string
		checkpointed bool
		want         guard.Rule
	}{
		{"git reset --hard", true, ""},
		{"git checkout .", true, ""},
		{"git reset --hard", false, guard.GitDiscard},
		{"git reset --hard && git clean -fd", true, guard.GitDiscard},
		{"git add -A && git reset --hard", true, guard.GitDiscard},
		{"git stash pop; git reset --hard", true, guard.GitDiscard},
		{"git filter-repo --path a.js", true, guard.GitDiscard},
	} {
		r := w.request(guard.Posix, test.command)
		r.Checkpointed = test.checkpointed
		r.OwnWork = own
		if got := guard.Examine(t.Context(), r, guard.Policy{}); got.Rule != test.want || !got.Hold && underHome(got.Destroys) != "app/a.js" {
			t.Errorf("%s: got %+v", test.command, got)
		}
	}
}

func TestASQLiteFileInsideIsLeftToTheCheckpoint(t *testing.T) {
	const reset = "npx prisma migrate reset --force"
	prisma := func(env string) map[string]string {
		return map[string]string{"prisma/schema.prisma": `provider = "sqlite" // was mongo`, ".env": env, "prisma/dev.db": "rows"}
	}
	local := prisma("# DATABASE_URL=postgres://db/shop\nDATABASE_URL=\"file:./dev.db\"")
	for _, test := range []struct {
		files             map[string]string
		command, destroys string
	}{
		{local, reset, "app/prisma/dev.db"},
		{local, "DATABASE_URL=postgres://db/shop " + reset, ""},
		{local, "cp .env.other .env && " + reset, ""},
		{local, "npx dotenv -e .env.other -- prisma migrate reset", ""},
		{prisma("DATABASE_URL=file:../../shared/dev.db"), reset, ""},
		{prisma("DATABASE_URL=postgres://db/shop\nOLD=file:./dev.db"), reset, ""},
		{map[string]string{"shop/settings.py": `"NAME": BASE_DIR / "db.sqlite3"`, "db.sqlite3": "rows"}, "python manage.py flush --noinput", "app/db.sqlite3"},
		{map[string]string{".env": "DB_CONNECTION=sqlite\r\n", "database/database.sqlite": "rows"}, "php artisan migrate:fresh", "app/database/database.sqlite"},
		{map[string]string{"config/database.yml": "database: storage/a.sqlite3", "storage/a.sqlite3": "rows"}, "rails db:reset", "app/storage/a.sqlite3"},
	} {
		w := newWorld(t)
		for name, content := range test.files {
			w.write("~/app/"+name, content)
		}
		r := w.request(guard.Posix, test.command)
		if got := judge(r, guard.Policy{}); got.Rule != guard.DropDatabase {
			t.Errorf("%s without a checkpoint: got %+v", test.command, got)
		}
		r.Checkpointed = true
		got := guard.Examine(t.Context(), r, guard.Policy{})
		if got.Hold != (test.destroys == "") || !got.Hold && (underHome(got.Destroys) != test.destroys || got.Beyond != nil) {
			t.Errorf("%s with %v: got %+v", test.command, test.files, got)
		}
	}
}
