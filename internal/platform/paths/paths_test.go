package paths

import (
	"slices"
	"testing"
)

func TestFromURI(t *testing.T) {
	for uri, want := range map[string]string{
		"file:///home/dev/shop-api/":          "/home/dev/shop-api",
		"file:///Users/dev/my%20project%20v2": "/Users/dev/my project v2",
		"file:///home/dev/100%":               "/home/dev/100%",
		"file://localhost/srv/app":            "/srv/app",
		"file:///c%3A/Work/App":               `C:\Work\App`,
		"file:///C:/Work/App/":                `C:\Work\App`,
		"file://d:/work":                      `D:\work`,
		"file:///d%3A":                        `D:\`,
		"file://nas/share/app":                `\\nas\share\app`,
		`\\?\c:\work\..\app`:                  `C:\app`,
		"vscode-remote://wsl+deb/home/dev/":   "vscode-remote://wsl+deb/home/dev",
		"":                                    "",
	} {
		if got := FromURI(uri); got != want {
			t.Errorf("FromURI(%q) = %q, want %q", uri, got, want)
		}
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		parent, path string
		want         bool
	}{
		{"/a/app", "/a/app/", true},
		{"/a/app", "/a/app/src", true},
		{"/a/app", "/a/app2", false},
		{"/a/app", "/a/app/../other", false},
		{"/", "/a", true},
		{"", "/a", false},
		{`C:\Work`, `c:/work/App`, true},
		{`C:\`, `C:\work`, true},
		{`C:\work`, `D:\work`, false},
	} {
		if got := Holds(c.parent, c.path); got != c.want {
			t.Errorf("Holds(%q, %q) = %v", c.parent, c.path, got)
		}
	}
}

func TestAbbreviate(t *testing.T) {
	for _, c := range [][3]string{
		{"/home/dev/code", "/home/dev", "~/code"},
		{"/home/devon", "/home/dev", "/home/devon"},
		{`c:\users\dev\app`, `C:\Users\dev`, `~\app`},
		{"/srv", "/", "/srv"},
	} {
		if got := Abbreviate(c[0], c[1]); got != c[2] {
			t.Errorf("Abbreviate(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestNamesAddParentsOnlyWhereNeeded(t *testing.T) {
	got := Names([]string{"/x/a-b/api", "/x/a_b/api", "/x/web", `D:\work\global`, "/", "/y/lib", "/z/y/lib"}, "Global")
	want := []string{"a-b/api", "a_b/api", "web", "work/global", "/", "/y/lib", "z/y/lib"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
