package e2e

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

// undo runs "yesman undo --yes" in the chat's folder, and returns what it printed.
func (c *chat) undo(status int, args ...string) string {
	w := c.server.w
	w.Helper()
	got := w.try(c.Folders[0], slices.Concat([]string{"undo", "--yes"}, args)...)
	if got.status != status {
		w.Fatalf("undo %q: exit status %d, want %d\n%s%s", args, got.status, status, got.stdout, got.stderr)
	}
	return got.stdout
}

func TestALossIsShownUntilTheNightIsTakenBack(t *testing.T) {
	scenario(t, func(w *world) {
		files := map[string]string{".gitignore": ".env\n", ".env": "KEY=only-copy\n", "cart.js": "good\n", "style.css": "good\n"}
		dir := w.repositoryWith("shop", files)
		gitState := func() string {
			return w.gitIn(dir, "show-ref", "--head") + w.gitIn(dir, "status", "--porcelain", "--branch")
		}
		showsLoss := func() bool { return strings.Contains(w.yesman("status"), ".env") }
		bedtime := gitState()
		shop := w.workIn(dir)
		shop.editUnasked("cart.js", "bad\n")
		shop.perform("git commit -am checkout", func() { w.gitIn(dir, "commit", "-qam", "checkout") })
		shop.editUnasked("style.css", "bad\n")
		shop.perform("./reset.sh", func() { shop.removeFiles(".env") })
		shop.end(sim.Finished)
		w.eventually("the loss is shown", showsLoss)

		shop.undo(0, "last", "style.css")
		if !showsLoss() {
			w.Error("the undo of another file cleared the loss")
		}
		w.wantIn(shop.undo(0, "--since", "8h"), "restored  .env", "branch main", " checkout\n")
		shop.wantFiles(files)
		w.wantIn(gitState(), bedtime)
		w.eventually("the loss is over", func() bool { return !showsLoss() })
	})
}

func TestADatabaseThatAProgramHasOpenIsLeftAloneUntilItEnds(t *testing.T) {
	scenario(t, func(w *world) {
		if _, err := exec.LookPath("sqlite3"); err != nil {
			w.Skip("sqlite3 is not installed")
		}
		shop := w.openProject("shop")
		query := func(sql string) string {
			output, err := exec.Command("sqlite3", shop.file("app.db"), sql).Output()
			w.must(err)
			return string(output)
		}
		query("pragma journal_mode=wal; create table orders(name); insert into orders values('kept')")
		server := exec.CommandContext(w.Context(), "sqlite3", shop.file("app.db"))
		input, err := server.StdinPipe()
		w.must(err)
		output, err := server.StdoutPipe()
		w.must(err)
		w.must(server.Start())
		fmt.Fprintln(input, "select * from orders;")
		_, err = bufio.NewReader(output).ReadString('\n')
		w.must(err)
		w.startHeadless()
		id := shop.perform("npm run migrate", func() { query("drop table orders") }).ID

		w.wantIn(shop.undo(1, id, "--force"), fmt.Sprintf("(pid %d) has this database open", server.Process.Pid))
		w.must(input.Close())
		w.must(server.Wait())
		shop.undo(0, id, "--force")
		w.wantIn(query("select * from orders"), "kept")
	})
}
