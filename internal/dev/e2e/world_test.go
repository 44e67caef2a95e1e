package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"yesman/internal/platform/files"
	"yesman/internal/platform/paths"
	"yesman/lsclient"
)

const (
	// patience is spent only by a test that fails.
	patience     = 30 * time.Second
	pollInterval = 50 * time.Millisecond
)

// world is one user's computer, with nothing of the real user's in it.
type world struct {
	*testing.T
	root, home string
	dirs       paths.Dirs
	env        []string // of two values for a name, the later counts

	tokens []string
	// transcript is what the program has shown, apart from its files.
	transcript strings.Builder
}

func newWorld(t *testing.T) *world {
	// A test's own folder can be too long for a socket.
	root, err := os.MkdirTemp("", "e2e") //nolint:usetesting // See above.
	w := &world{T: t}
	w.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	w.root, err = filepath.EvalSymlinks(root)
	w.must(err)
	w.home, w.dirs = w.mkdir("home"), paths.Under(w.mkdir("yesman"))

	noBus := "unix:path=" + filepath.Join(w.root, "no-bus")
	w.env = append(os.Environ(),
		paths.HomeVariable+"="+w.dirs.State, lsclient.ScopeVariable+"="+strconv.Itoa(os.Getpid()),
		"DBUS_SESSION_BUS_ADDRESS="+noBus, "DBUS_SYSTEM_BUS_ADDRESS="+noBus)
	for variable, folder := range map[string]string{
		"HOME": "home", "USERPROFILE": "home", "APPDATA": "home/AppData/Roaming", "LOCALAPPDATA": "home/AppData/Local",
		"XDG_CONFIG_HOME": "home/.config", "XDG_CACHE_HOME": "home/.cache", "XDG_DATA_HOME": "home/.local/share",
		"XDG_STATE_HOME": "home/.local/state", "XDG_RUNTIME_DIR": "runtime", "TMPDIR": "tmp", "TMP": "tmp",
	} {
		w.env = append(w.env, variable+"="+w.mkdir(folder))
	}
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "CODEX_HOME", "GEMINI_CLI_HOME", "OPENCODE_CONFIG_DIR"} {
		w.env = append(w.env, variable+"=")
	}
	t.Cleanup(w.checkNoTokenShown)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) mkdir(name string) string {
	w.Helper()
	path := filepath.Join(w.root, name)
	w.must(os.MkdirAll(path, 0o700))
	return path
}

// project makes a folder to open as a workspace.
func (w *world) project(name string) string { return w.mkdir("home/code/" + name) }

func (w *world) configure(lines ...string) {
	w.Helper()
	w.must(files.WriteAtomic(w.dirs.ConfigFile(), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
}

// read returns a file's text, or "" while there is no such file.
func (w *world) read(path string) string {
	w.Helper()
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		w.must(err)
	}
	return string(text)
}

// eventually waits for something that another process does.
func (w *world) eventually(what string, happened func() bool) {
	w.Helper()
	deadline := time.After(patience)
	for tick := time.Tick(pollInterval); !happened(); {
		select {
		case <-tick:
		case <-deadline:
			w.Fatalf("gave up waiting until %s", what)
		}
	}
}

// ownFiles is the text of all that YesMan keeps: settings, log, history and diagnosis.
func (w *world) ownFiles() string {
	entries, err := os.ReadDir(w.dirs.State)
	w.must(err)
	var text strings.Builder
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			fmt.Fprintf(&text, "== %s\n%s", entry.Name(), w.read(filepath.Join(w.dirs.State, entry.Name())))
		}
	}
	return text.String()
}

// checkNoTokenShown ends every scenario.
func (w *world) checkNoTokenShown() {
	shown := w.transcript.String() + w.ownFiles()
	for _, token := range w.tokens {
		if strings.Contains(shown, token) {
			w.Errorf("the server's token %s was shown", token)
		}
	}
	if w.Failed() {
		w.Log("\n" + shown)
	}
}

// note adds to the transcript, unless waiting has just added the same.
func (w *world) note(title, text string) {
	if entry := "== " + title + "\n" + text; !strings.HasSuffix(w.transcript.String(), entry) {
		w.transcript.WriteString(entry)
	}
}

func (w *world) wantIn(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
