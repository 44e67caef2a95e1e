package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"yesman/internal/app/launch"
	"yesman/internal/guard"
	"yesman/internal/platform/paths"
)

const everyKey = `
notifications = "attention"
start = "paused"
poll_interval = "2s"
launch = "bypass"
keep_awake = true
on_attention = ["~/bin/page", "--to", "Zoë"]
stall_after = "0s"

[guard]
enabled = false
disable = ["git-discard"]
enable = ["sandbox-exit"]
allow = ["git reset --hard origin/*"]
allow_exact = ["a\nb"]
hold = ["terraform apply*"]
also_inside = ["~/shared/", 'd:\cache']
reject_after = "10m"
repeat_limit = 0
turn_limit = 1_000

[accept]
file_reads = true
file_edits = true
urls = true
url_hosts = ["*.python.org"]
browser = true
mcp = true

[undo]
enabled = false
keep = "2d"
max_size = "1.5 GB"
max_file = "1KiB"
max_files = 7
wait = "0s"
exclude = ["*.iso"]

[away]
always = true
retries = 0
retry_after = "100ms"
after_quota = false
plans = false
questions = false
reject_after = "1h"
`

var withoutOverrides = cmpopts.IgnoreUnexported(Settings{})

func setHome(t *testing.T) string {
	home := paths.Clean(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

func mustParse(t testing.TB, content string) Settings {
	t.Helper()
	settings, err := Parse([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func writeSettings(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	overwrite(t, path, content)
	return path
}

func overwrite(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEveryKeyReachesItsField(t *testing.T) {
	home := setHome(t)
	want := Settings{
		Notifications: NotifyAttention, PollInterval: 2 * time.Second, Launch: launch.Bypass, KeepAwake: true,
		OnAttention: []string{filepath.Join(home, "bin", "page"), "--to", "Zoë"},
		Workspace: Workspace{
			StartPaused: true,
			Guard: Guard{
				Policy: guard.Policy{
					Disable: []guard.Rule{guard.GitDiscard}, Enable: []guard.Rule{guard.SandboxExit},
					Allow: []string{"git reset --hard origin/*"}, Hold: []string{"terraform apply*"}, AllowExact: []string{"a\nb"},
				},
				AlsoInside:  []string{filepath.Join(home, "shared"), `D:\cache`},
				RejectAfter: 10 * time.Minute, TurnLimit: 1000,
			},
			Accept: Accept{FileReads: true, FileEdits: true, URLs: true, Browser: true, MCP: true, URLHosts: []string{"*.python.org"}},
			Undo:   Undo{Keep: 48 * time.Hour, MaxSize: 1_500_000_000, MaxFile: 1024, MaxFiles: 7, Exclude: []string{"*.iso"}},
			Away:   Away{Always: true, RetryAfter: 100 * time.Millisecond, RejectAfter: time.Hour},
		},
	}
	for _, content := range []string{everyKey, want.TOML()} {
		if diff := cmp.Diff(want, mustParse(t, content), withoutOverrides); diff != "" {
			t.Errorf("%s\ngave (-want +got):\n%s", content, diff)
		}
	}
}

func TestDefaultFileShowsEveryDefaultAndSetsNone(t *testing.T) {
	doc, err := parseDocument(defaultFile)
	if err != nil || len(doc.outline.top.entries) > 0 {
		t.Fatalf("a new file sets %v, %v", doc.outline.top.entries, err)
	}
	general, _, _ := strings.Cut(string(defaultFile), "# A block like this")
	doc, err = parseDocument([]byte(regexp.MustCompile(`(?m)^# (\w+ = )`).ReplaceAllString(general, "$1")))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Defaults(), doc.settings, withoutOverrides); diff != "" {
		t.Error(diff)
	}
	for _, k := range allKeys {
		if _, found := doc.outline.top.find(k.name); !found {
			t.Errorf("defaults.toml lacks %s", k.name)
		}
	}
}

const overridden = `
guard.hold = ["top"]
accept = { mcp = true }

[[workspace]]
path = "/code/*"
start = "paused"
guard.hold = ["code"]
guard.turn_limit = 9

[[workspace]]
path = "/code/app"
start = "on"
[workspace.guard]
hold = []
[workspace.accept]
mcp = false
`

func TestOverridesApplyKeyByKey(t *testing.T) {
	top := Workspace{Guard: Guard{Enabled: true, RepeatLimit: 5, Policy: guard.Policy{Hold: []string{"top"}}}, Accept: Accept{MCP: true}}
	top.Undo, top.Away = Defaults().Undo, Defaults().Away
	code := top
	code.StartPaused, code.Guard.Policy.Hold, code.Guard.TurnLimit = true, []string{"code"}, 9
	app := Workspace{Guard: Guard{Enabled: true, RepeatLimit: 5, TurnLimit: 9}, Undo: top.Undo, Away: top.Away}

	parsed := mustParse(t, overridden)
	for _, settings := range []Settings{parsed, mustParse(t, parsed.TOML())} {
		for path, want := range map[string]Workspace{"": top, "/other": top, "/code/site": code, "/code/app": app} {
			if diff := cmp.Diff(want, settings.For(path)); diff != "" {
				t.Errorf("For(%q) (-want +got):\n%s", path, diff)
			}
		}
	}
}

func TestWorkspacePatterns(t *testing.T) {
	home := setHome(t)
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"~/scratch/*", home + "/scratch/a", true},
		{`~\scratch\*`, home + "/scratch/a/b", true},
		{"~/scratch/*", home + "/scratch", false},
		{"~/scratch/*", home + "/scratchpad/a", false},
		{"/code/app/", "/code/app", true},
		{"/code/app", "/code/app/vendor", false},
		{"/code/v?", "/code/v2", true},
		{"/code/a.*", "/code/abc", false},
		{"/code/[id]", "/code/[id]", true},
		{"/code/[id]/*", "/code/i/x", false},
		{"/code/[*]", "/code/*", true},
		{"/code/[*]/*", "/code/a/b", false},
		{`c:/Work/*`, `C:\WORK\app`, true},
		{`*\Scratch\*`, `D:\scratch\app`, true},
		{`\\nas\share\*`, `\\NAS\share\app`, true},
		{"vscode-remote://wsl+ubuntu/*", "vscode-remote://wsl+ubuntu/home/app", true},
		{"*", "/anything", true},
		{"*", "", false},
	} {
		settings := mustParse(t, "[[workspace]]\nstart = 'paused'\npath = '"+c.pattern+"'")
		if got := settings.For(c.path).StartPaused; got != c.want {
			t.Errorf("%s on %s = %v, want %v", c.pattern, c.path, got, c.want)
		}
	}
}

func TestAllowsURL(t *testing.T) {
	accept := mustParse(t, `accept.url_hosts = ["*.Python.org", "pkg.go.dev", "localhost:3000", "pypi.org:443", "[::1]"]`).Accept
	for url, want := range map[string]bool{
		"https://docs.python.org/3/":            true,
		"HTTPS://A.B.PYTHON.ORG.:8443/?q=a@b":   true,
		"http://pkg.go.dev":                     true,
		"http://localhost:3000/x":               true,
		"https://pypi.org/":                     true,
		"http://[::1]:8080/":                    true,
		"http://pypi.org/":                      false,
		"http://localhost:3001/":                false,
		"https://python.org/":                   false,
		"https://notpython.org/":                false,
		"https://sub.pkg.go.dev/":               false,
		"https://docs.python.org.example.com/":  false,
		"https://docs.python.org@example.com/":  false,
		"https://example.com@docs.python.org/":  false,
		`https://example.com\.python.org/`:      false,
		`https://example.com\@docs.python.org/`: false,
		"https://example.com#.python.org":       false,
		"https://example.com/?docs.python.org":  false,
		"https://example.com%2f.python.org/":    false,
		"https://example.com／.python.org/":      false,
		"https://pypİ.org/":                     false,
		"file://docs.python.org/etc/passwd":     false,
		"docs.python.org":                       false,
		"":                                      false,
	} {
		if got := accept.AllowsURL(url); got != want {
			t.Errorf("AllowsURL(%q) = %v, want %v", url, got, want)
		}
	}
	if !(Accept{URLs: true}).AllowsURL("https://example.com") {
		t.Error("urls = true does not allow every host")
	}
}

func BenchmarkFor(b *testing.B) {
	settings := mustParse(b, overridden)
	for b.Loop() {
		settings.For("/code/app")
	}
}
