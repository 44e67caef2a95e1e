package policy

import (
	"path/filepath"
	"slices"
	"testing"

	"yesman/internal/platform/files"
)

func writeFiles(t *testing.T, root string, list map[string]string) {
	t.Helper()
	for name, content := range list {
		if err := files.WriteAtomic(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRootsTakeInTheRepositoryAndItsWorktrees(t *testing.T) {
	home := RealPath(t.TempDir())
	at := func(name string) string { return filepath.Join(home, name) }
	writeFiles(t, home, map[string]string{
		".git/HEAD":                         "dot files",
		"repo/.git/worktrees/fix/gitdir":    filepath.ToSlash(at("fix/.git")) + "\n",
		"repo/.git/worktrees/fix/commondir": "../..\n",
		"fix/.git":                          "gitdir: ../repo/.git/worktrees/fix\n",
	})
	for _, c := range []struct {
		query PlaceQuery
		want  []string
	}{
		{PlaceQuery{Folders: []string{at("repo/web")}}, []string{at("fix"), at("repo"), at("repo/web")}},
		{PlaceQuery{Folders: []string{at("fix")}}, []string{at("fix"), at("repo")}},
		{PlaceQuery{Folders: []string{at("notes")}, AlsoInside: []string{at("cache")}}, []string{at("cache"), at("notes")}},
		{PlaceQuery{Cwd: at("notes")}, []string{at("notes")}},
		{PlaceQuery{Cwd: home}, nil},
	} {
		c.query.Home = home
		got := new(PlaceFinder).Recent(c.query).Roots
		if slices.Sort(got); !slices.Equal(slices.Compact(got), c.want) {
			t.Errorf("roots of %+v are %q, want %q", c.query, got, c.want)
		}
	}
}

func TestCurrentSeesANewWorktree(t *testing.T) {
	home := RealPath(t.TempDir())
	added := filepath.Join(home, "added")
	query := PlaceQuery{Folders: []string{filepath.Join(home, "repo")}, Home: home}
	var finder PlaceFinder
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
		if got := new(PlaceFinder).Current(PlaceQuery{Folders: []string{c.workspace}, Cwd: c.cwd, Home: c.home}).Cwd; got != c.want {
			t.Errorf("%q in %s is %q, want %q", c.cwd, c.workspace, got, c.want)
		}
	}
}

func TestNeitherADriveNorARelativeDirectoryStandsInForAWorkspace(t *testing.T) {
	for _, cwd := range []string{`D:\`, ".", "web", ""} {
		if roots := new(PlaceFinder).Current(PlaceQuery{Cwd: cwd, Home: `C:\Users\dev`}).Roots; len(roots) > 0 {
			t.Errorf("%q has the roots %q", cwd, roots)
		}
	}
}
