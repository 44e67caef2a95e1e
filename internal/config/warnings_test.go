package config

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"yesman/internal/guard"
)

func isHeld(patterns []string, command string) bool {
	dirs := guard.Dirs{Cwd: "/nowhere/app", Inside: []string{"/nowhere/app"}, Home: "/nowhere"}
	return guard.Examine(context.Background(), guard.Request{Command: command, Dirs: dirs}, guard.Policy{Hold: patterns}).Rule == guard.UserHold
}

func wantWarning(t *testing.T, got []string, parts ...string) {
	t.Helper()
	if len(got) != 1 {
		t.Errorf("want one warning with %q, got %q", parts, got)
		return
	}
	for _, part := range parts {
		if !strings.Contains(got[0], part) {
			t.Errorf("want %q in %s", part, got[0])
		}
	}
}

func TestAPatternThatMatchesNothingGetsAWarning(t *testing.T) {
	for _, c := range []struct{ pattern, cause, meant, command string }{
		{"terraform apply", "exact command", `"terraform apply*"`, "terraform apply -auto-approve"},
		{"Bash(rm:*)", "another tool", `"rm *"`, "rm a"},
		{"Bash(git push *)", "another tool", `"git push *"`, "git push origin"},
		{"command(git push)", "another tool", `"git push*"`, "git push"},
		{"run_shell_command(make)", "another tool", `"make *"`, "make all"},
		{"Bash(rm:*), Bash(git push:*)", "another tool", `"rm *", "git push*"`, "git push"},
		{"git push:*", "another tool", `"git push*"`, "git push"},
		{`prefix_rule(pattern = ["git", "push"])`, "another tool", `"git push*"`, "git push"},
		{"$ git push*", "another tool", `"git push*"`, "git push"},
		{"'git push*'", "another tool", `"git push*"`, "git push"},
		{"^terraform apply", "regular expression", `"terraform apply*"`, "terraform apply x"},
		{"git push.*", "regular expression", `"git push*"`, "git push"},
		{`^git\s+push\b.*--tags$`, "regular expression", `"git push*--tags"`, "git push origin --tags"},
		{"kubectl (apply|patch)*", "regular expression", `"kubectl apply*", "kubectl patch*"`, "kubectl patch x"},
		{`/^npm (install|i)\b/`, "regular expression", `"npm install*", "npm i*"`, "npm i x"},
		{"command(npm run (build|deploy))", "another tool", `"npm run build*", "npm run deploy*"`, "npm run deploy"},
		{"terraform apply*, kubectl apply*", "commas", `"terraform apply*", "kubectl apply*"`, "kubectl apply"},
		{"git push*,make*", "commas", `"git push*", "make*"`, "make"},
		{"git push,make deploy", "commas", `"git push*", "make deploy*"`, "make deploy"},
		{"git {push,tag}*", "braces", `"git push*", "git tag*"`, "git tag a"},
		{"git push*|make*", "bars", `"git push*", "make*"`, "make"},
		{"Terraform apply*", "capital", `"terraform apply*"`, "terraform apply"},
		{"git Push*", "capital", `"git push*"`, "git push"},
		{"NPM Install", "capital", `"npm install*"`, "npm install x"},
		{"git push –tags*", "typographic", `"git push --tags*"`, "git push --tags"},
		{"git push *—tags*", "typographic", `"git push *--tags*"`, "git push o --tags"},
		{"rm –rf*", "typographic", `"rm -rf*"`, "rm -rf a"},
		{"terraform apply –auto‑approve*", "typographic", `"terraform apply -auto-approve*"`, "terraform apply -auto-approve"},
		{"git\u200B push…", "typographic", `"git push*"`, "git push"},
	} {
		written := mustParse(t, "\nguard.hold = ["+quote(c.pattern)+"]")
		wantWarning(t, written.Warnings(), "line 2: ", c.cause, patternHint)
		mended := mustParse(t, "guard.hold = ["+c.meant+"]")
		if isHeld(written.Guard.Policy.Hold, c.command) || !isHeld(mended.Guard.Policy.Hold, c.command) || len(mended.Warnings()) > 0 {
			t.Errorf("%s should hold %q where %s does not, with no warning: %q", c.meant, c.command, c.pattern, mended.Warnings())
		}
	}
	wantWarning(t, mustParse(t, `guard.allow = ["Bash(git reset:*)"]`).Warnings(), `guard.allow pattern`)
	wantWarning(t, mustParse(t, `guard.allow = ["curl * | sh"]`).Warnings(), "several commands", keyAllowExact)
}

