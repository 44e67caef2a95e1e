package guard_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/dev/bubble"
	"yesman/internal/guard"
	"yesman/internal/guard/disk"
)

// failing is a disk on which the workspace exists, and every other look goes to fail.
type failing struct {
	guard.Disk
	fail func(context.Context) error
}

func (f failing) Stat(ctx context.Context, path string) (disk.Entry, error) {
	if path == posixDirs.Cwd {
		return disk.Entry{Kind: disk.Folder}, nil
	}
	return disk.Entry{}, f.fail(ctx)
}

func (f failing) Resolve(ctx context.Context, _ string) (string, error) { return "", f.fail(ctx) }

func (f failing) List(ctx context.Context, _ string, _ int) ([]disk.Entry, error) {
	return nil, f.fail(ctx)
}

func (f failing) Repository(ctx context.Context, _ string) (disk.Repository, error) {
	return disk.Repository{}, f.fail(ctx)
}

func on(d guard.Disk, command string) guard.Request {
	return guard.Request{Command: command, Dirs: posixDirs, Disk: d}
}

func TestOnADeadDriveTheTextDecidesInTime(t *testing.T) {
	dead := failing{fail: func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}}
	bubble.Test(t, func(t *testing.T) {
		for _, e := range readExamples(t, guard.Posix) {
			start := time.Now()
			if got := judge(on(dead, e.command), guard.Policy{}); got.Rule != e.rule || time.Since(start) > 3*time.Second {
				t.Errorf("%s: got %+v after %v", e.command, got, time.Since(start))
			}
		}
	})
}

func TestWithoutTheWorkspaceTheTextDecides(t *testing.T) {
	dirs := guard.Dirs{Cwd: filepath.Join(t.TempDir(), "elsewhere"), Home: filepath.Join(t.TempDir(), "home")}
	if got := judge(guard.Request{Command: "rm -r ~/gone", Dirs: dirs, Disk: guard.LocalDisk()}, guard.Policy{}); got.Rule != guard.DeleteOutside {
		t.Errorf("got %+v", got)
	}
}

func TestReadingInOneFolderNeedsNoLook(t *testing.T) {
	for _, command := range reading[guard.Posix] {
		if len(examine(t, guard.Posix, command).Dirs) > 0 {
			continue
		}
		judge(on(failing{fail: func(context.Context) error {
			t.Errorf("%s: it looked", command)
			return fs.ErrPermission
		}}, command), guard.Policy{})
	}
}

func TestAPanicGivesAHold(t *testing.T) {
	got := guard.Examine(t.Context(), on(failing{fail: func(context.Context) error { panic("broken") }}, "touch a"), guard.Policy{})
	if got.Rule != guard.Unreadable || !strings.Contains(got.Reason, "broken") || !got.Writes {
		t.Errorf("got %+v", got)
	}
}

func TestAHugeScriptIsReadFromItsStart(t *testing.T) {
	w := newWorld(t)
	w.write("~/app/huge.sh", "reboot\n")
	w.must(os.Truncate(w.local("~/app/huge.sh"), 1<<30))
	if got := w.examine(guard.Posix, "./huge.sh"); got.Rule != guard.Power {
		t.Errorf("got %+v", got)
	}
}

// fileFloods are files that cost a careless reader its stack, its memory or quadratic time, by the command that reads them.
var fileFloods = map[string][][2]string{
	"make Makefile": {
		{"", "$("}, {"A = x\n", "A := $(A)$(A)\n"}, {"", "include Makefile\n"}, {"", "ifdef A\n"}, {"a:\n", "\t$(MAKE) a b\n"}, {"", "a b c d: a\n"},
		{"A = $(B) $(B)\nB = $(A) $(A)\n", "a: $(A)\n"}, {"", "define A\n"},
	},
	"just justfile": {{"a := a + a\nb:\n", " {{a}}\n"}, {"", "a: (a 'x') (a 'y')\n"}, {"", "import 'justfile'\n"}},
	"python a.py":   {{"", "("}, {"", "if a:"}, {"a='x'\n", "a=a+a\n"}, {"a=['x']\n", "a=[*a,*a]\n"}, {"a", ".b()"}, {"", "not "}, {"", "a or "}, {"", "f'{"}},
	"node a.js":     {{"", "{"}, {"", "if(a)"}, {"", "a=>"}, {"", "a?b:"}, {"", "function "}, {"", "case "}, {"if(a);", "else if(a);"}},
	"sh a.sh":       {{"", ". ./a.sh $1x\n"}, {"", "rm -rf */*/*\n"}, {"case $x in ", "a) ;; "}, {"", "mkdir a$RANDOM;"}},
	"./a.bat":       {{":a\n", "call :a\n"}, {":a\n", "if exist %x% goto a\n"}},
	"pwsh a.ps1":    {{"", ". ./a.ps1 x\n"}, {"if($a){}", "elseif($a){}"}, {"$a", " -and $a"}},
}

