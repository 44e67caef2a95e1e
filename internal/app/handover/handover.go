// Package handover carries the pauses and Away from an app that is ended for an
// upgrade to the next one. They otherwise live in memory only, and a restart
// would accept commands where the person has said not to.
package handover

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"yesman/internal/api"
	"yesman/internal/platform/files"
	"yesman/internal/platform/paths"
)

const fileName = "handover.json"

// Switches is the part of [api.Engine] that a handover sets.
type Switches interface {
	Pause(path string, limit time.Duration)
	Resume(path string)
	PauseAll(limit time.Duration)
	SetAway(on bool, limit time.Duration)
}

// note is the file. A switch that is nil was off.
type note struct {
	AllPaused  *period     `json:"all_paused,omitempty"`
	Away       *period     `json:"away,omitempty"`
	Workspaces []workspace `json:"workspaces,omitempty"` // outer folders first
}

type workspace struct {
	Path   string  `json:"path"`
	Paused *period `json:"paused,omitempty"`
}

// period has a zero Until if it lasts until further notice.
type period struct {
	Until time.Time `json:"until,omitzero"`
}

// left returns the limit that the rest of the period needs, and whether there is a rest.
func (p *period) left() (limit time.Duration, lasts bool) {
	if p == nil || p.Until.IsZero() {
		return 0, p != nil
	}
	limit = time.Until(p.Until)
	return limit, limit > 0
}

// Save leaves the switches of status for the next app that starts in runDir.
func Save(runDir string, status api.Status) error {
	content, err := json.Marshal(noteOf(status))
	if err == nil {
		err = files.WriteAtomic(filepath.Join(runDir, fileName), content, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot keep the pauses: %w", err)
	}
	return nil
}

func noteOf(status api.Status) note {
	var n note
	if status.AllPaused {
		n.AllPaused = &period{status.AllPausedUntil}
	}
	if status.Away {
		n.Away = &period{status.AwayUntil}
	}
	outerFirst := slices.SortedFunc(slices.Values(status.Workspaces), func(a, b api.Workspace) int {
		return cmp.Compare(len(a.Path), len(b.Path))
	})
	for _, w := range outerFirst {
		covers := func(outer workspace) bool { return paths.Holds(outer.Path, w.Path) }
		switch {
		case w.IsPaused() && !w.StartedPaused:
			n.Workspaces = append(n.Workspaces, workspace{w.Path, &period{w.PausedUntil}})
		case !w.IsPaused() && (status.AllPaused || slices.ContainsFunc(n.Workspaces, covers)):
			n.Workspaces = append(n.Workspaces, workspace{Path: w.Path})
		}
	}
	return n
}

// Take sets the switches that were left in runDir, once. Call it before anything
// can be accepted. If they cannot be read, it pauses everything and says why.
func Take(runDir string, switches Switches) error {
	path := filepath.Join(runDir, fileName)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	defer os.Remove(path)
	var n note
	if err == nil {
		err = json.Unmarshal(content, &n)
	}
	if err != nil {
		switches.PauseAll(0)
		return fmt.Errorf("everything is paused, because the pauses from before the upgrade cannot be read: %w", err)
	}
	if limit, lasts := n.AllPaused.left(); lasts {
		switches.PauseAll(limit)
	}
	for _, w := range n.Workspaces {
		if limit, lasts := w.Paused.left(); lasts {
			switches.Pause(w.Path, limit)
		} else if w.Paused == nil {
			switches.Resume(w.Path)
		}
	}
	if limit, lasts := n.Away.left(); lasts {
		switches.SetAway(true, limit)
	}
	return nil
}
