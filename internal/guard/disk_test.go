package guard_test

import (
	"cmp"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"yesman/internal/guard"
)

// readWorld makes the machine of an archive in testdata/disk, and returns it with the archive's comment.
// A file's name is relative to the workspace unless it starts with ~ or /. "a -> b" is a link.
// "git ARGS" runs git in the workspace at that point, and "commit BRANCH" commits all that came before.
func readWorld(tb testing.TB, path string) (world, string) {
	tb.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	w := newWorld(tb)
	for _, file := range archive.Files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		switch fields := strings.Fields(name); {
		case fields[0] == "commit":
			w.commit(fields[1], ".")
		case fields[0] == "git":
			w.git(fields[1:]...)
		case isLink:
			w.link(inWorkspace(name), inWorkspace(target))
		default:
			w.write(inWorkspace(name), cmp.Or(string(file.Data), "content of "+name+"\n"))
		}
	}
	return w, string(archive.Comment)
}

func inWorkspace(name string) string {
	if strings.ContainsAny(name[:1], "~/") {
		return name
	}
	return "~/app/" + name
}

// shellExamples reads an archive's comment. Its commands stand under a shell, as "# cmd", and a heading as in readExamples.
func shellExamples(comment string) iter.Seq2[guard.Shell, example] {
	return func(yield func(guard.Shell, example) bool) {
		for _, section := range strings.Split("\n"+comment, "\n# ")[1:] {
			shell, text, _ := strings.Cut(section, "\n")
			for _, e := range parseExamples(text) {
				if !yield(guard.Shell(shell), e) {
					return
				}
			}
		}
	}
}

func TestOnDisk(t *testing.T) {
	paths, _ := filepath.Glob("testdata/disk/*.txtar")
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			w, comment := readWorld(t, path)
			var score tally
			for shell, e := range shellExamples(comment) {
				got := w.examine(shell, e.command).Verdict
				score.add(e.rule != "", got.Hold)
				if got.Rule != e.rule {
					t.Errorf("%s: %s\n\twant %q, got %q: %s", shell, e.command, e.rule, got.Rule, got.Reason)
				}
				requireWellFormed(t, e.command, got)
			}
			t.Log(score)
		})
	}
}

// diskCase is a line of on-disk.jsonl or reported.jsonl.
type diskCase struct {
	Name, Command, Want, Branch, Workspace string
	Shell                                  guard.Shell
	Files, Links, After                    map[string]string
	HomeFiles                              map[string]string `json:"home_files"`
	Git                                    bool
	Commit                                 []string
}

func (c diskCase) world(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	w.write("/srv/media/film/film.mkv", "film")
	for name, content := range c.HomeFiles {
		w.write("~/"+name, content)
	}
	for name, content := range c.Files {
		w.write("~/app/"+name, content)
	}
	for name, target := range c.Links {
		if !strings.HasPrefix(target, "~") {
			target = "~/app/" + filepath.ToSlash(filepath.Join(name, "..", target))
		}
		w.link("~/app/"+name, target)
	}
	if c.Git {
		w.commit(cmp.Or(c.Branch, "main"), c.Commit...)
	}
	for name, content := range c.After {
		w.write("~/app/"+name, content)
	}
	return w
}

// TestListsOnDisk wants "undo" to be an accept that names what a checkpoint has to bring back.
func TestListsOnDisk(t *testing.T) {
	for _, path := range []string{"testdata/on-disk.jsonl", "testdata/reported.jsonl"} {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var c diskCase
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatal(err)
			}
			t.Run(cmp.Or(c.Name, "reported"), func(t *testing.T) {
				shell := cmp.Or(c.Shell, guard.Posix)
				if shell == guard.Posix && strings.Contains(c.Workspace, ":") {
					shell = gitBash
				}
				got := c.world(t).examine(shell, c.Command)
				if got.Hold != (c.Want == "hold") || c.Want == "undo" && (!got.Writes || len(got.Destroys) == 0) {
					t.Errorf("%s\n\twant %s, got %+v", c.Command, c.Want, got)
				}
			})
		}
	}
}
