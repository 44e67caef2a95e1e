package place

import (
	"path/filepath"
	"slices"
	"testing"

	"yesman/internal/atomicfile"
)

func writeFiles(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := atomicfile.Write(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRootsTakeInTheRepositoryAndItsWorktrees(t *testing.T) {
	home := Resolve(t.TempDir())
	at := func(name string) string { return filepath.Join(home, name) }
	writeFiles(t, home, map[string]string{
		".git/HEAD":                         "dot files",
		"repo/.git/worktrees/fix/gitdir":    filepath.ToSlash(at("fix/.git")) + "\n",
		"repo/.git/worktrees/fix/commondir": "../..\n",
		"fix/.git":                          "gitdir: ../repo/.git/worktrees/fix\n",
	})
	for _, c := range []struct {
		query Query
		want  []string
	}{
		{Query{Folders: []string{at("repo/web")}}, []string{at("fix"), at("repo"), at("repo/web")}},
		{Query{Folders: []string{at("fix")}}, []string{at("fix"), at("repo")}},
		{Query{Folders: []string{at("notes")}, AlsoInside: []string{at("cache")}}, []string{at("cache"), at("notes")}},
		{Query{Cwd: at("notes")}, []string{at("notes")}},
		{Query{Cwd: home}, nil},
	} {
		c.query.Home = home
		got := new(Finder).Recent(c.query).Roots
		if slices.Sort(got); !slices.Equal(slices.Compact(got), c.want) {
			t.Errorf("roots of %+v are %q, want %q", c.query, got, c.want)
		}
	}
}

func TestCurrentSeesANewWorktree(t *testing.T) {
	home := Resolve(t.TempDir())
	added := filepath.Join(home, "added")
	query := Query{Folders: []string{filepath.Join(home, "repo")}, Home: home}
	var finder Finder
	finder.Recent(query)
	writeFiles(t, home, map[string]string{"repo/.git/worktrees/added/gitdir": filepath.Join(added, ".git")})
	if roots := finder.Current(query).Roots; !slices.Contains(roots, added) {
		t.Errorf("roots are %q", roots)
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
		if got := new(Finder).Current(Query{Folders: []string{c.workspace}, Cwd: c.cwd, Home: c.home}).Cwd; got != c.want {
			t.Errorf("%q in %s is %q, want %q", c.cwd, c.workspace, got, c.want)
		}
	}
}

func TestNeitherADriveNorARelativeDirectoryStandsInForAWorkspace(t *testing.T) {
	for _, cwd := range []string{`D:\`, ".", "web", ""} {
		if roots := new(Finder).Current(Query{Cwd: cwd, Home: `C:\Users\dev`}).Roots; len(roots) > 0 {
			t.Errorf("%q has the roots %q", cwd, roots)
		}
	}
}
