package hook

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/platform/autostart"
	"yesman/internal/platform/paths"
)

// HomeFlag follows the agent's name, and gives the hook what [paths.HomeVariable] otherwise does.
const HomeFlag = "--home"

// Setup is one user's agents and their settings. It has no state of its own.
type Setup struct {
	Home    string // the user's
	Getenv  func(string) string
	Dirs    paths.Dirs
	Program string // that the agents are to start; empty if it will not stay where it is
	Windows bool
}

// Local returns the setup of this user and this program.
func Local(dirs paths.Dirs) Setup {
	s := userSetup(dirs)
	s.Program, _ = autostart.ConsoleProgram() // Connect says what is wrong.
	return s
}

func userSetup(dirs paths.Dirs) Setup {
	home, _ := os.UserHomeDir() // Connect says what is wrong.
	return Setup{Home: home, Getenv: os.Getenv, Dirs: dirs, Windows: runtime.GOOS == "windows"}
}

// quote makes one word of a path, for the shell in which the agents run a hook.
func (s Setup) quote(path string) string {
	if s.Windows { // PowerShell takes curly quotes for straight ones.
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(path) + "'"
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func unquote(quoted string) string {
	return strings.NewReplacer(`'\''`, "'", "''", "'", "‘‘", "‘", "’’", "’").Replace(quoted)
}

// List returns each agent's state. One whose settings cannot be read is not connected.
func (s Setup) List() []api.TerminalAgent {
	var list []api.TerminalAgent
	for _, d := range dialects() {
		listed := api.TerminalAgent{Name: d.Agent, Installed: s.isInstalled(d), Connected: s.IsConnected(d.Agent)}
		if info, err := os.Stat(seenFile(s.Dirs, d.Agent)); err == nil {
			listed.LastSeen = new(info.ModTime().Truncate(time.Second))
		}
		list = append(list, listed)
	}
	return list
}

// isInstalled also looks for an agent's files, because an app that starts at login lacks the shell's PATH.
func (s Setup) isInstalled(d dialect) bool {
	for _, folder := range filepath.SplitList(s.Getenv("PATH")) {
		if _, err := exec.LookPath(filepath.Join(folder, string(d.Agent))); err == nil {
			return true
		}
	}
	return slices.ContainsFunc(d.traces, func(name string) bool { return exists(filepath.Join(d.folder(s), name)) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsConnected reports whether an agent's settings have the hook.
func (s Setup) IsConnected(name agent.Name) bool {
	d, err := dialectOf(name)
	if err != nil {
		return false
	}
	found, _ := d.registration(s).inspect()
	return found.program != ""
}

// Files returns the files that hold the hooks, which an agent must not change unasked.
func (s Setup) Files() (files []string) {
	for _, d := range dialects() {
		if file := d.registration(s).file(); filepath.IsAbs(file) {
			files = append(files, file)
		}
	}
	return files
}

// Connect registers the hook, and says which file has it and what is left to do.
func (s Setup) Connect(name agent.Name) (report string, err error) {
	d, err := dialectOf(name)
	if err != nil {
		return "", err
	}
	r := d.registration(s)
	found, err := r.inspect()
	switch {
	case err != nil:
	case s.Program == "":
		err = errors.New("this program is a temporary copy; put it in a folder where it stays, and try again from there")
	case !filepath.IsAbs(r.file()):
		err = fmt.Errorf("the folder for its settings, %s, is not an absolute path", d.folder(s))
	case !found.current:
		err = r.write()
	}
	if err != nil {
		return "", fmt.Errorf("cannot connect %s, so nothing was changed: %w", name.Title(), err)
	}
	report = "Connected " + name.Title() + ", in " + paths.Abbreviate(r.file(), s.Home) + ". "
	if found.current {
		report = name.Title() + " is already connected, in " + paths.Abbreviate(r.file(), s.Home) + ". "
	}
	if !s.isInstalled(d) {
		report += "It does not seem to be installed yet. "
	}
	// What is wrong in one project alone is left to the doctor.
	for _, finding := range d.check(s, s.Home) {
		if finding.Silences {
			report += "But " + finding.Text + " "
		}
	}
	if !strings.Contains(report, d.next) {
		report += d.next
	}
	return strings.TrimSpace(report), nil
}

// Remove takes the hook out, and says so.
func (s Setup) Remove(name agent.Name) (report string, err error) {
	d, err := dialectOf(name)
	if err != nil {
		return "", err
	}
	r := d.registration(s)
	wasConnected := s.IsConnected(name)
	if err := r.remove(); err != nil {
		return "", fmt.Errorf("cannot disconnect %s, so nothing was changed: %w", name.Title(), err)
	}
	if !wasConnected {
		return name.Title() + " was not connected.", nil
	}
	return "Disconnected " + name.Title() + ", in " + paths.Abbreviate(r.file(), s.Home) + ".", nil
}

// RemoveAll is for an uninstaller. It goes on after a failure, and returns a line for each agent that it took out or could not.
func (s Setup) RemoveAll() (lines []string) {
	for _, d := range dialects() {
		wasConnected := s.IsConnected(d.Agent)
		if report, err := s.Remove(d.Agent); err != nil {
			lines = append(lines, err.Error()+".")
		} else if wasConnected {
			lines = append(lines, report)
		}
	}
	return lines
}

// Mend brings the connected agents up to date after an upgrade, and returns what the person should hear of that.
// An agent that starts another copy of the program is left alone, unless always is set.
func (s Setup) Mend(always bool) (reports []string, err error) {
	for _, d := range dialects() {
		found, _ := d.registration(s).inspect()
		if s.Program == "" || found.program == "" || found.program == s.Program || !always && canStart(found.program) {
			continue
		}
		report, connectErr := s.Connect(d.Agent)
		if connectErr == nil {
			reports = append(reports, report)
		}
		err = errors.Join(err, connectErr)
	}
	return reports, err
}

func canStart(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// withParents returns a folder and those above it.
func withParents(folder string) (folders []string) {
	for filepath.IsAbs(folder) && !slices.Contains(folders, folder) {
		folders = append(folders, folder)
		folder = filepath.Dir(folder)
	}
	return folders
}
