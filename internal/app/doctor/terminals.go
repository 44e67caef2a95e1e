package doctor

import (
	"os"
	"time"

	"yesman/internal/hook"
)

// currentFolder is where a project's own settings are looked for. If it is unknown, only the user's count.
func currentFolder() string {
	folder, _ := os.Getwd()
	return folder
}

func (e *examination) terminalAgents(setup hook.Setup, workspace string) {
	e.section("Terminal agents")
	for _, a := range setup.List() {
		name := string(a.Name)
		findings := setup.Check(a.Name, workspace)
		for _, finding := range findings {
			if finding.Silences && a.Installed {
				e.fail(name, finding.Text)
			} else {
				e.warn(name, finding.Text)
			}
		}
		switch {
		case len(findings) > 0:
		case a.Connected && a.LastSeen != nil:
			e.ok(name, "connected, and last seen "+a.LastSeen.Local().Format(time.DateTime))
		case a.Connected:
			e.note(name, "connected, but its hook has not called yet. Start it again if it is running.")
		case a.Installed:
			e.note(name, "not connected, so it is neither guarded nor saved. Run 'yesman connect "+name+"'.")
		default:
			e.line("", name, "not installed")
		}
	}
}
