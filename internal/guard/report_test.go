package guard_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"yesman/internal/guard"
)

func examine(t *testing.T, shell guard.Shell, command string) guard.Report {
	t.Helper()
	return guard.Examine(t.Context(), request(shell, command), guard.Policy{})
}

var reading = map[guard.Shell][]string{
	guard.Posix: {
		"ls -la", "cat a.txt", `grep -rn "a > b" src`, "git status", "git -C web log --oneline -5", "git diff HEAD~1 -- a", "git branch -a",
		"cd src && ls", "find . -name '*.go' | head", "sed -n '1,20p' a", "sort a | uniq -c", "awk '{print $1}' a", "rg -n a", "wc -l *.go",
		"gh pr view 3 --json title", "gh run list -L 5", "gh api repos/a/b/pulls --jq length",
	},
	guard.PowerShell: {
		"Get-Content a.txt", "gci -Recurse | select -First 3", "git status", "ls; pwd", "Select-String a *.md", "Test-Path a",
		"gci | ? { $_.Length -gt 5 } | ft", "(gc a).Count",
	},
	guard.Cmd: {"dir /s /b", "type a.txt", "git status", "findstr /s a *.txt", "cd src && dir"},
}

func TestPlainLinesOnlyRead(t *testing.T) {
	for shell, commands := range reading {
		for _, command := range commands {
			if examine(t, shell, command).Writes {
				t.Errorf("%s: %s may write", shell, command)
			}
		}
	}
}

func TestJoiningOrDroppingOutputOnlyReads(t *testing.T) {
	for shell, endings := range map[guard.Shell][]string{
		guard.Posix:      {" 2>&1", " 2>/dev/null", " >/dev/null 2>&1", " &>/dev/null", " >&2", " 2>&1 | tail -5"},
		guard.PowerShell: {" 2>&1", " 2>$null", " *> $NULL", " 2>&1 | Out-String"},
		guard.Cmd:        {" 2>&1", " 2>nul", " >NUL 2>&1"},
	} {
		for _, command := range reading[shell] {
			for _, ending := range endings {
				if examine(t, shell, command+ending).Writes {
					t.Errorf("%s: %s may write", shell, command+ending)
				}
			}
		}
	}
}

func TestLookalikesOfReadingMayWrite(t *testing.T) {
	for shell, commands := range map[guard.Shell][]string{
		guard.Posix: {
			"find . -delete", "find . -exec touch {} +", "find . -fprint a", "find . $FLAGS", "sed -i s/a/b/ a", "sed -n 'w out' a", "sed 's/a/b/w out' a",
			"sed -n 1p -i a", "sed 1e a", "sort -o a b", "sort -ro a b", "sort --out=a b", "uniq a b", "tree -o a", "rg --pre ./x a", "fd -x rm", "tee a",
			`awk '{print > "a"}' b`, `awk 'BEGIN{system("x")}'`, "awk -f a.awk", "git diff --output=a", "git branch new", "git branch -D a", "git tag v1",
			"git stash", "git config a b", "git -c core.pager=x log", "git remote add a b", "git reflog expire --all", "./ls", "ls.sh", "A=1 ls", "npx ls",
			"ls() { x; }; ls", "xargs cat", "env x", "cat 'a", "$CMD", "node --version x", "git grep -Ox a", "ls | sh",
			"gh pr checkout 3", "gh run download 1", "gh api repos/a/b/issues -f title=x", "gh api -X PUT a", "gh repo clone a/b",
		},
		guard.PowerShell: {
			"gci | % Delete", "gci | ? { $_.Delete() }", "gci | select @{e={ri a}}", "gc a | sc b", "(gi a).IsReadOnly = $true", "& $x", `.\ls.ps1`,
			"[IO.File]::Create('a')", "ls | tee a", "function ls { x }; ls", "gci | Sort-Object { x }",
		},
		guard.Cmd: {"sort a /o b", "copy a b", "type a>b", "for %a in (*) do x", "ls.bat", "call a"},
	} {
		for _, command := range commands {
			if !examine(t, shell, command).Writes {
				t.Errorf("%s: %s is said only to read", shell, command)
			}
		}
	}
}

// TestAnyOtherPartEndsOnlyReading adds a redirection, a substitution or an unknown program to lines that only read.
func TestAnyOtherPartEndsOnlyReading(t *testing.T) {
	additions := map[guard.Shell][]string{
		guard.Posix:      {"%s > a", "%s >> a", "%s 2> a", "%s >& a", "%s 2>&1 >/dev/null/a", "%s &> a", "%s < a", "%s $(ls)", "%s `ls`", "%s <(ls)", `%s "$(ls)"`, "%s | x", "x; %s", "%s || x"},
		guard.PowerShell: {"%s > a", "%s *>> a", "%s 2>&1 > a", "%s > $null.txt", "%s > $nullFile", "echo $(ls); %s", `echo "$(ls)"; %s`, "%s | x", "x; %s", "echo (x); %s"},
		guard.Cmd:        {"%s > a", "%s 2>>a", "%s 2>&1 >nul.d\\a", "%s < a", ">a %s", "%s | x", "x & %s", "%s && x"},
	}
	rapid.Check(t, func(r *rapid.T) {
		shell := rapid.SampledFrom(shells).Draw(r, "shell")
		parts := rapid.SliceOfN(rapid.SampledFrom(reading[shell]), 1, 4).Draw(r, "parts")
		at := rapid.IntRange(0, len(parts)-1).Draw(r, "at")
		parts[at] = fmt.Sprintf(rapid.SampledFrom(additions[shell]).Draw(r, "addition"), parts[at])
		if command := strings.Join(parts, rapid.SampledFrom([]string{"\n", " && ", " || "}).Draw(r, "joint")); !examine(t, shell, command).Writes {
			r.Fatalf("%s is said only to read", command)
		}
	})
}

