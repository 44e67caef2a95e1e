package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"yesman/lsclient/sim"
)

const (
	programVariable  = "YESMAN_TEST_PROGRAM"
	scenarioVariable = "YESMAN_TEST_SCENARIO"
	moduleRoot       = "../../.."
	// Scenarios mostly wait, so more of them than there are cores run at once.
	defaultParallelism = "6"
)

// program is the path of the YesMan under test.
var program string

func TestMain(m *testing.M) {
	if sim.IsChild() {
		os.Exit(sim.RunChild())
	}
	if len(os.Args) == 3 && os.Args[1] == phoneArgument {
		os.Exit(playPhone(os.Args[2]))
	}
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) (err error) {
	if err := flag.Set("test.parallel", defaultParallelism); err != nil {
		return err
	}
	if program = os.Getenv(programVariable); program == "" {
		if program, err = os.MkdirTemp("", "yesman-e2e"); err != nil {
			return err
		}
		defer os.RemoveAll(program)
		build := exec.Command("go", "build", "-race=false", "-buildvcs=false", "-o", program, "yesman/cmd/yesman")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build the program: %w\n%s", err, output)
		}
		program = filepath.Join(program, "yesman")
	}
	if program, err = exec.LookPath(program); err != nil {
		return fmt.Errorf("%w; check %s", err, programVariable)
	}
	if program, err = filepath.Abs(program); err == nil {
		m.Run()
	}
	return err
}

// scenario runs a test in parallel with the others, in a process of its own.
// YesMan serves all descendants of one process, so tests that shared a process
// would answer each other's prompts.
func scenario(t *testing.T, play func(*world)) {
	t.Helper()
	if os.Getenv(scenarioVariable) == t.Name() {
		play(newWorld(t))
		return
	}
	t.Parallel()
	dependOnSources()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	child := exec.CommandContext(t.Context(), self, "-test.v", "-test.timeout=3m", "-test.run="+pattern)
	child.Env = append(os.Environ(), scenarioVariable+"="+t.Name(), programVariable+"="+program,
		"GORACE="+os.Getenv("GORACE")+" atexit_sleep_ms=0")
	output, err := child.CombinedOutput()
	switch {
	case err == nil && bytes.Contains(output, []byte("--- SKIP: "+t.Name())):
		t.Skipf("\n%s", output)
	case err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name())):
		t.Fatalf("%v\n%s", err, output)
	}
}

// dependOnSources keeps "go test" from reusing a result after the program has
// changed: it knows nothing of the build, but notes each folder that a test reads.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(moduleRoot, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != moduleRoot && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return nil
	})
})
