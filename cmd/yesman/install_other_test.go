//go:build !windows

package main

import (
	"strings"
	"testing"
)

func TestInstallNamesWhatToUseInstead(t *testing.T) {
	for _, name := range []string{"install", "uninstall"} {
		var stderr strings.Builder
		root := newRootCommand()
		root.SetArgs([]string{name})
		if status := execute(root, &stderr); status != exitFailed || !strings.Contains(stderr.String(), "'make "+name+"'") {
			t.Errorf("%s: status %d, %q", name, status, stderr.String())
		}
	}
}
