package policy

import (
	"cmp"
	"context"
	"slices"

	"yesman/internal/agent"
	"yesman/internal/guard"
	"yesman/internal/platform/paths"
)

// Asker is the conversation that a prompt comes from. Global is the workspace "".
type Asker struct {
	Agent   agent.Name
	Process int // the agent's, if known
	// Workspace is the one that the conversation is listed under.
	Workspace string
	// HasFolder is set if the conversation or its parent names a folder. Otherwise
	// the prompt belongs to whichever workspace holds its working directory.
	HasFolder bool
	// Folders are all those of the conversation and its parents, and Starts are
	// those among them in which its commands start.
	Folders, Starts []string
	Home            string
	Temp            []string // the agent's own temp folders
	// HolderOf returns the innermost known workspace that holds a path.
	HolderOf func(path string) (workspace string, found bool)
	OwnWork  OwnWork // may be nil
}

// OwnWork reports whether the run that asks has made all the uncommitted work in these real paths.
type OwnWork func(ctx context.Context, resolved Paths, paths []string) bool

// Paths are where a prompt would act.
type Paths struct {
	// Workspace is the one under which the prompt is shown, counted and saved.
	Workspace string
	// Folders count as inside. There are none for Global.
	Folders []string
	Home    string
	// Used are the directories in which it would work, and the files that it names
	// and may write. Written are those that it changes, with all that is in them.
	// Each is there with links followed, and also as written where that is known.
	// What only the guard can see is added by [Policy.Judge].
	Used, Written []string

	asker      Asker
	candidates []candidate
	files      []string // that a read or an edit names, as written and with links followed
	shell      guard.Shell
	err        error // why it could not be resolved
}

// candidate is one directory in which the prompt may run, and the workspace whose
// settings apply there. Where there is doubt there are several, and the strictest decides.
type candidate struct{ cwd, workspace string }

// Resolve finds the paths in which a prompt acts.
func Resolve(ctx context.Context, prompt agent.Prompt, asker Asker) Paths {
	resolved, err := bounded(ctx, func(context.Context) Paths { return resolve(prompt, asker) })
	if err != nil {
		return Paths{Workspace: asker.Workspace, Folders: asker.Folders, Home: asker.Home, err: err}
	}
	return resolved
}

func resolve(prompt agent.Prompt, asker Asker) Paths {
	resolved := Paths{Workspace: asker.Workspace, Folders: asker.Folders, Home: asker.Home, asker: asker, shell: guard.AnyShell}
	if shell, known := guard.ShellNamed(prompt.Shell); known {
		resolved.shell = shell
	}
	starts := asker.Starts
	if len(starts) == 0 {
		starts = []string{asker.Workspace}
	}
	for _, start := range starts {
		cwd := absolute(prompt.Cwd, start, asker.Home)
		if cwd != "" {
			resolved.Used = appendNew(resolved.Used, RealPath(cwd), cwd)
		}
		holder, found := asker.holderOf(cwd)
		if !asker.HasFolder && prompt.Cwd != "" {
			resolved.Workspace = holder
		}
		for _, workspace := range asker.settingsFor(holder, found) {
			resolved.candidates = appendNew(resolved.candidates, candidate{cwd, workspace})
		}
		for _, path := range prompt.Paths {
			path = absolute(path, cwd, asker.Home)
			resolved.files = appendNew(resolved.files, path, RealPath(path))
		}
	}
	if resolved.Workspace != "" {
		resolved.Folders = appendNew([]string{resolved.Workspace}, resolved.Folders...)
	}
	if prompt.Kind == agent.KindFileEdit {
		resolved.Written = resolved.files
	}
	return resolved
}

// with adds the paths in which the guard has seen the prompt act.
func (p Paths) with(report guard.Report) Paths {
	p.Used = slices.Concat(p.Used, report.Dirs, report.Named)
	p.Written = slices.Concat(p.Written, report.Written)
	return p
}

// absolute writes out a path that may be relative to base, start with "~", or be missing.
func absolute(path, base, home string) string {
	query := DirsQuery{Cwd: path, Home: home}
	if base != "" {
		query.Folders = []string{base}
	} else if path == "" {
		return ""
	}
	return paths.Clean(query.AbsoluteCwd())
}

func (a Asker) holderOf(path string) (string, bool) {
	if path == "" || a.HolderOf == nil {
		return "", false
	}
	// A workspace that was opened through a link holds the path as written.
	written, holdsWritten := a.HolderOf(path)
	actual, holdsActual := a.HolderOf(RealPath(path))
	return cmp.Or(actual, written), holdsActual || holdsWritten
}

// settingsFor returns the workspaces whose settings apply in a directory. A
// conversation cannot escape its own settings by working in a laxer workspace.
func (a Asker) settingsFor(holder string, found bool) []string {
	switch {
	case slices.Contains(a.Folders, holder), len(a.Folders) == 0:
		return []string{holder}
	case found:
		return append([]string{holder}, a.Folders...)
	}
	return a.Folders
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