func TestWhatIsHeldOrDestroysMayWrite(t *testing.T) {
	for _, shell := range shells {
		for _, e := range readExamples(t, shell) {
			if got := examine(t, shell, e.command); (got.Hold || got.Destroys != nil) && !got.Writes {
				t.Errorf("%s: %s is said only to read", shell, e.command)
			}
		}
	}
}

func TestShareOfRealCommandsThatOnlyRead(t *testing.T) {
	list, count := readList(t, ordinaryList), 0
	for _, entry := range list {
		if !examine(t, entry.Shell, entry.Command).Writes {
			count++
		}
	}
	t.Logf("%d of %d only read", count, len(list))
	if count < len(list)/5 {
		t.Error("that is fewer than a fifth")
	}
}

func TestDestroys(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"a.txt", "b.txt", "src/a.js", "src/b.js", "src/lib/c.pyc", "web/index.html"} {
		w.write("~/app/"+name, name)
	}
	w.write("~/app/clean.sh", "rm -rf web")
	w.link("~/app/inner", "~/app/src")
	w.commit("main", ".")
	w.write("~/app/src/a.js", "edited")
	w.write("~/app/drafts/new.md", "untracked")
	w.write("/tmp/x", "scratch")
	for _, test := range []struct {
		shell           guard.Shell
		command         string
		onDisk, byWords string
	}{
		{guard.Posix, "rm -rf src gone /tmp/x", "src", "gone src"},
		{guard.Posix, "rm *.txt", "a.txt b.txt", ""},
		{guard.Posix, "rm src/*.js", "src/a.js src/b.js", "src"},
		{guard.Posix, "rm inner/a.js; rm inner", "inner src/a.js", "inner inner/a.js"},
		{guard.Posix, "find . -name '*.pyc' -delete", "src/lib/c.pyc", ""},
		{guard.Posix, "echo x > a.txt; echo x >> b.txt; echo x > new.txt; rm new.txt", "a.txt", "a.txt new.txt"},
		{guard.Posix, "mv a.txt b.txt", "b.txt", "b.txt"},
		{guard.Posix, "mv a.txt web", "", "web"},
		{guard.Posix, "mv src old && rm -rf old", "src", "old src"},
		{guard.Posix, "mv a.txt /tmp/", "a.txt", "a.txt"},
		{guard.Posix, "sed -i s/a/b/ a.txt", "a.txt", "a.txt"},
		{guard.Posix, "sh clean.sh", "web", ""},
		{guard.Posix, "git checkout -- src/", "src/a.js", "src"},
		{guard.Posix, "git restore web", "", "web"},
		{guard.Posix, "git reset --hard", "src/a.js", "."},
		{guard.Posix, "git clean -fd", "drafts", "."},
		{guard.Posix, "git stash drop", ".git/logs .git/refs", ".git/logs .git/packed-refs .git/refs .git/reftable"},
		{guard.Posix, "git branch -D old", ".git/logs .git/refs", ".git/logs .git/packed-refs .git/refs .git/reftable"},
		{guard.Posix, "git gc; git gc --prune=now", "", ""},
		{guard.Posix, `for f in src/*.js; do mv "$f" one.js; done`, "src/a.js src/b.js", "one.js src"},
		{guard.Posix, `for f in *.txt; do mv "$f" "${f%.txt}.md"; done`, "", ""},
		{guard.Posix, "mv a.txt c.txt; mv b.txt c.txt", "a.txt", "a.txt c.txt"},
		{guard.Posix, "git checkout -b new; git commit -am x", "", ""},
		{guard.Posix, "npm create vite@latest . -- --template react --overwrite", ".", "."},
		{guard.Posix, "npx create-vite web --overwrite", "web", "web"},
		{guard.PowerShell, `gci src -Recurse -Filter *.pyc | ri; Set-Content a.txt x`, "a.txt src/lib/c.pyc", "a.txt src"},
		{guard.Cmd, `del a.txt 2>nul & copy b.txt NUL >>nul`, "a.txt", "a.txt"},
		{guard.Cmd, `del /s /q *.pyc & rd /s /q web`, "src/lib/c.pyc web", "web"},
	} {
		for want, report := range map[*string]guard.Report{&test.onDisk: w.examine(test.shell, test.command), &test.byWords: examine(t, test.shell, test.command)} {
			got := make([]string, len(report.Destroys))
			for i, path := range report.Destroys {
				rest, _ := strings.CutPrefix(path, request(test.shell, "").Dirs.Cwd)
				got[i] = strings.TrimPrefix("."+strings.ReplaceAll(rest, `\`, "/"), "./")
			}
			if !slices.Equal(got, strings.Fields(*want)) {
				t.Errorf("%s (on disk: %v): got %q, want %s", test.command, want == &test.onDisk, got, *want)
			}
		}
	}
}

func TestBeyond(t *testing.T) {
	for command, want := range map[string][]string{
		"rm -rf dist && npm test > /dev/null":     nil,
		"git commit -am x && git push; git push":  {"pushes to a remote"},
		"mv ~/Downloads/logo.png public/":         nil,
		"git push --dry-run":                      nil,
		"npx prisma migrate deploy; kill 12":      {"ends processes", "migrates a database"},
		"docker compose down -v; cp a ~/bin/tool": {"changes files outside the workspace", "deletes container volumes"},
	} {
		if got := examine(t, guard.Posix, command).Beyond; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestAllowed(t *testing.T) {
	policy := guard.Policy{Allow: []string{"rm -rf data", "ls", "git reset --hard"}, AllowExact: []string{"rm -rf a; rm -rf b"}}
	for command, want := range map[string]bool{
		"rm -rf data": true, "git fetch && git reset --hard": true, "rm -rf a; rm -rf b": true,
		"rm -rf src": false, "ls; rm -rf src": false, "rm -rf data; reboot": false,
	} {
		got := guard.Examine(t.Context(), request(guard.Posix, command), policy)
		if got.Allowed != want || got.Destroys == nil {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestKillByName(t *testing.T) {
	for shell, commands := range map[guard.Shell]map[string]bool{
		guard.Posix: {
			"pkill python": true, "killall -9 node": true, "pkill -f python3": true, "kill $(pgrep java)": true,
			"pkill -f 'node server.js'": false, "kill 12": false, "kill $(lsof -ti:3000)": false, "pkill -P 12 node": false, "pkill myapp": false,
		},
		guard.PowerShell: {"Stop-Process -Name node": true, "gps python* | kill": true, "Stop-Process -Id 12": false},
		guard.Cmd:        {"taskkill /F /IM node.exe": true, "taskkill /PID 12": false, `taskkill /IM node.exe /FI "WINDOWTITLE eq a"`: false},
	} {
		for command, want := range commands {
			if got := judge(request(shell, command), guard.Policy{Enable: []guard.Rule{guard.KillByName}}); (got.Rule == guard.KillByName) != want || check(shell, command).Hold {
				t.Errorf("%s: got %+v", command, got)
			}
		}
	}
}

func TestReasonsSayWhatHowMuchAndWhere(t *testing.T) {
	w := newWorld(t)
	w.write("~/sets/a.csv", strings.Repeat("x", 1500))
	w.write("~/sets/raw/b.csv", strings.Repeat("x", 500))
	w.link("~/app/data", "~/sets")
	w.write("~/app/.env", "API_TOKEN=hunter2hunter2\n")
	w.write("~/app/bin/a.sh", "\ufeff. ./.env\r\n\r\nsh -c \"kubectl delete ns $API_TOKEN\"\r\n")
	w.write("~/app/a.ps1", "\xff\xfe\n\x00r\x00e\x00b\x00o\x00o\x00t\x00")
	w.write("~/app/a.bat", "@echo off\r\nif exist data (\r\n  shutdown /r\r\n)\r\n")
	w.write("~/app/a.py", "import os\n\nos.system('reboot')\n")
	w.write("~/app/Makefile", "a:\n\ttrue \\\n\t  x\n\treboot\n")
	for command, want := range map[string]string{
		"rm -rf data/":    "deletes 2 files (2.0 kB) in /home/dev/sets, which is outside the workspace; data/ leads there by a link",
		"rm ~/sets/a.csv": "deletes the file (1.5 kB) /home/dev/sets/a.csv, which is outside the workspace",
		"sh bin/a.sh":     "bin/a.sh:3: deletes cloud or cluster resources: kubectl delete ns ",
		"pwsh a.ps1":      "a.ps1:2: shuts down",
		"./a.bat":         "a.bat:3: shuts down",
		"python a.py":     "a.py:3: shuts down",
		"make":            "Makefile:4: shuts down",
	} {
		if got := w.examine(guard.Posix, command); !strings.HasPrefix(got.Reason, want) || strings.Contains(got.Reason, "hunter2") || got.Part != command {
			t.Errorf("%s: got %+v", command, got.Verdict)
		}
	}
}

func TestEveryRuleHasASummary(t *testing.T) {
	for _, rule := range guard.Rules() {
		if rule.Summary() == "" || (guard.Policy{}).Applies(rule) == rule.OffByDefault() {
			t.Errorf("%s has no summary, or applies although it is off", rule)
		}
	}
}
