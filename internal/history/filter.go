package history

import (
	"path"
	"strings"
	"time"

	"yesman/internal/folder"
)

// GlobalName stands for the workspace that has no path.
const GlobalName = "Global"

// Filter selects records. A zero field selects all.
type Filter struct {
	Since time.Time
	// Workspace is a path, or a name: a path's last elements in any case, or "Global".
	Workspace string
	Outcome   Outcome
	Kind      string
	// Text is looked for, in any case, in the text, title, reason, rule, folder and error.
	Text string
	// Last keeps only the newest matches, and reads no further back than they are.
	Last int
}

// matcher returns the test of a record against all but Last.
func (f Filter) matcher() func(*Record) bool {
	text := strings.ToLower(f.Text)
	workspaces := map[string]bool{} // few, and slow to compare
	return func(r *Record) bool {
		if r.Time.Before(f.Since) || f.Outcome != "" && r.Outcome != f.Outcome || f.Kind != "" && r.Kind != f.Kind {
			return false
		}
		wanted, known := workspaces[r.Workspace]
		if !known {
			wanted = f.Workspace == "" || isWorkspace(r.Workspace, f.Workspace)
			workspaces[r.Workspace] = wanted
		}
		return wanted && (text == "" || mentions(r, text))
	}
}

func isWorkspace(workspace, wanted string) bool {
	switch {
	case workspace == "":
		return strings.EqualFold(wanted, GlobalName)
	case path.IsAbs(wanted), folder.IsWindows(wanted), strings.Contains(wanted, "://"):
		return folder.Key(workspace) == folder.Key(wanted)
	}
	name := path.Clean(strings.ReplaceAll(wanted, `\`, "/"))
	return strings.HasSuffix("/"+strings.ToLower(folder.Key(workspace)), "/"+strings.ToLower(name))
}

func mentions(r *Record, lowerText string) bool {
	for _, field := range [...]string{r.Text, r.Title, r.Reason, r.Rule, r.Cwd, r.Error} {
		if len(field) > 0 && strings.Contains(strings.ToLower(field), lowerText) {
			return true
		}
	}
	return false
}
