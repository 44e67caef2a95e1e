package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/paths"
)

const (
	// projectFiles show that a folder is a workspace and not a folder of workspaces.
	projectFiles wordlist.List = `.git .hg .agent .agents .vscode package.json go.mod Cargo.toml pyproject.toml requirements.txt
		pom.xml build.gradle* composer.json Gemfile pubspec.yaml CMakeLists.txt Makefile *.sln *.csproj *.tf AGENTS.md GEMINI.md`
	// sourceFolders do so less surely.
	sourceFolders wordlist.List = "src lib test tests node_modules"
)

const pathHint = "Check its spelling and letter case against what 'yesman status' lists"

// mostEntries is how much of a folder is looked at.
const mostEntries = 200

// pathWarnings finds the blocks that miss the workspace that they were meant for.
func (d document) pathWarnings(workspaces []string) []fault {
	var found []fault
	for i, o := range judged(d.settings.overrides) {
		if len(found) >= maxWarnings || slices.ContainsFunc(workspaces, func(w string) bool { return o.path.matches(paths.Key(w)) }) {
			continue
		}
		cause, meant := misdirection(o.path, workspaces)
		// A second block with the other spelling shows that both are meant.
		hasTwin := func(other override) bool { return other.path.text == meant }
		if cause == "" || slices.ContainsFunc(d.settings.overrides, hasTwin) {
			continue
		}
		e, _ := d.outline.blocks[i].find(keyPath)
		if _, atHome := paths.CutHome(e.text); atHome {
			home, _ := os.UserHomeDir()
			meant = paths.Abbreviate(meant, home)
		}
		hint := pathHint
		if meant != "" {
			hint = "Write path = " + quote(meant)
		}
		found = append(found, warnf(e.span, "the [[workspace]] path %s %s. %s", quote(e.text), cause, hint))
	}
	return found
}

// misdirection says why p seems to match no workspace, and which path would, if that is plain.
func misdirection(p pattern, workspaces []string) (cause, meant string) {
	if trimmed := strings.TrimSpace(p.text); trimmed != p.text && !exists(p.name()) {
		return "ends in a space", paths.Clean(trimmed)
	}
	// dir is the part before the first wildcard, and rest is what follows it.
	dir, rest := p.name(), ""
	if p.wildcard != nil {
		cut := max(strings.LastIndexAny(p.text[:strings.IndexAny(p.text, "*?")], `/\`), 0)
		dir, rest = p.text[:cut], p.text[cut:]
	}
	if !filepath.IsAbs(dir) {
		return "", "" // It is another system's, or a remote window's.
	}
	if !exists(dir) {
		return "names a folder that does not exist", ""
	}
	if target := linkTarget(dir); target != "" {
		return "goes through a link, so it misses a workspace that is opened by its real path", target + rest
	}
	isOpen := slices.ContainsFunc(workspaces, func(w string) bool { return paths.Key(w) == paths.Key(dir) })
	switch {
	case rest != "" && strings.Trim(rest, `/\*`) == "" && (isOpen || isProject(dir)):
		return "matches the folders under that workspace, but not the workspace itself", dir
	case rest == "" && (holdsAny(dir, workspaces) || holdsProjects(dir)):
		return "matches that folder alone, not the workspaces under it", filepath.Join(dir, "*")
	}
	if i := slices.IndexFunc(workspaces, func(w string) bool { return paths.Holds(w, dir) }); i >= 0 && rest == "" && !isProject(dir) {
		return "lies inside a workspace, but a block must match a whole one", workspaces[i]
	}
	return "", ""
}

// linkTarget returns where dir really is, or "". A link at or above the home
// folder does not count, since programs open their folders through it.
func linkTarget(dir string) string {
	target, err := paths.Real(dir)
	if home, _ := os.UserHomeDir(); err == nil && paths.Holds(home, dir) {
		if rest, err := filepath.Rel(paths.Resolve(home), target); err == nil && filepath.IsLocal(rest) {
			target = filepath.Join(home, rest)
		}
	}
	if err != nil || paths.Key(target) == paths.Key(dir) {
		return ""
	}
	return target
}

func holdsAny(dir string, workspaces []string) bool {
	return !isProject(dir) && slices.ContainsFunc(workspaces, func(w string) bool { return paths.Holds(dir, w) })
}

// isProject reports whether dir looks like a workspace.
func isProject(dir string) bool {
	home, _ := os.UserHomeDir()
	entries := someEntries(dir)
	files, folders := countVisible(entries)
	return paths.Key(dir) != paths.Key(home) && (files > 0 && folders == 0 || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return projectFiles.Matches(e.Name()) || sourceFolders.Has(e.Name())
	}))
}

// holdsProjects reports whether dir looks like a folder of workspaces.
func holdsProjects(dir string) bool {
	entries := someEntries(dir)
	files, folders := countVisible(entries)
	return folders > 0 && !isProject(dir) && (files == 0 || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.IsDir() && exists(filepath.Join(dir, e.Name(), ".git"))
	}))
}

func countVisible(entries []fs.DirEntry) (files, folders int) {
	for _, entry := range entries {
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.Type().IsRegular():
			files++
		default:
			folders++
		}
	}
	return files, folders
}

func someEntries(dir string) []fs.DirEntry {
	// The dot fails at once on anything but a folder, so no pipe is opened.
	file, err := os.Open(dir + string(filepath.Separator) + ".")
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(mostEntries)
	return entries
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
