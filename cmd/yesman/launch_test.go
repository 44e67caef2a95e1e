package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"yesman/internal/app/launch"
)

// standInName reports whether the test binary was started under an agent's name.
func standInName() (string, bool) {
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	return name, slices.Contains(launch.Agents(), name)
}

// standIn plays an agent: it prints all that it was given, and exits with $STAND_IN_STATUS.
func standIn(name string) int {
	input, _ := io.ReadAll(os.Stdin)
	fmt.Printf("%s %q\nmode=%s\ninput=%s\n", name, os.Args[1:], os.Getenv(launch.ModeVariable), input)
	status, _ := strconv.Atoi(os.Getenv("STAND_IN_STATUS"))
	if status != 0 {
		fmt.Fprintln(os.Stderr, "the agent failed")
	}
	return status
}

// scriptStandIns replaces PATH, so that a real agent can never start.
func scriptStandIns(ts *testscript.TestScript, _ bool, names []string) {
	yesman, err := exec.LookPath("yesman")
	ts.Check(err)
	bin := ts.MkAbs("bin")
	ts.Check(os.MkdirAll(bin, 0o700))
	for _, name := range names {
		// Both lie in the temp folder, so a hard link can stand for a copy.
		ts.Check(os.Link(yesman, filepath.Join(bin, name+filepath.Ext(yesman))))
	}
	ts.Setenv("PATH", bin+string(os.PathListSeparator)+filepath.Dir(yesman))
}

// scriptCondition knows [shell:NAME]. On Linux, CI may not skip bash or zsh.
func scriptCondition(condition string) (bool, error) {
	name, isShell := strings.CutPrefix(condition, "shell:")
	if !isShell {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	// A shell that is a wrapper script may not start once PATH is replaced.
	probe := exec.Command(name, "--version")
	probe.Env = []string{"PATH="}
	err := probe.Run()
	if os.Getenv("CI") != "" && runtime.GOOS == "linux" && (name == "bash" || name == "zsh") {
		return true, err
	}
	return err == nil, nil
}

// scriptShell finds the shell on the test's own PATH, which the script has replaced.
func scriptShell(ts *testscript.TestScript, _ bool, args []string) {
	path, err := exec.LookPath(args[0])
	ts.Check(err)
	ts.Check(ts.Exec(path, args[1:]...))
}
