// Package pathstest helps tests that need symbolic links on every system.
package pathstest

import (
	"os"
	"runtime"
	"testing"
)

// Link makes a symbolic link, or skips the test on a Windows that makes none.
// Most accounts there may not, and Wine reports success and does nothing.
func Link(t testing.TB, target, link string) {
	t.Helper()
	err := os.Symlink(target, link)
	if err == nil {
		_, err = os.Lstat(link)
	}
	switch {
	case err == nil:
	case runtime.GOOS == "windows":
		t.Skip("no symbolic link can be made here:", err)
	default:
		t.Fatal(err)
	}
}
