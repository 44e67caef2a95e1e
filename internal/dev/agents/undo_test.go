//go:build linux

package agents

import (
	"strings"
	"testing"

	"yesman/internal/history"
)

const (
	goodLine = `	puts("Good night");`
	badLine  = `	puts("Bad night");`
)

// state describes each file with its mode and content, and all that git would tell of the repository.
func (w *world) state() string {
	w.Helper()
	return w.shell(`find . -path ./.git -prune -o -printf '%p %y %m %l\n' | sort
		find . -path ./.git -prune -o -type f -exec sha256sum {} + | sort
		git for-each-ref && git symbolic-ref HEAD && git ls-files --stage && git status --porcelain`)
}

func TestOneCommandBringsBedtimeBack(t *testing.T) {
	withEachAgent(t, func(w *world) {
		bedtime := w.state()
		w.startApp()
		awaitEnd := w.startUnattended("Change the greeting")
		w.do(w.client.edit(project+"/greet.c", goodLine, badLine)...)
		w.do(w.client.run("make && git commit -qam 'Change the greeting'"))
		w.do(w.client.edit(project+"/local.ini", "PORT=8080", "PORT=1")...)
		w.do(w.client.write(project+"/docs/greeting.md", "It is new."))
		w.do(w.client.run("rm notes.txt && chmod +x Makefile && git add -A && git commit -qm 'Describe it' && git tag night"))
		summary := w.finish("The greeting is changed.")
		awaitEnd()

		morning := w.shell("./greet && git log --format=%s && cat local.ini docs/greeting.md && ls")
		const done = "Bad night\nDescribe it\nChange the greeting\nStart\nPORT=1\nIt is new.\nMakefile\ndocs\ngreet\ngreet.c\nlocal.ini\n"
		w.check(morning == done, "the agent did not do its work:\n%s", morning)
		w.check(summary.Run.FilesChanged >= 5, "the summary is %+v", summary.Run)

		w.Log(w.yesman("undo", "last", "--run", "--yes"))
		undone := w.awaitRecord("the undo", func(r history.Record) bool { return r.Outcome == history.Undone })
		w.check(undone.Agent == w.client.name, "the undo's record is %+v", undone)
		got := w.state()
		w.check(got == bedtime, "after the undo:\n%s\nat bedtime:\n%s", got, bedtime)
		w.check(strings.HasSuffix(w.shell("make && ./greet"), "Good night\n"), "the next build keeps the bad program")
	})
}
