package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Under another name, the test binary plays Antigravity or a program that it
// starts. Each lasts until its input ends, and connects to nothing.
func init() {
	switch strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") {
	case "antigravity":
		child := exec.Command(os.Args[1], os.Args[2:]...)
		child.Stdin = os.Stdin
		_ = child.Run()
		os.Exit(0)
	case "ssh", "wsl":
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}
}

// standIn returns the path of a copy of the test binary by this name.
func (w *world) standIn(name string) string {
	w.Helper()
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	self, err := os.Executable()
	w.must(err)
	path := filepath.Join(w.mkdir("stand-ins"), name)
	w.must(os.WriteFile(path, []byte(w.read(self)), 0o700))
	return path
}

func TestARemoteWindowIsNamedWithTheNextStep(t *testing.T) {
	for kind, args := range map[string][]string{
		"SSH": {"-v", "-T", "-D", "61963", "build.invalid", "bash", "-s"},
		"WSL": {"--distribution", "ubuntu", "--", "bash", "-c", `SERVER_DATA_DIR="$HOME/.antigravity-server"`},
	} {
		t.Run(kind, func(t *testing.T) {
			scenario(t, func(w *world) {
				window := exec.Command(w.standIn("antigravity"), append([]string{w.standIn(strings.ToLower(kind))}, args...)...)
				input, err := window.StdinPipe()
				w.must(err)
				w.must(window.Start())
				defer input.Close()
				w.startHeadless()

				w.awaitProblem("over " + kind)
				w.wantIn(w.yesman("status"), "yesman run --headless")
				if state := w.status().State; state == "on" {
					w.Errorf("the state is %s", state)
				}
				w.wantIn(w.try(w.home, "doctor").stdout, "over "+kind)
				w.openProject("shop-api").propose("npm test").awaitAccept()

				w.must(input.Close())
				w.must(window.Wait())
				w.awaitNoProblem()
			})
		})
	}
}
