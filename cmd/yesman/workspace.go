package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/internal/policy"
	"yesman/internal/ui/text"
)

// resolveWorkspace finds the workspace that a name or a path stands for, or with neither
// the one that holds cwd. For a folder that is not open, listed is false.
func resolveWorkspace(workspaces []api.Workspace, argument, cwd, home string) (found api.Workspace, listed bool, err error) {
	if argument == "" {
		found, err = workspaceHolding(workspaces, cwd)
		return found, true, err
	}
	if !utf8.ValidString(argument) { // JSON would turn it into another folder's path.
		return api.Workspace{}, false, fmt.Errorf("%q is not valid UTF-8; give one of:%s", argument, listWorkspaces(workspaces))
	}
	path, explicit := absolutePath(argument, cwd, home)
	if !explicit {
		switch matches := workspacesNamed(workspaces, argument); {
		case len(matches) == 1:
			return matches[0], true, nil
		case len(matches) > 1:
			return api.Workspace{}, false, fmt.Errorf("%q could be more than one workspace:%s", argument, listWorkspaces(matches))
		case strings.EqualFold(argument, history.GlobalName):
			return api.Workspace{Name: history.GlobalName}, false, nil
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return api.Workspace{}, false, fmt.Errorf("no workspace is called %q; give a folder's path, or one of:%s", argument, listWorkspaces(workspaces))
		}
	}
	for _, same := range []func(string) string{paths.Key, resolvedKey} {
		if i := slices.IndexFunc(workspaces, func(w api.Workspace) bool { return same(w.Path) == same(path) }); i >= 0 {
			return workspaces[i], true, nil
		}
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return api.Workspace{}, false, fmt.Errorf("%s is a file; give a folder's path, or one of:%s", text.Line(path, 0), listWorkspaces(workspaces))
	}
	return api.Workspace{Name: path, Path: path}, false, nil
}

// absolutePath reads an argument as a path, and reports whether it is written
// as one rather than as a name.
func absolutePath(argument, cwd, home string) (path string, explicit bool) {
	first, rest, _ := strings.Cut(filepath.ToSlash(argument), "/")
	switch {
	case paths.IsWindows(argument), strings.HasPrefix(argument, "/"), strings.Contains(argument, "://"):
		return paths.FromURI(argument), true
	case first == "~":
		return paths.Clean(filepath.Join(home, rest)), true
	}
	return paths.Clean(filepath.Join(cwd, argument)), first == "." || first == ".."
}

func resolvedKey(path string) string { return paths.Key(policy.RealPath(path)) }

func workspacesNamed(workspaces []api.Workspace, name string) []api.Workspace {
	name = strings.ToLower(strings.TrimRight(filepath.ToSlash(name), "/"))
	for _, matches := range []func(api.Workspace) bool{
		func(w api.Workspace) bool { return strings.ToLower(w.Name) == name },
		func(w api.Workspace) bool { return strings.HasSuffix(strings.ToLower(paths.Key(w.Path)), "/"+name) },
	} {
		if found := slices.DeleteFunc(slices.Clone(workspaces), func(w api.Workspace) bool { return !matches(w) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func workspaceHolding(workspaces []api.Workspace, cwd string) (api.Workspace, error) {
	var innermost api.Workspace
	resolvedCwd := resolvedKey(cwd)
	for _, w := range workspaces {
		holds := paths.Holds(w.Path, cwd) || paths.KeyHolds(resolvedKey(w.Path), resolvedCwd)
		if holds && len(w.Path) > len(innermost.Path) {
			innermost = w
		}
	}
	if innermost.Path == "" {
		return innermost, fmt.Errorf("the current folder is in no workspace; give --all, a folder's path, or one of:%s", listWorkspaces(workspaces))
	}
	return innermost, nil
}

// listWorkspaces lists workspaces for the end of an error message.
func listWorkspaces(workspaces []api.Workspace) string {
	if len(workspaces) == 0 {
		return "\n  (none is open)"
	}
	width := 0
	for _, w := range workspaces {
		width = max(width, utf8.RuneCountInString(text.Line(w.Name, 0)))
	}
	var list strings.Builder
	for _, w := range workspaces {
		line := fmt.Sprintf("\n  %-*s  %s", width, text.Line(w.Name, 0), text.Line(w.Path, 0))
		list.WriteString(strings.TrimRight(line, " "))
	}
	return list.String()
}

// surroundings returns the current and the home folder, each "" if there is none.
func surroundings() (cwd, home string) {
	cwd, _ = os.Getwd()
	home, _ = os.UserHomeDir()
	return cwd, home
}

// workspaceArgument writes a path in full, and leaves a name as it is.
func workspaceArgument(argument string) string {
	cwd, home := surroundings()
	if path, explicit := absolutePath(argument, cwd, home); explicit {
		return path
	}
	return argument
}

func workspaceLabel(path string) string {
	if _, home := surroundings(); path != "" {
		return paths.Abbreviate(path, home)
	}
	return history.GlobalName
}
