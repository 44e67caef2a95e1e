package policy

import (
	"path/filepath"
	"slices"
	"testing"

	"yesman/internal/platform/files"
)

func writeFiles(t *testing.T, dir string, list map[string]string) {
	t.Helper()
	for name, content := range list {
		if err := files.WriteAtomic(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestInsideTakesInTheRepositoryAndItsWorktrees(t *testing.T) {
	home := RealPath(t.TempDir())
	at := func(name string) string { return filepath.Join(home, name) }
	writeFiles(t, home, map[string]string{
		".git/HEAD":                         "dot files",
		"repo/.git/worktrees/fix/gitdir":    filepath.ToSlash(at("fix/.git")) + "\n",
		"repo/.git/worktrees/fix/commondir": "../..\n",
		"fix/.git":                          "gitdir: ../repo/.git/worktrees/fix\n",
	})
	for _, c := range []struct {
		query DirsQuery
		want  []string
	}{
		{DirsQuery{Folders: []string{at("repo/web")}}, []string{at("fix"), at("repo"), at("repo/web")}},
		{DirsQuery{Folders: []string{at("fix")}}, []string{at("fix"), at("repo")}},
		{DirsQuery{Folders: []string{at("notes")}, AlsoInside: []string{at("cache")}}, []string{at("cache"), at("notes")}},
		{DirsQuery{Cwd: at("notes")}, []string{at("notes")}},
		{DirsQuery{Cwd: home}, nil},
	} {
		c.query.Home = home
		got := new(DirsFinder).Recent(c.query).Inside
		if slices.Sort(got); !slices.Equal(slices.Compact(got), c.want) {
			t.Errorf("the folders inside for %+v are %q, want %q", c.query, got, c.want)
		}
	}
}

func TestCurrentSeesANewWorktree(t *testing.T) {
	home := RealPath(t.TempDir())
	added := filepath.Join(home, "added")
	query := DirsQuery{Folders: []string{filepath.Join(home, "repo")}, Home: home}
	var finder DirsFinder
	finder.Recent(query)
	writeFiles(t, home, map[string]string{"repo/.git/worktrees/added/gitdir": filepath.Join(added, ".git")})
	if inside := finder.Current(query).Inside; !slices.Contains(inside, added) {
		t.Errorf("the folders inside are %q", inside)
	}
}

func TestTheWorkingDirectoryIsMadeAbsoluteInTheWorkspacesStyle(t *testing.T) {
	for _, c := range []struct{ workspace, home, cwd, want string }{
		{"/home/dev/app", "/home/dev", "", "/home/dev/app"},
		{"/home/dev/app", "/home/dev", "../lib", "/home/dev/lib"},
		{"/home/dev/app", "/home/dev", "~/x", "/home/dev/x"},
		{"/home/dev/app", "/home/dev", "/d/work", "/d/work"},
		{`D:\work\app`, `C:\Users\dev`, `.\web`, `D:\work\app\web`},
		{`D:\work\app`, `C:\Users\dev`, "/e/data", `E:\data`},
		{`D:\work\app`, `C:\Users\dev`, "/data", `D:\data`},
	} {
		if got := new(DirsFinder).Current(DirsQuery{Folders: []string{c.workspace}, Cwd: c.cwd, Home: c.home}).Cwd; got != c.want {
			t.Errorf("%q in %s is %q, want %q", c.cwd, c.workspace, got, c.want)
		}
	}
}

func TestNeitherADriveNorARelativeDirectoryStandsInForAWorkspace(t *testing.T) {
	for _, cwd := range []string{`D:\`, ".", "web", ""} {
		if inside := new(DirsFinder).Current(DirsQuery{Cwd: cwd, Home: `C:\Users\dev`}).Inside; len(inside) > 0 {
			t.Errorf("%q has %q inside", cwd, inside)
		}
	}
}
