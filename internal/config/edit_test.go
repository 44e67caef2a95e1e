package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSettersChangeOneLine(t *testing.T) {
	const before = "# Zoë's\n# launch = \"off\"\n'launch'\t=  'off'  # why\nkeep_awake=True\n[guard]\nenabled = False\n"
	const after = "notifications = \"off\"\n# Zoë's\n# launch = \"off\"\n'launch'\t=  \"auto\"  # why\nkeep_awake=false\n[guard]\nenabled = False\n"
	for name, save := range savedAs {
		t.Run(name, func(t *testing.T) {
			path := writeSettings(t, save(before))
			must(t, Set(path, "launch", "auto"))
			must(t, Set(path, "keep_awake", "false"))
			must(t, Set(path, "notifications", "off"))
			expectContent(t, path, save(after))
		})
	}
}

func TestMissingFileStartsFromTheDefaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "config.toml")
	must(t, Set(path, "launch", "bypass"))
	must(t, EnsureFile(path))
	must(t, Set(path, "away.reject_after", "5m"))
	want := strings.Replace(string(defaultFile), "gives agents\n", "gives agents\nlaunch = \"bypass\"\n", 1)
	expectContent(t, path, strings.Replace(want, "wins if set\n", "wins if set\nreject_after = \"5m\"\n", 1))

	must(t, os.Remove(path))
	must(t, EnsureFile(path))
	expectContent(t, path, string(defaultFile))
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestRefusedEditsLeaveTheFileAlone(t *testing.T) {
	for _, c := range []struct {
		content, cause string
		edit           func(path string) error
	}{
		{"\nlanch = 'off'", "line 2", func(p string) error { return Set(p, "keep_awake", "true") }},
		{"oops", "line 1", func(p string) error { return AllowExact(p, "/app", "ls") }},
		{"#", "has no value", func(p string) error { return Set(p, "launch", "sometimes") }},
		{"#", "Global", func(p string) error { return AllowExact(p, "", "ls") }},
		{"#", "not a full path", func(p string) error { return AllowExact(p, "app", "ls") }},
		{"#", "UTF-8", func(p string) error { return AllowExact(p, "/app", "ls \xFF") }},
		{"#", "would break it", func(p string) error { return Set(p, keyHold, strings.Repeat("a", maxFileSize)) }},
		{"#", "1 MiB", func(p string) error { return AllowExact(p, "/app", strings.Repeat("a", maxFileSize)) }},
	} {
		path := writeSettings(t, c.content)
		if err := c.edit(path); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("want %q, got %v", c.cause, err)
		}
		expectContent(t, path, c.content)
	}
}

func TestAllowExactExtendsTheFoldersOwnList(t *testing.T) {
	const head = "[[workspace]]\npath = 'c:/App'\nguard.allow_exact = "
	for list, want := range map[string]string{
		"[] # none\n":            "[\n  \"new\",\n] # none\n",
		"['a']\n":                "['a',\n  \"new\",\n]\n",
		"[\n  'a', # why\n]\n":   "[\n  'a', # why\n  \"new\",\n]\n",
		"[\n  'a' # so, ]\n]\n":  "[\n  'a', # so, ]\n  \"new\",\n]\n",
		"['new'] # no change \n": "['new'] # no change \n",
	} {
		for _, save := range savedAs {
			path := writeSettings(t, save(head+list))
			must(t, AllowExact(path, `C:\app`, "new"))
			expectContent(t, path, save(head+want))
		}
	}
}

func TestAllowExactChangesOneFolderAndLosesNothing(t *testing.T) {
	path := writeSettings(t, `guard.allow_exact = ["top"]
[[workspace]]
path = "/code/app"
guard.allow_exact = ["hidden by the next block"]
[[workspace]]
path = "/code/*"
start = "paused"
guard.allow_exact = ["code"] # and no line end`)
	must(t, AllowExact(path, "/code/app", "one"))
	must(t, AllowExact(path, "/code/a*", "two"))
	must(t, AllowExact(path, "/other", "three"))
	must(t, AllowExact(path, "/code/app/", "four"))
	settings, err := Load(path)
	must(t, err)
	for folder, want := range map[string][]string{
		"/code/app": {"code", "one", "four"}, "/code/a*": {"code", "two"}, "/other": {"top", "three"},
		"/code/api": {"code"}, "/code/app/sub": {"code"}, "": {"top"},
	} {
		if got := settings.For(folder).Guard.Policy.AllowExact; !slices.Equal(got, want) {
			t.Errorf("%q allows %q, want %q", folder, got, want)
		}
	}
	if !settings.For("/code/app").StartPaused {
		t.Error("another override was lost")
	}
}

func TestAnyCommandAndFolderRoundTrip(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`\`, `"`, `'`, "\n", "\r\n", "\x00", "\x7F", "*", "?", "[", "]", "[*]", " ", "#", `C:\t`, "t", "\uFEFF", "😀"})
	text := rapid.Map(rapid.SliceOf(rapid.OneOf(pieces, rapid.StringN(0, 2, -1))), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		folder := rapid.SampledFrom([]string{"/code/", `C:\code\`}).Draw(t, "parent") + text.Draw(t, "folder")
		commands := rapid.SliceOfNDistinct(text, 1, 3, rapid.ID).Draw(t, "commands")
		doc, err := parseDocument([]byte("#\r\n"))
		for _, command := range commands {
			if doc, err = parseDocument(doc.withAllowed(folder, command)); err != nil {
				break
			}
		}
		if got := doc.settings.For(folder).Guard.Policy.AllowExact; err != nil || !slices.Equal(got, commands) {
			t.Fatalf("got %q, %v from\n%s", got, err, doc.text)
		}
		if blocks := doc.settings.overrides; len(blocks) != 1 || blocks[0].path.wildcard != nil {
			t.Fatalf("want one block for one folder, got\n%s", doc.text)
		}
	})
}

func TestConcurrentEditsAllLand(t *testing.T) {
	const edits = 8
	path := writeSettings(t, "")
	var editors sync.WaitGroup
	for i := range edits {
		editors.Go(func() {
			if err := AllowExact(path, "/app", fmt.Sprint("command ", i)); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	settings, err := Load(path)
	must(t, err)
	if got := settings.For("/app").Guard.Policy.AllowExact; len(got) != edits {
		t.Errorf("got %q", got)
	}
}