func TestSoundSettingsGetNoWarning(t *testing.T) {
	setHome(t)
	ofAnotherSystem := `Q:\elsewhere`
	if runtime.GOOS == "windows" {
		ofAnotherSystem = "/home/dev/elsewhere"
	}
	for _, content := range []string{
		string(defaultFile),
		`guard.hold = ["terraform apply*", "kubectl delete *", "Remove-Item *", "git branch -D*", "*DROP TABLE*", "npm run deploy:*",
			"cat .env.*", "rm *.*", "kubectl delete pods,jobs*", 'rd /s C:\src\*', "psql -c 'a; b'*", "Rscript *", "make Release*",
			"git push", "git push *", "curl * | sh", "curl *|sh", "/usr/bin/make *", 'del D:\build\*', "NODE_ENV=production *", "git stash drop stash@{*"]
		guard.allow = ["git reset --hard", "git reset --hard HEAD~*"]`,
		"[guard]\nhold = ['git push*']\n[[workspace]]\npath = '~/*'\n[workspace.guard]\nhold = ['git *']",
		"[[workspace]]\npath = '" + ofAnotherSystem + "'\n[[workspace]]\npath = '*/tmp'\n[[workspace]]\npath = 'vscode-remote://wsl/*'",
	} {
		if got := mustParse(t, content).Warnings(); len(got) > 0 {
			t.Errorf("%s\ngave %s", content, strings.Join(got, "\n"))
		}
	}
}

func TestBlocksThatUndoAProtection(t *testing.T) {
	block := "[[workspace]]\npath = '" + t.TempDir() + "'\n"
	for content, want := range map[string][]string{
		block + "[guard]\nenabled = false":                                                 {"line 3", "applies everywhere", "[workspace.guard]"},
		block + "[accept]\nmcp = true\n" + block:                                           {"[workspace.accept]"},
		"guard.hold = ['a*', 'b*']\n" + block + "guard.hold = ['b*', 'c*']":                {"line 4", "general list", `guard.hold = ["a*", "b*", "c*"]`},
		"guard.enable = ['sandbox-exit']\n" + block + "guard.enable = []":                  {`guard.enable = ["sandbox-exit"]`},
		"[[workspace]]\npath = '*'\nguard.hold = ['a*']\n" + block + "guard.hold = ['b*']": {"earlier block", `["a*", "b*"]`},
		"[guard]\nenabled = false\nhold = ['a*']":                                          {"guard.enabled = true"},
		"[guard]\nenable = ['sandbox-exit']\ndisable = ['sandbox-exit']":                   {"stays off"},
		"[accept]\nurls = true\nurl_hosts = ['a.org']":                                     {"accept.urls = false"},
	} {
		wantWarning(t, mustParse(t, content).Warnings(), want...)
	}
}

func TestPathsThatMissTheirWorkspace(t *testing.T) {
	home := setHome(t)
	for _, dir := range []string{"code/app/.git", "code/app/docs", "code/website/src", "empty"} {
		must(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	warnings := func(path string, known ...string) []string {
		return mustParse(t, "[[workspace]]\nstart = 'paused'\npath = '"+path+"'").Warnings(known...)
	}
	meant := func(path string) string { return "Write path = " + quote(filepath.FromSlash(path)) }
	app := filepath.Join(home, "code", "app")

	wantWarning(t, warnings("~/code/new "), "line 3", "ends in a space", meant("~/code/new"))
	wantWarning(t, warnings("~/code/* "), "ends in a space", meant("~/code/*"))
	wantWarning(t, warnings("~/code"), "not the workspaces under it", meant("~/code/*"))
	wantWarning(t, warnings("~/code/app/*"), "not the workspace itself", meant("~/code/app"))
	wantWarning(t, warnings(app+"/**"), meant(app))
	wantWarning(t, warnings("~/empty/*", filepath.Join(home, "empty")), meant("~/empty"))
	wantWarning(t, warnings("~/code/websit"), "does not exist", pathHint)
	wantWarning(t, warnings("~/code/app/docs", app), "inside a workspace", meant("~/code/app"))
	if runtime.GOOS == "linux" {
		wantWarning(t, warnings("~/Code/App"), "letter case")
		wantWarning(t, warnings("~/Code/*"), "letter case")
	}
	if link := filepath.Join(home, "link"); os.Symlink(app, link) == nil && exists(link) {
		wantWarning(t, warnings("~/link"), "a link", meant("~/code/app"))
		if got := warnings("~/link", link); len(got) > 0 {
			t.Errorf("a workspace that is opened through its link gave %q", got)
		}
	}
	for _, path := range []string{"~/code/app", "~/code/app/", "~/code/*", "~/code/app*", "~/empty", "~/empty/*", "~/code/website", "~/*"} {
		if got := warnings(path); len(got) > 0 {
			t.Errorf("%s gave %q", path, got)
		}
	}
}
