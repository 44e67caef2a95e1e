//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

const newestVariable = "YESMAN_TEST_AGENTS_NEWEST"

// release is an agent's npm package.
type release struct {
	name, version string
	// program is its path under node_modules, where ARCH stands for npm's name of the processor.
	program string
}

var (
	installing sync.Mutex
	installed  = map[release]string{} // the versions that this process has seen to
)

// install makes sure that cache/bin has the agent's program, and returns its version.
func (c client) install(cache string) (version string, err error) {
	installing.Lock()
	defer installing.Unlock()
	if version, done := installed[c.release]; done {
		return version, nil
	}
	wanted := c.release.version
	if os.Getenv(newestVariable) != "" {
		wanted = "latest"
	}
	prefix := filepath.Join(cache, "inst", string(c.name))
	link := filepath.Join(cache, "bin", string(c.name))
	if _, err := os.Stat(link); err != nil || c.release.versionIn(prefix) != wanted {
		if err := c.release.fetch(wanted, prefix, link); err != nil {
			return "", err
		}
	}
	installed[c.release] = c.release.versionIn(prefix)
	return installed[c.release], nil
}

// versionIn returns "" if the package is not there.
func (r release) versionIn(prefix string) string {
	var manifest struct{ Version string }
	content, _ := os.ReadFile(filepath.Join(prefix, "node_modules", r.name, "package.json"))
	_ = json.Unmarshal(content, &manifest) // A missing or broken one is installed again.
	return manifest.Version
}

// fetch leaves the install scripts off, so that nothing of an agent's runs outside the seal.
func (r release) fetch(version, prefix, link string) error {
	for _, folder := range []string{prefix, filepath.Dir(link)} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	_ = os.Remove(link) // It comes back last, as the sign of a whole install.
	npm := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", r.name+"@"+version)
	if output, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot install %s@%s: %w\n%s", r.name, version, err, output)
	}
	processor := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	program := filepath.Join(prefix, "node_modules", strings.ReplaceAll(r.program, "ARCH", processor))
	relative, err := filepath.Rel(filepath.Dir(link), program)
	if err != nil {
		return err
	}
	return os.Symlink(relative, link)
}
