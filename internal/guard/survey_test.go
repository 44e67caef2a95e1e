package guard_test

import (
	"context"
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"yesman/internal/guard"
	"yesman/internal/guard/disk"
	"yesman/internal/platform/paths"
)

var surveyed = flag.String("survey", "", "`patterns` for the folders of real projects, joined like PATH, whose scripts TestSurvey judges")

// confined shows only one project, so that no delete is accepted because this machine happens to lack its target.
type confined struct {
	guard.Disk
	project string
}

func (c confined) Stat(ctx context.Context, path string) (disk.Entry, error) {
	if !paths.Holds(c.project, path) {
		return disk.Entry{}, fs.ErrPermission
	}
	return c.Disk.Stat(ctx, path)
}

var makeTarget = regexp.MustCompile(`(?m)^([\w/-]+) *:([^=]|$)`)

// invocations returns the commands that run a file from its folder: a script without arguments, or each task.
func invocations(path string) (shell guard.Shell, commands []string) {
	name := filepath.Base(path)
	switch strings.ToLower(filepath.Ext(name)) {
	case ".sh", ".bash":
		return guard.Posix, []string{"bash " + posixQuote(name)}
	case ".ps1":
		return guard.PowerShell, []string{"& " + powerShellQuote("./"+name)}
	case ".bat", ".cmd":
		return guard.Cmd, []string{`call "./` + name + `"`}
	case ".py":
		return guard.Posix, []string{"python " + posixQuote(name)}
	case ".js", ".mjs", ".cjs":
		if slices.Contains([]string{"bin", "scripts", "tools"}, filepath.Base(filepath.Dir(path))) {
			return guard.Posix, []string{"node " + posixQuote(name)}
		}
	}
	runner := map[string]string{"package.json": "npm run ", "makefile": "make ", "gnumakefile": "make ", "justfile": "just "}[strings.ToLower(name)]
	if runner == "" {
		return "", nil
	}
	content, _ := os.ReadFile(path)
	var tasks struct{ Scripts map[string]string }
	if json.Unmarshal(content, &tasks) != nil {
		tasks.Scripts = map[string]string{}
		for _, m := range makeTarget.FindAllSubmatch(content, -1) {
			tasks.Scripts[string(m[1])] = ""
		}
	}
	for _, task := range slices.Sorted(maps.Keys(tasks.Scripts)) {
		commands = append(commands, runner+posixQuote(task))
	}
	return guard.Posix, commands
}

// TestSurvey prints each hold among the scripts of real projects, to be read. It fails if the guard breaks on one.
func TestSurvey(t *testing.T) {
	if *surveyed == "" {
		t.Skip("it needs -survey")
	}
	var projects []string
	for _, pattern := range filepath.SplitList(*surveyed) {
		found, _ := filepath.Glob(pattern)
		projects = append(projects, found...)
	}
	judged, held := map[string]int{}, map[guard.Rule]int{}
	for _, project := range projects {
		_ = filepath.WalkDir(project, func(path string, entry fs.DirEntry, _ error) error {
			if path != project && entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			shell, commands := invocations(path)
			for _, command := range commands {
				dirs := guard.Dirs{Cwd: filepath.Dir(path), Inside: []string{project}, Home: "/home/dev"}
				got := judge(guard.Request{Command: command, Shell: shell, Dirs: dirs, Disk: confined{guard.LocalDisk(), project}}, guard.Policy{})
				judged[strings.Fields(command)[0]]++
				if got.Hold {
					held[got.Rule]++
					t.Logf("%s: %s\n\t%s: %s", dirs.Cwd, command, got.Rule, got.Reason)
				}
				if got.Rule == guard.Unreadable {
					t.Error("a script must not be held for being unreadable")
				}
			}
			return nil
		})
	}
	t.Logf("%d projects; judged %v; held %v", len(projects), judged, held)
}
