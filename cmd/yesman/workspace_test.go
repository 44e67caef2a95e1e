package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yesman/internal/api"
	"yesman/internal/platform/paths/pathstest"
)

func TestResolve(t *testing.T) {
	home := t.TempDir()
	in := func(path string) string { return filepath.Join(home, path) }
	if err := errors.Join(os.Mkdir(in("closed"), 0o700), os.WriteFile(in("notes.txt"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	workspaces := []api.Workspace{
		{Name: "a-b/api", Path: in("a-b/api")}, {Name: "a_b/api", Path: in("a_b/api")},
		{Name: "shop", Path: in("shop")}, {Name: "web", Path: in("shop/web")}, {Name: "App", Path: `D:\Work\App`},
	}
	for _, test := range []struct {
		argument, cwd string
		path          string
		listed        bool
		failure       string
	}{
		{argument: "SHOP/", path: in("shop"), listed: true},
		{argument: "a_b/api", path: in("a_b/api"), listed: true},
		{argument: "shop/web", path: in("shop/web"), listed: true},
		{argument: "~/shop", path: in("shop"), listed: true},
		{argument: "..", cwd: "shop/web", path: in("shop"), listed: true},
		{argument: "d:/work/app/", path: `D:\Work\App`, listed: true},
		{argument: "file:///d%3A/Work/App", path: `D:\Work\App`, listed: true},
		{cwd: "shop/src", path: in("shop"), listed: true},
		{cwd: "shop/web/src", path: in("shop/web"), listed: true},
		{argument: "global"},
		{argument: "closed", path: in("closed")},
		{argument: "./not-yet", path: in("not-yet")},
		{argument: "api", failure: "more than one workspace"},
		{argument: "sho", failure: `no workspace is called "sho"`},
		{argument: "./notes.txt", failure: "is a file"},
		{argument: "./\xff", failure: "not valid UTF-8"},
		{cwd: "shopping", failure: "in no workspace"},
	} {
		found, listed, err := resolveWorkspace(workspaces, test.argument, in(test.cwd), home)
		switch {
		case test.failure != "":
			if err == nil || !strings.Contains(err.Error(), test.failure) || !strings.Contains(err.Error(), in("a_b/api")) {
				t.Errorf("%+v: want that failure and the candidates, got %v", test, err)
			}
		case err != nil || found.Path != test.path || listed != test.listed:
			t.Errorf("%+v: got %q, %t, %v", test, found.Path, listed, err)
		}
	}
}

func TestResolveFollowsALink(t *testing.T) {
	target, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	pathstest.Link(t, target, link)
	for _, argument := range []string{"", link} {
		if found, listed, err := resolveWorkspace([]api.Workspace{{Path: target}}, argument, link, ""); err != nil || !listed || found.Path != target {
			t.Errorf("%q: got %+v, %t, %v", argument, found, listed, err)
		}
	}
}

func TestCandidatesAreAlignedText(t *testing.T) {
	got := listWorkspaces([]api.Workspace{{Name: "é\x1b", Path: "/é\x1b"}, {Name: "shop", Path: "/shop"}, {Name: "Global"}})
	if want := "\n  é␛      /é␛\n  shop    /shop\n  Global"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
