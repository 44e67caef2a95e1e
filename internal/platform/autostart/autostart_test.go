package autostart

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func makeProgram(t *testing.T, elements ...string) string {
	t.Helper()
	path := filepath.Join(elements...)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, nil, 0o700))
	return path
}

func inTempDir(t *testing.T, f fileStore) (fileStore, string) {
	base := t.TempDir()
	f.base = func() (string, error) { return base, nil }
	return f, filepath.Join(base, f.name)
}

func expectEnabled(t *testing.T, s store, want bool, when string) {
	t.Helper()
	if got, err := enabled(s); got != want || err != nil {
		t.Fatalf("%s: enabled = %v, %v; want %v", when, got, err, want)
	}
}

// testStore is what every system's store must do.
func testStore(t *testing.T, s store) {
	first, second := makeProgram(t, t.TempDir(), "yesman"), makeProgram(t, t.TempDir(), "Zoë's 100% & more", "yesman")
	expectEnabled(t, s, false, "at first")
	must(t, s.remove())
	must(t, enable(s, first))
	must(t, enable(s, second))
	must(t, os.Remove(first))
	expectEnabled(t, s, true, "after on twice")
	if err := enable(s, first); err == nil {
		t.Error("a missing program was enabled")
	}
	must(t, s.remove())
	expectEnabled(t, s, false, "after off")
	must(t, enable(s, second))
	must(t, os.Remove(second))
	expectEnabled(t, s, false, "with the program gone")
}

func TestFileStores(t *testing.T) {
	for _, f := range []fileStore{desktopEntry, launchAgent} {
		t.Run(filepath.Base(f.name), func(t *testing.T) {
			s, path := inTempDir(t, f)
			testStore(t, s)
			if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
				t.Errorf("want one entry, got %v", files)
			}
		})
	}
}

const awkwardPath = "/opt/my \"apps\"/$5 `a` 100%/<b\\s>&/yesman"

func TestDesktopEntryEscapesItsPath(t *testing.T) {
	for path, want := range map[string]string{
		`/my "apps"/$5/a\b`: `Exec="/my \\"apps\\"/\\$5/a\\\\b"`,
		"/`a`":              "Exec=\"/\\\\`a\\\\`\"",
		"/100%/yesman":      `Exec=/bin/sh -c "exec \\"\\$0\\"" "/100%%/yesman"`,
	} {
		if entry := formatDesktopEntry(path); !strings.Contains(entry, "\n"+want+"\n") {
			t.Errorf("want %s in\n%s", want, entry)
		}
	}
}

func TestDesktopEntryIsValid(t *testing.T) {
	validator, err := exec.LookPath("desktop-file-validate")
	if err != nil {
		t.Skip("desktop-file-validate is not installed")
	}
	s, path := inTempDir(t, desktopEntry)
	must(t, s.write(awkwardPath))
	if out, err := exec.Command(validator, path).CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v: %s", err, out)
	}
}

func TestEntriesReadBack(t *testing.T) {
	for _, f := range []fileStore{desktopEntry, launchAgent} {
		if on, program := f.parse(f.format(awkwardPath)); !on || program != awkwardPath {
			t.Errorf("%s reads back as %v, %q", f.name, on, program)
		}
		if on, _ := f.parse(""); on {
			t.Errorf("an empty %s is on", f.name)
		}
	}
}

func TestDesktopEntrySwitchedOffByTheDesktop(t *testing.T) {
	for added, want := range map[string]bool{
		"Hidden=true":                     false,
		"Hidden = true\r":                 false,
		"X-GNOME-Autostart-enabled=false": false,
		"Hidden=false":                    true,
		"#Hidden=true":                    true,
		"[Desktop Action a]\nHidden=true": true,
	} {
		if on, _ := parseDesktopEntry(formatDesktopEntry("/bin/yesman") + added); on != want {
			t.Errorf("with %q: on = %v", added, on)
		}
	}
}

func TestRunValue(t *testing.T) {
	const path = `C:\Users\Zoë B\YesMan\yesmanw.exe`
	command := formatRunValue(path)
	if command != `"C:\Users\Zoë B\YesMan\yesmanw.exe"` {
		t.Errorf("got %s", command)
	}
	for approval, want := range map[string]bool{"": true, "\x02\x00": true, "\x03\x00": false} {
		if on, program := parseRunValue(command, []byte(approval)); on != want || program != path {
			t.Errorf("with approval %q: %v, %s", approval, on, program)
		}
	}
}

func TestLinkedEntryIsReplacedNotFollowed(t *testing.T) {
	skipWithoutLinks(t)
	s, path := inTempDir(t, desktopEntry)
	menuEntry := makeProgram(t, filepath.Dir(path), "menu.desktop")
	must(t, os.Symlink(menuEntry, path))
	must(t, s.write("/bin/yesman"))
	if content, err := os.ReadFile(menuEntry); err != nil || len(content) > 0 {
		t.Errorf("the link's target became %q, %v", content, err)
	}
}

func TestPathWithLineBreakIsRefused(t *testing.T) {
	s, _ := inTempDir(t, desktopEntry)
	if err := enable(s, "/opt/a\nHidden=true/yesman"); err == nil || !strings.Contains(err.Error(), "plain name") {
		t.Errorf("got %v", err)
	}
}

func TestTemporaryPaths(t *testing.T) {
	for path, want := range map[string]bool{
		"/tmp/go-build1234/b001/exe/yesman":                                      true,
		`C:\Users\dev\AppData\Local\Temp\go-build99\b001\exe\yesman.exe`:         true,
		"/home/dev/.cache/go-build/ab/" + strings.Repeat("ab", 32) + "-d/yesman": true,
		"/private/var/folders/x/T/AppTranslocation/1/d/YesMan.app/yesman":        true,
		`C:\Users\dev\AppData\Local\Temp\Temp1_yesman.zip\yesman.exe`:            true,
		"/tmp/install/bin/yesman":                                                false,
		"/home/dev/go-build/yesman":                                              false,
		"/home/dev/go/bin/yesman":                                                false,
	} {
		if got := isTemporary(path); got != want {
			t.Errorf("isTemporary(%s) = %v", path, got)
		}
	}
}

func skipWithoutLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege on Windows")
	}
}

func TestStablePath(t *testing.T) {
	skipWithoutLinks(t)
	bin := t.TempDir()
	versioned, other := makeProgram(t, t.TempDir(), "1.2.0", "yesman"), makeProgram(t, bin, "other")
	link := filepath.Join(bin, "yesman")
	must(t, os.Symlink(versioned, link))
	t.Setenv("PATH", bin)
	for _, c := range []struct{ startedAs, executable, want string }{
		{"yesman", versioned, link},
		{link, versioned, link},
		{other, versioned, versioned},
		{"missing", versioned, versioned},
		{"yesman", filepath.Join(bin, "removed-by-an-upgrade"), link},
	} {
		if got := stablePath(c.startedAs, c.executable); got != c.want {
			t.Errorf("stablePath(%s, %s) = %s, want %s", c.startedAs, c.executable, got, c.want)
		}
	}
}

func TestWindowlessSiblingIsPreferred(t *testing.T) {
	dir := t.TempDir()
	console := makeProgram(t, dir, "yesman.exe")
	if got := windowless(console); got != console {
		t.Errorf("without a sibling: %s", got)
	}
	if want, got := makeProgram(t, dir, "yesmanw.exe"), windowless(console); got != want {
		t.Errorf("with a sibling: %s", got)
	}
}
