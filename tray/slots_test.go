package tray

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yesman/watcher"
)

func TestAWorkspaceKeepsItsSlot(t *testing.T) {
	var s slots
	for _, step := range []struct {
		why   string
		at    time.Duration
		paths []string
		want  string // the first four slots
	}{
		{"Global has the empty path", 0, []string{"/m", ""}, "[/m] [] - -"},
		{"a newcomer goes last, though it sorts first", 0, []string{"/a", "/m", ""}, "[/m] [] [/a] -"},
		{"a slot that was just left stays empty", time.Second, []string{"/a", "/b", ""}, "- [] [/a] [/b]"},
		{"its own workspace may return to it", 2 * time.Second, []string{"/a", "/m"}, "[/m] - [/a] -"},
		{"later another gets it, but none that is in use", 2 * vacancy, []string{"/c", "/m"}, "[/m] [/c] - -"},
	} {
		var workspaces []watcher.Workspace
		for _, path := range step.paths {
			workspaces = append(workspaces, watcher.Workspace{Path: path})
		}
		got := []string{"-", "-", "-", "-"}
		for i, w := range s.place(workspaces, now.Add(step.at)) {
			if w != nil {
				got[i] = "[" + w.Path + "]"
			}
		}
		if strings.Join(got, " ") != step.want {
			t.Fatalf("%s: got %s, want %s", step.why, got, step.want)
		}
	}
}

func TestWorkspacesPastThePoolGoInASubmenu(t *testing.T) {
	var snapshot watcher.Snapshot
	for i := range poolSize + 3 {
		if menu := draw(modelOf(snapshot).menu); strings.Contains(menu, "More workspaces") != (i > poolSize) ||
			strings.Count(menu, "\n  ▶ ") != max(i-poolSize, 0) || strings.Count(menu, "Pause auto-accept") != i {
			t.Fatalf("with %d workspaces:\n%s", i, menu)
		}
		snapshot.Workspaces = append(snapshot.Workspaces, watcher.Workspace{Path: fmt.Sprint("/", i)})
	}
}
