package control

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"yesman/internal/display"
	"yesman/internal/folder"
	"yesman/internal/place"
	"yesman/watcher"
)

// Resolve finds the workspace that a name or a path stands for, or with neither
// the one that holds cwd. For a folder that is not open, listed is false.
func Resolve(workspaces []Workspace, argument, cwd, home string) (found Workspace, listed bool, err error) {
	if argument == "" {
		found, err = holding(workspaces, cwd)
		return found, true, err
	}
	if !utf8.ValidString(argument) { // JSON would turn it into another folder's path.
		return Workspace{}, false, fmt.Errorf("%q is not valid UTF-8; give one of:%s", argument, Candidates(workspaces))
	}
	path, explicit := AbsolutePath(argument, cwd, home)
	if !explicit {
		switch matches := named(workspaces, argument); {
		case len(matches) == 1:
			return matches[0], true, nil
		case len(matches) > 1:
			return Workspace{}, false, fmt.Errorf("%q could be more than one workspace:%s", argument, Candidates(matches))
		case strings.EqualFold(argument, watcher.GlobalName):
			return Workspace{Name: watcher.GlobalName}, false, nil
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return Workspace{}, false, fmt.Errorf("no workspace is called %q; give a folder's path, or one of:%s", argument, Candidates(workspaces))
		}
	}
	for _, same := range []func(string) string{folder.Key, resolvedKey} {
		if i := slices.IndexFunc(workspaces, func(w Workspace) bool { return same(w.Path) == same(path) }); i >= 0 {
			return workspaces[i], true, nil
		}
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return Workspace{}, false, fmt.Errorf("%s is a file; give a folder's path, or one of:%s", display.Line(path, 0), Candidates(workspaces))
	}
	return Workspace{Name: path, Path: path}, false, nil
}

// AbsolutePath reads an argument as a path, and reports whether it is written
// as one rather than as a name.
func AbsolutePath(argument, cwd, home string) (path string, explicit bool) {
	first, rest, _ := strings.Cut(filepath.ToSlash(argument), "/")
	switch {
	case folder.IsWindows(argument), strings.HasPrefix(argument, "/"), strings.Contains(argument, "://"):
		return folder.FromURI(argument), true
	case first == "~":
		return folder.Clean(filepath.Join(home, rest)), true
	}
	return folder.Clean(filepath.Join(cwd, argument)), first == "." || first == ".."
}

func resolvedKey(path string) string { return folder.Key(place.Resolve(path)) }

func named(workspaces []Workspace, name string) []Workspace {
	name = strings.ToLower(strings.TrimRight(filepath.ToSlash(name), "/"))
	for _, matches := range []func(Workspace) bool{
		func(w Workspace) bool { return strings.ToLower(w.Name) == name },
		func(w Workspace) bool { return strings.HasSuffix(strings.ToLower(folder.Key(w.Path)), "/"+name) },
	} {
		if found := slices.DeleteFunc(slices.Clone(workspaces), func(w Workspace) bool { return !matches(w) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func holding(workspaces []Workspace, cwd string) (Workspace, error) {
	var innermost Workspace
	resolvedCwd := resolvedKey(cwd)
	for _, w := range workspaces {
		holds := folder.Holds(w.Path, cwd) || folder.KeyHolds(resolvedKey(w.Path), resolvedCwd)
		if holds && len(w.Path) > len(innermost.Path) {
			innermost = w
		}
	}
	if innermost.Path == "" {
		return innermost, fmt.Errorf("the current folder is in no workspace; give --all, a folder's path, or one of:%s", Candidates(workspaces))
	}
	return innermost, nil
}

// Candidates lists workspaces for the end of an error message.
func Candidates(workspaces []Workspace) string {
	if len(workspaces) == 0 {
		return "\n  (none is open)"
	}
	width := 0
	for _, w := range workspaces {
		width = max(width, utf8.RuneCountInString(display.Line(w.Name, 0)))
	}
	var list strings.Builder
	for _, w := range workspaces {
		line := fmt.Sprintf("\n  %-*s  %s", width, display.Line(w.Name, 0), display.Line(w.Path, 0))
		list.WriteString(strings.TrimRight(line, " "))
	}
	return list.String()
}
