package history

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"yesman/internal/platform/lazy"
	"yesman/internal/platform/paths"
)

// GlobalName stands for the workspace that has no path.
const GlobalName = "Global"

// Filter selects records. A zero field selects all.
type Filter struct {
	Since time.Time
	// Workspace is a path, or a name: a path's last elements in any case, or "Global".
	Workspace string
	Outcome   Outcome
	// Text is words, each of which must stand somewhere in the record's texts or
	// folders, in any case. Words in double quotes must stand together.
	Text string
	// Home is what ~ stands for, if not the user's home folder.
	Home string
	// Last keeps only the newest matches, and reads no further back than they are.
	Last int
}

// matcher returns the test of a record against all but Last.
func (f Filter) matcher() func(*Record) bool {
	home := f.home()
	search := newTextSearch(f.Text, home)
	wanted := strings.TrimSpace(f.Workspace)
	if rest, atHome := paths.CutHome(wanted); atHome && home != "" {
		wanted = home + strings.ReplaceAll(rest, `\`, "/")
	}
	workspaces := map[string]bool{} // few, and slow to compare
	return func(r *Record) bool {
		if r.Time.Before(f.Since) || !f.hasOutcome(r) {
			return false
		}
		inWorkspace, known := workspaces[r.Workspace]
		if !known {
			// A folder's name may really end in a space.
			inWorkspace = wanted == "" || IsWorkspace(r.Workspace, wanted) || IsWorkspace(r.Workspace, f.Workspace)
			workspaces[r.Workspace] = inWorkspace
		}
		return inWorkspace && search.matches(r)
	}
}

// home is "" if there is none, and ~ is then only looked for as it is.
func (f Filter) home() string {
	own, _ := os.UserHomeDir()
	return cmp.Or(f.Home, own)
}

// plainWord is text that stands in a line of JSON as it does in the record.
var plainWord = lazy.Regexp(`[a-z0-9_-]+`)

// sieve returns a quick test that fails for most lines which cannot match, and so spares decoding them.
func (f Filter) sieve() func(line []byte) bool {
	outcome := string(f.Outcome)
	switch f.Outcome {
	case Dead:
		outcome = string(Finished)
	case CommandFailed:
		outcome = "exit_code"
	default:
	}
	var needed [][]byte
	for _, spellings := range append(newTextSearch(f.Text, f.home()), []string{fold(outcome)}) {
		for _, word := range plainWord().FindAllString(spellings[0], -1) {
			if strings.Contains(spellings[len(spellings)-1], word) {
				needed = append(needed, []byte(word))
			}
		}
	}
	return func(line []byte) bool {
		if len(needed) == 0 || bytes.Contains(line, []byte(`\u00`)) { // An escape may stand for a letter.
			return true
		}
		line = bytes.ToLower(line)
		return !slices.ContainsFunc(needed, func(word []byte) bool { return !bytes.Contains(line, word) })
	}
}

func (f Filter) hasOutcome(r *Record) bool {
	switch f.Outcome {
	case "":
		return true
	case Dead:
		return r.IsDead()
	case CommandFailed:
		return r.IsFailedCommand()
	default:
		return r.Outcome == f.Outcome
	}
}

// IsWorkspace reports whether wanted, a path or a name as in Filter, stands for workspace.
func IsWorkspace(workspace, wanted string) bool {
	switch {
	case workspace == "":
		return strings.EqualFold(wanted, GlobalName)
	case path.IsAbs(wanted), paths.IsWindows(wanted), strings.Contains(wanted, "://"):
		return paths.Key(workspace) == paths.Key(wanted)
	}
	name := path.Clean(strings.ReplaceAll(wanted, `\`, "/"))
	return strings.HasSuffix("/"+strings.ToLower(paths.Key(workspace)), "/"+strings.ToLower(name))
}
