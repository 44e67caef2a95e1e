package guard_test

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"yesman/internal/guard"
	"yesman/internal/guard/disk"
	"yesman/internal/platform/paths"
	"yesman/internal/platform/paths/pathstest"
)

// world is a machine made in a temp folder. As a Disk it shows that folder under the paths of
// posixDirs or windowsDirs, so that one set of files serves all three shells. On Windows its links are junctions.
type world struct {
	tb      testing.TB
	top     string
	windows bool
}

func newWorld(tb testing.TB) world {
	tb.Helper()
	w := world{tb: tb, top: paths.Resolve(tb.TempDir())}
	w.write("~/app/", "")
	return w
}

// mounts pairs the folders of each style with those under the top, the longest first.
var mounts = map[bool][][2]string{
	false: {{"", ""}},
	true:  {{"D:/work/app", "/home/dev/app"}, {"C:/Users/dev", "/home/dev"}, {"C:", ""}, {"D:", "/d"}},
}

// local returns where a path of the world, which may start with ~, really is.
func (w world) local(path string) string {
	if rest, atHome := strings.CutPrefix(path, "~"); atHome {
		return filepath.Join(w.top, "home", "dev", rest)
	}
	path = strings.ReplaceAll(path, `\`, "/")
	for _, mount := range mounts[w.windows] {
		if strings.HasPrefix(strings.ToLower(path), strings.ToLower(mount[0])) {
			return filepath.Join(w.top, mount[1], path[len(mount[0]):])
		}
	}
	return filepath.Join(w.top, "elsewhere")
}

func (w world) shown(local string) string {
	path := cmp.Or(filepath.ToSlash(strings.TrimPrefix(local, w.top)), "/")
	if !w.windows {
		return path
	}
	for _, mount := range []int{0, 1, 3, 2} {
		if rest, under := strings.CutPrefix(path+"/", mounts[true][mount][1]+"/"); under {
			return strings.ReplaceAll(mounts[true][mount][0]+"/"+strings.TrimSuffix(rest, "/"), "/", `\`)
		}
	}
	return path
}

// write makes a file, or a folder if the name ends in a slash.
func (w world) write(name, content string) {
	w.tb.Helper()
	path := w.local(name)
	if strings.HasSuffix(name, "/") {
		w.must(os.MkdirAll(path, 0o700))
		return
	}
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o700))
}

func (w world) link(name, target string) {
	w.tb.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.local(name)), 0o700))
	pathstest.Link(w.tb, w.local(target), w.local(name))
}

func (w world) git(args ...string) {
	w.tb.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		w.tb.Skip("git is not installed")
	}
	identity := []string{"-C", w.local("~/app"), "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	if out, err := exec.Command("git", append(identity, args...)...).CombinedOutput(); err != nil {
		w.tb.Fatalf("git %v: %v: %s", args, err, out)
	}
}

func (w world) commit(branch string, paths ...string) {
	w.tb.Helper()
	w.git("init", "-q", "-b", branch)
	w.git(append([]string{"add", "--"}, paths...)...)
	w.git("commit", "-q", "--allow-empty", "-m", "start")
}

func (w world) must(err error) {
	w.tb.Helper()
	if err != nil {
		w.tb.Fatal(err)
	}
}

func (w world) request(shell guard.Shell, command string) guard.Request {
	r := request(shell, command)
	if shell == gitBash {
		r.Shell = guard.Posix
	}
	w.windows = shell != guard.Posix
	r.Disk = w
	return r
}

// gitBash stands for POSIX text in a Windows workspace.
const gitBash guard.Shell = "gitbash"

func (w world) examine(shell guard.Shell, command string) guard.Report {
	return guard.Examine(w.tb.Context(), w.request(shell, command), guard.Policy{})
}

func (w world) entry(e disk.Entry) disk.Entry {
	if w.windows && e.Kind == disk.Link {
		e.Kind = disk.Junction
	}
	return e
}

func (w world) Stat(ctx context.Context, path string) (disk.Entry, error) {
	e, err := guard.LocalDisk().Stat(ctx, w.local(path))
	return w.entry(e), err
}

func (w world) List(ctx context.Context, path string, limit int) ([]disk.Entry, error) {
	list, err := guard.LocalDisk().List(ctx, w.local(path), limit)
	for i := range list {
		list[i] = w.entry(list[i])
	}
	return list, err
}

func (w world) Resolve(ctx context.Context, path string) (string, error) {
	resolved, err := guard.LocalDisk().Resolve(ctx, w.local(path))
	return w.shown(resolved), err
}

func (w world) Read(ctx context.Context, path string, limit int) ([]byte, error) {
	return guard.LocalDisk().Read(ctx, w.local(path), limit)
}

func (w world) Repository(ctx context.Context, dir string) (disk.Repository, error) {
	r, err := guard.LocalDisk().Repository(ctx, w.local(dir))
	r.Top = w.shown(r.Top)
	return r, err
}

func (w world) Status(ctx context.Context, top string, ignored bool) ([]disk.Difference, error) {
	return guard.LocalDisk().Status(ctx, w.local(top), ignored)
}
