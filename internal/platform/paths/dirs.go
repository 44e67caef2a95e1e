package paths

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// HomeVariable names the environment variable that puts every file in one folder.
const HomeVariable = "YESMAN_HOME"

// Dirs are YesMan's folders. None need exist yet.
type Dirs struct {
	Config string // the settings
	State  string // the history, the log and the checkpoints
	// Run holds the lock and the socket. It is not under XDG_RUNTIME_DIR, which
	// differs between one user's shells and would let two instances run.
	Run string
}

// Locate returns the current user's folders.
func Locate() (Dirs, error) {
	if home := os.Getenv(HomeVariable); home != "" {
		absolute, err := filepath.Abs(home)
		if err != nil {
			return Dirs{}, fmt.Errorf("cannot resolve %s: %w", HomeVariable, err)
		}
		return Under(absolute), nil
	}
	dirs := Under(filepath.Join(xdg.StateHome, "yesman"))
	dirs.Config = filepath.Join(xdg.ConfigHome, "yesman")
	return dirs, nil
}

// Under returns folders that all lie in home.
func Under(home string) Dirs {
	return Dirs{Config: home, State: home, Run: filepath.Join(home, "run")}
}

// All lists the folders.
func (d Dirs) All() []string { return []string{d.Config, d.State, d.Run} }

// ConfigFile is the path of the settings.
func (d Dirs) ConfigFile() string { return filepath.Join(d.Config, "config.toml") }

// LogFile is the path of the current log.
func (d Dirs) LogFile() string { return filepath.Join(d.State, "yesman.log") }

// Checkpoints is the folder of the store that holds the copies of workspaces' files.
func (d Dirs) Checkpoints() string { return filepath.Join(d.State, "checkpoints") }
