package autostart

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"yesman/internal/platform/lazy"
)

// temporaryPath matches the places from which a program is known to vanish.
// The temp folder as a whole is not one: who installs there has chosen to.
var temporaryPath = lazy.Regexp(strings.Join([]string{
	`/go-build\d+/b\d+/`,           // go run and go test
	`/[0-9a-f]{2}/[0-9a-f]{64}-d/`, // go run, from the build cache
	`/AppTranslocation/`,           // a macOS download that was opened in place
	`/Temp/[^/]+\.zip(\.\w+)?/`,    // an archive that was opened in Explorer
}, "|"))

func isTemporary(path string) bool {
	return temporaryPath().MatchString(strings.ReplaceAll(path, `\`, "/"))
}

func thisProgram() (string, error) {
	program, err := lastingProgram()
	return windowless(program), err
}

// ConsoleProgram returns the path by which others should start this program, to talk to it through its streams.
func ConsoleProgram() (string, error) {
	program, err := lastingProgram()
	if err != nil {
		return "", err
	}
	if strings.EqualFold(filepath.Base(program), "yesmanw.exe") { // PowerShell would not wait for it.
		program = filepath.Join(filepath.Dir(program), "yesman.exe")
	}
	return filepath.Abs(program)
}

func lastingProgram() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	if isTemporary(executable) {
		return "", fmt.Errorf("%s is a temporary copy; build or install yesman in a folder where it stays, and try again from there", executable)
	}
	return stablePath(os.Args[0], executable), nil
}

// stablePath prefers the name that the program was started by, since a package
// manager keeps that link and replaces the versioned file behind it.
func stablePath(startedAs, executable string) string {
	found, err := exec.LookPath(startedAs)
	if err != nil {
		return executable
	}
	foundInfo, err := os.Stat(found)
	if err != nil {
		return executable
	}
	// A running file that is gone has been upgraded, and the link leads to its successor.
	if running, err := os.Stat(executable); err == nil && !os.SameFile(foundInfo, running) {
		return executable
	}
	return found
}

// windowless prefers yesmanw.exe to the yesman.exe beside it, which would open
// a console window at each login.
func windowless(program string) string {
	if !strings.EqualFold(filepath.Ext(program), ".exe") {
		return program
	}
	sibling := filepath.Join(filepath.Dir(program), "yesmanw.exe")
	if _, err := os.Stat(sibling); err != nil {
		return program
	}
	return sibling
}