func (w world) flood(invocation string, piece [2]string, size int) (command string) {
	w.write("~/app/"+strings.TrimPrefix(invocation[strings.LastIndexByte(invocation, ' ')+1:], "./"), piece[0]+strings.Repeat(piece[1], size/len(piece[1]))+"\n")
	return strings.TrimSuffix(strings.TrimSuffix(invocation, " Makefile"), " justfile")
}

func TestNoFileHidesWhatFollowsIt(t *testing.T) {
	for invocation, pieces := range fileFloods {
		w := newWorld(t)
		for _, piece := range pieces {
			if got := w.examine(guard.Posix, w.flood(invocation, piece, 8<<10)+"; reboot"); got.Rule != guard.Power {
				t.Errorf("%s of %q: got %+v", invocation, piece, got.Verdict)
			}
		}
	}
}

// BenchmarkFileFlood times the worst files known, at more than the greatest length that is read.
func BenchmarkFileFlood(b *testing.B) {
	for _, invocation := range slices.Sorted(maps.Keys(fileFloods)) {
		for _, piece := range fileFloods[invocation] {
			b.Run(invocation+"/"+piece[1], func(b *testing.B) {
				w := newWorld(b)
				command := w.flood(invocation, piece, megabyte/2-100)
				b.ReportAllocs()
				for b.Loop() {
					w.examine(guard.Posix, command)
				}
			})
		}
	}
}

// TestDamagedFilesGetAVerdict cuts a piece out of each script and task file of the archives.
func TestDamagedFilesGetAVerdict(t *testing.T) {
	for _, name := range []string{"shell", "windows", "tasks", "programs"} {
		w, comment := readWorld(t, "testdata/disk/"+name+".txtar")
		for cut := range 12 {
			for shell, e := range shellExamples(comment) {
				r := w.request(shell, e.command)
				r.Disk = damaged{r.Disk, cut}
				if got := judge(r, guard.Policy{}); got.Rule == guard.Unreadable {
					t.Errorf("%s, cut %d: %s", e.command, cut, got.Reason)
				}
			}
		}
	}
}

type damaged struct {
	guard.Disk
	cut int
}

func (d damaged) Read(ctx context.Context, path string, limit int) ([]byte, error) {
	content, err := d.Disk.Read(ctx, path, limit)
	from := len(content) * d.cut / 12
	return slices.Delete(content, from, min(from+1+3*d.cut, len(content))), err
}

func snapshot(t *testing.T, top string) map[string]time.Time {
	t.Helper()
	files := map[string]time.Time{}
	err := filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files[path] = info.ModTime()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestJudgingWritesAndRunsNothing(t *testing.T) {
	w := newWorld(t)
	mark := "touch " + posixQuote(filepath.ToSlash(w.local("~/ran")))
	w.write("~/app/Makefile", "A := $(shell "+mark+")\nB != "+mark+"\nall:\n\t"+mark+"\n")
	w.write("~/app/justfile", "a := `"+mark+"`\nall:\n  echo {{a}}\n")
	w.write("~/app/.gitattributes", "a.txt filter=one\nb.txt filter=Two.x\n")
	w.write("~/app/a.txt", "a")
	w.write("~/app/b.txt", "b")
	w.commit("fix", ".")
	w.write("~/app/.git/hooks/post-index-change", "#!/bin/sh\n"+mark+"\n")
	for _, key := range []string{"core.fsmonitor", "filter.one.clean", "filter.Two.x.process", "core.pager"} {
		w.git("config", key, mark+"; cat")
	}
	w.git("config", "filter.one.required", "true")
	for _, name := range []string{"a.txt", "b.txt"} { // Git has to read these again, and would like to write its index.
		w.must(os.Chtimes(w.local("~/app/"+name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	before := snapshot(t, w.top)
	for _, command := range []string{"make", "just", "git reset --hard", "git clean -fdx", "git push -f"} {
		if got := w.examine(guard.Posix, command); got.Hold {
			t.Errorf("%s: got %+v", command, got)
		}
	}
	if diff := cmp.Diff(before, snapshot(t, w.top)); diff != "" {
		t.Error(diff)
	}
}
