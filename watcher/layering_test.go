package watcher_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// dependenciesOf lists all that a package needs beyond the standard library, on any of the three systems.
func dependenciesOf(t *testing.T, name string) (all []string) {
	t.Helper()
	for _, system := range []string{"linux", "windows", "darwin"} {
		list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", name)
		list.Env = append(os.Environ(), "GOOS="+system)
		output, err := list.Output()
		if err != nil {
			t.Skipf("the go command cannot list packages here: %v", err)
		}
		all = append(all, strings.Fields(string(output))...)
	}
	if !slices.Contains(all, name) {
		t.Fatalf("%s is not among %q", name, all)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func TestTheWatcherReachesNoAgentAndNoDesktop(t *testing.T) {
	t.Parallel()
	barred := regexp.MustCompile(`grpc|protobuf|dbus|systray|beeep|^yesman/(lsclient|tray|assets|internal/(hook|platform/desktop|ui/(page|notify)))`)
	for _, name := range dependenciesOf(t, "yesman/watcher") {
		if barred.MatchString(name) {
			t.Errorf("it depends on %s", name)
		}
	}
}

func TestTheAPIIsALeaf(t *testing.T) {
	t.Parallel()
	values := regexp.MustCompile(`^yesman/internal/(api|agent|history|secret|ui/text|platform/(files|lazy|paths))$`)
	for _, name := range dependenciesOf(t, "yesman/internal/api") {
		if strings.HasPrefix(name, "yesman/") && !values.MatchString(name) {
			t.Errorf("it depends on %s", name)
		}
	}
}

func TestTheWatcherKnowsNoAgentByName(t *testing.T) {
	name := regexp.MustCompile(`(?i)antigravity|claude|codex|gemini|opencode`)
	for _, folder := range []string{".", "../internal/policy", "../internal/pause"} {
		files, _ := filepath.Glob(filepath.Join(folder, "*.go"))
		if len(files) == 0 {
			t.Fatalf("%s has no source", folder)
		}
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
			content, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			// The state of no agent at all has kept its released name.
			if found := name.FindString(strings.ReplaceAll(string(content), "api.NoAntigravity", "")); found != "" {
				t.Errorf("%s names %s", file, found)
			}
		}
	}
}
