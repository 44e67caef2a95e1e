package tree

import (
	"io"
	"path"
	"slices"

	"yesman/internal/checkpoint/disk"
)

var (
	nodeProject   = []string{"package.json"}
	gradleProject = []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}
	dotnetProject = []string{"*.csproj", "*.fsproj", "*.vbproj", "*.vcxproj"}
)

// toolFolders are the folders that a tool makes again, each with the files of
// which one must lie beside it. Those with none have a name that nothing else uses.
var toolFolders = map[string][]string{
	"node_modules": nil, "__pycache__": nil, ".mypy_cache": nil, ".pytest_cache": nil, ".ruff_cache": nil,
	".next": nodeProject, ".nuxt": nodeProject, ".svelte-kit": nodeProject, ".turbo": nodeProject,
	".parcel-cache": nodeProject, ".angular": nodeProject, ".astro": nodeProject, ".docusaurus": nodeProject,
	".vite": nodeProject, ".pnpm-store": nodeProject,
	".gradle": gradleProject, ".cxx": gradleProject,
	"obj":         dotnetProject,
	".tox":        {"tox.ini", "pyproject.toml", "setup.cfg"},
	".nox":        {"noxfile.py"},
	".dart_tool":  {"pubspec.yaml"},
	".zig-cache":  {"build.zig"},
	".stack-work": {"stack.yaml"},
	"_build":      {"mix.exs", "dune-project"},
	"Pods":        {"Podfile.lock"},
}

// isToolFolder judges a folder by its name and by the names beside it.
func isToolFolder(name string, siblings []string) bool {
	evidence, known := toolFolders[name]
	return known && (evidence == nil || slices.ContainsFunc(evidence, func(pattern string) bool {
		return slices.ContainsFunc(siblings, func(sibling string) bool {
			matches, _ := path.Match(pattern, sibling)
			return matches
		})
	}))
}

const cacheSignature = "Signature: 8a477f597d28d172789f06886806bc55"

// environmentNames are what venv, virtualenv, uv and pip make at the top of a Python environment.
var environmentNames = []string{
	"bin", "Scripts", "lib", "lib64", "Lib", "include", "Include", "share", "etc", "man",
	"pyvenv.cfg", "CACHEDIR.TAG", ".gitignore", ".lock",
}

func isOfEnvironment(name string) bool { return slices.Contains(environmentNames, name) }

// isEnvironment judges a folder by the sorted names in it.
func isEnvironment(names []string) bool {
	_, found := slices.BinarySearch(names, "pyvenv.cfg")
	return found
}

// isToolsAlone judges a folder by the sorted names in it: a Python environment that holds nothing else, or a cache that says so.
func isToolsAlone(dir disk.Dir, names []string) bool {
	if isEnvironment(names) {
		return !slices.ContainsFunc(names, func(name string) bool { return !isOfEnvironment(name) })
	}
	if _, found := slices.BinarySearch(names, "CACHEDIR.TAG"); !found {
		return false
	}
	if info, err := dir.Stat("CACHEDIR.TAG"); err != nil || info.Type != disk.File {
		return false
	}
	file, err := dir.Open("CACHEDIR.TAG")
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(cacheSignature))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == cacheSignature
}
