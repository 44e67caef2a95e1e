package loss

import (
	"path"
	"slices"
	"strings"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// scratchEndings end the names of files that programs make and remove by themselves.
var scratchEndings = []string{
	".o", ".pyc", ".pyo", ".class", ".tsbuildinfo", ".log", ".tmp", ".pid", ".swp", ".swo",
	".ds_store", "thumbs.db", ".eslintcache", ".coverage",
}

func isScratch(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(scratchEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// comesAndGoes reports whether a name is one that comes and goes by itself, as a database's journal does.
func (f finder) comesAndGoes(name string, entry tree.Meta) bool {
	if entry.Kind == tree.Folder {
		return strings.HasSuffix(name, ".egg-info")
	}
	if database := rewind.Family(name)[0]; database != name {
		beside, _ := f.reader.Lookup(f.Before, database) // Without evidence the file counts as lost.
		return isFile(beside)
	}
	return isScratch(name)
}

var buildFiles = []string{
	"package.json", "Makefile", "CMakeLists.txt", "meson.build", "build.gradle", "build.gradle.kts",
	"pyproject.toml", "setup.py", "pubspec.yaml", "go.mod", "tsconfig.json",
}

// outputFolders are the folders that builds write to, each with the files of which
// one must lie beside it. Those with none have a name that nothing else uses.
var outputFolders = map[string][]string{
	"dist": nil, "coverage": nil, "htmlcov": nil, ".nyc_output": nil, ".cache": nil, ".output": nil, "_site": nil,
	"storybook-static": nil, "playwright-report": nil, "test-results": nil, "DerivedData": nil, "zig-out": nil,
	"cmake-build-debug": nil, "cmake-build-release": nil, ".terraform": nil,
	"build": buildFiles, "out": buildFiles,
	"target": {"Cargo.toml", "pom.xml", "build.sbt", "project.clj"},
	"bin":    {"go.mod", "*.csproj", "*.fsproj", "*.vbproj"},
	"vendor": {"go.mod", "composer.json"},
	".build": {"Package.swift"},
}

func isOutputName(base string) bool {
	_, known := outputFolders[base]
	return known
}

// outputFolder returns the folder of build products that holds a suspect, or "". A name
// that people also use for their own files never hides one that has no copy.
func (f finder) outputFolder(s suspect) string {
	for folder, _ := tree.Split(s.name); folder != ""; folder, _ = tree.Split(folder) {
		parent, base := tree.Split(folder)
		evidence, known := outputFolders[base]
		if known && (evidence == nil || !s.from.Kind.Unsaved() && f.holdsAny(parent, evidence)) {
			return folder
		}
	}
	return ""
}

func (f finder) holdsAny(folder string, patterns []string) bool {
	meta, _ := f.reader.Lookup(f.Before, folder) // Without evidence the file counts as lost.
	entries, _ := f.reader.List(meta)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ending, isPattern := strings.CutPrefix(pattern, "*")
		if !isPattern {
			return tree.Find(entries, pattern).Kind != tree.Absent
		}
		return slices.ContainsFunc(entries, func(e tree.Entry) bool { return path.Ext(e.Name) == ending })
	})
}
