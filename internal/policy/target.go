package policy

import (
	"cmp"
	"context"
	"slices"

	"yesman/internal/agent"
	"yesman/internal/guard"
	"yesman/internal/platform/paths"
)

// Origin is where a prompt comes from. Global is the workspace "".
type Origin struct {
	// Workspace is the one that the conversation is listed under.
	Workspace string
	// Placed is set if the conversation or its parent names a folder. Otherwise
	// the prompt belongs to whichever workspace holds its working directory.
	Placed bool
	// Folders are all those of the conversation and its parents, and Starts are
	// those among them in which its commands start.
	Folders, Starts []string
	Home            string
	// HolderOf returns the innermost known workspace that holds a path.
	HolderOf func(path string) (workspace string, found bool)
}

// Target is where a prompt would act.
type Target struct {
	// Workspace is the one under which the prompt is shown, counted and saved.
	Workspace string
	// Folders count as inside. There are none for Global.
	Folders []string
	// Touches are the paths in which it would run or edit, as written and with links followed.
	Touches []string
	Home    string

	sites []site
	files []string // that it names, as written and with links followed
	shell guard.Shell
	err   error // why it could not be resolved
}

// site is one place in which the prompt may run, and whose settings apply there.
// Where there is doubt there are several, and the strictest decides.
type site struct{ cwd, workspace string }

// Resolve finds a prompt's target.
func Resolve(ctx context.Context, prompt agent.Prompt, origin Origin) Target {
	target, err := bounded(ctx, func(context.Context) Target { return resolve(prompt, origin) })
	if err != nil {
		return Target{Workspace: origin.Workspace, Folders: origin.Folders, Home: origin.Home, err: err}
	}
	return target
}

func resolve(prompt agent.Prompt, origin Origin) Target {
	t := Target{Workspace: origin.Workspace, Folders: origin.Folders, Home: origin.Home, shell: guard.AnyShell}
	if shell, known := guard.ShellNamed(prompt.Shell); known {
		t.shell = shell
	}
	starts := origin.Starts
	if len(starts) == 0 {
		starts = []string{origin.Workspace}
	}
	for _, start := range starts {
		cwd := absolute(prompt.Cwd, start, origin.Home)
		if cwd != "" {
			t.Touches = appendNew(t.Touches, RealPath(cwd), cwd)
		}
		holder, found := origin.holderOf(cwd)
		if !origin.Placed && prompt.Cwd != "" {
			t.Workspace = holder
		}
		for _, workspace := range origin.settingsFor(holder, found) {
			t.sites = appendNew(t.sites, site{cwd, workspace})
		}
		for _, path := range prompt.Paths {
			path = absolute(path, cwd, origin.Home)
			t.files = appendNew(t.files, path, RealPath(path))
		}
	}
	if t.Workspace != "" {
		t.Folders = appendNew([]string{t.Workspace}, t.Folders...)
	}
	if prompt.Kind == agent.KindFileEdit {
		t.Touches = appendNew(t.Touches, t.files...)
	}
	return t
}

// absolute writes out a path that may be relative to base, start with "~", or be missing.
func absolute(path, base, home string) string {
	query := PlaceQuery{Cwd: path, Home: home}
	if base != "" {
		query.Folders = []string{base}
	} else if path == "" {
		return ""
	}
	return paths.Clean(query.AbsoluteCwd())
}

func (o Origin) holderOf(path string) (string, bool) {
	if path == "" {
		return "", false
	}
	// A workspace that was opened through a link holds the path as written.
	written, holdsWritten := o.HolderOf(path)
	actual, holdsActual := o.HolderOf(RealPath(path))
	return cmp.Or(actual, written), holdsActual || holdsWritten
}

// settingsFor returns the workspaces whose settings apply in a directory. A
// conversation cannot escape its own settings by working in a laxer workspace.
func (o Origin) settingsFor(holder string, found bool) []string {
	switch {
	case slices.Contains(o.Folders, holder), len(o.Folders) == 0:
		return []string{holder}
	case found:
		return append([]string{holder}, o.Folders...)
	}
	return o.Folders
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
