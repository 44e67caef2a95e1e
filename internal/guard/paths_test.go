package guard_test

import (
	"slices"
	"strings"
	"testing"

	"yesman/internal/guard"
)

func pathsWorld(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	for _, name := range []string{"app/billing/src/a.js", "app/a.mov", "app/b.mov", "app/data.db", "clients/shop/a.txt", "Downloads/a.png", "Downloads/b.png"} {
		w.write("~/"+name, name)
	}
	w.link("~/app/shop", "~/clients/shop")
	return w
}

// underHome writes paths of either style relative to home, where the workspace is app.
func underHome(paths []string) string {
	short := strings.NewReplacer("/home/dev/", "", `D:\work\`, "", `C:\Users\dev\`, "", `\`, "/")
	return short.Replace(strings.Join(paths, " "))
}

func TestReportSaysWhereACommandActs(t *testing.T) {
	w := pathsWorld(t)
	for _, test := range []struct {
		shell                         guard.Shell
		command, dirs, written, named string
	}{
		{guard.Posix, "ls billing; cat data.db", "", "", ""},
		{guard.Posix, "cd billing && rm -rf src", "app/billing", "app/billing/src", ""},
		{guard.Posix, "rm -rf billing/src", "", "app/billing/src", ""},
		{guard.Posix, "cd shop && git commit -am x", "clients/shop", "", ""},
		{guard.Posix, "cd shop && ls", "clients/shop", "", ""},
		{guard.Posix, "git -C shop status; make -C billing", "app/billing clients/shop", "", ""},
		{guard.Posix, "npm --prefix billing test", "app/billing", "", ""},
		{guard.Posix, "terraform -chdir=shop plan", "clients/shop", "", ""},
		{guard.Posix, "prettier --write billing/src", "app/billing/src", "", ""},
		{guard.Posix, "echo x >> shop/a.txt; touch new 2>/dev/null", "", "app/new clients/shop/a.txt", ""},
		{guard.Posix, "rm -f *.log", "app", "", ""},
		{guard.Posix, "ssh lab 'cd /srv && touch a'", "", "", ""},
		{guard.Posix, `for f in *.mov; do mv "$f" clip.mov; done`, "", "app/a.mov app/b.mov app/clip.mov", "app/a.mov app/b.mov"},
		{guard.Posix, "./migrate --db=data.db", "", "", "app/data.db"},
		{guard.Posix, `python -c "shrink('data.db')"`, "", "", "app/data.db"},
		{guard.PowerShell, `Set-Location billing; ri src -Recurse`, "app/billing", "app/billing/src", ""},
		{guard.Cmd, `pushd shop && del a.txt`, "clients/shop", "clients/shop/a.txt", "clients/shop/a.txt"},
	} {
		got := w.examine(test.shell, test.command)
		if underHome(got.Dirs) != test.dirs || underHome(got.Written) != test.written || underHome(got.Named) != test.named {
			t.Errorf("%s: got dirs %q, written %q, named %q", test.command, got.Dirs, got.Written, got.Named)
		}
	}
}

func TestFilesThatAreMovedOntoOneNameAreDestroyed(t *testing.T) {
	w := pathsWorld(t)
	for _, test := range []struct {
		shell    guard.Shell
		command  string
		destroys bool
	}{
		{guard.Posix, `for f in *.mov; do mv "$f" clip.mov; done`, true},
		{guard.Posix, `for f in a.mov b.mov; do mv "$f" clip.mov; done`, true},
		{guard.Posix, `for f in *.mov; do mv "$f" "$name.mov"; done`, true},
		{guard.Posix, `for f in *.mov; do mv "$f" billing/new; done`, true},
		{guard.Posix, `mv a.mov clip.mov; mv b.mov clip.mov`, true},
		{guard.Posix, `find . -name '*.mov' -exec mv {} clip.mov \;`, true},
		{guard.Posix, `ls *.mov | xargs -I{} mv {} clip.mov`, true},
		{guard.Posix, `ls *.mov | while read f; do mv "$f" clip.mov; done`, true},
		{guard.PowerShell, `Get-ChildItem *.mov | ForEach-Object { Move-Item $_ clip.mov -Force }`, true},
		{guard.PowerShell, `Get-ChildItem *.mov | Move-Item -Destination clip.mov -Force`, true},
		{guard.Cmd, `for %f in (*.mov) do move /y "%f" clip.mov`, true},
		{guard.Posix, `for f in *.mov; do mv "$f" billing/; done`, false},
		{guard.Posix, `for f in *.mov; do mv "$f" "old-$f"; done`, false},
		{guard.Posix, `for f in *.mov; do mv "$f" "${f%.mov}.mp4"; done`, false},
	} {
		if got := w.examine(test.shell, test.command); strings.Contains(underHome(got.Destroys), "app/a.mov") != test.destroys {
			t.Errorf("%s: got %q", test.command, got.Destroys)
		}
	}
}

func TestReportHasTheMovesInFromOutside(t *testing.T) {
	got := pathsWorld(t).examine(guard.Posix, "mv ~/Downloads/*.png billing/; mv a.mov c.mov; echo x > /tmp/x; mv /tmp/x y").MovedIn
	want := []guard.Move{
		{From: "/home/dev/Downloads/a.png", To: "/home/dev/app/billing/a.png"},
		{From: "/home/dev/Downloads/b.png", To: "/home/dev/app/billing/b.png"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
