package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"yesman/internal/dev/bubble"
	"yesman/internal/platform/paths/pathstest"
)

// watchLaunch returns a function that lets time pass, and then expects the
// reports since its last call: each a launch mode, or "error".
func watchLaunch(t *testing.T, path string) (expectAfter func(time.Duration, ...string)) {
	reports := make(chan string, 10)
	go Watch(t.Context(), path, func(s Settings, err error) {
		if err != nil {
			s.Launch = "error"
		}
		if s.Gone {
			s.Launch += " and gone"
		}
		reports <- string(s.Launch)
	})
	return func(wait time.Duration, want ...string) {
		t.Helper()
		time.Sleep(wait)
		synctest.Wait()
		var got []string
		for len(reports) > 0 {
			got = append(got, <-reports)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestWatchReportsEachChangeOnce(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		path := writeSettings(t, "launch = 'auto'")
		expectAfter := watchLaunch(t, path)
		expectAfter(0, "auto")
		expectAfter(time.Minute)
		overwrite(t, path, "launch = 'atuo'")
		expectAfter(2*time.Second, "error")
		expectAfter(time.Minute)
		overwrite(t, path, "launch = 'bypass'")
		expectAfter(2*time.Second, "bypass")
		must(t, os.Remove(path))
		expectAfter(2*time.Second, "off and gone")
		must(t, os.Mkdir(path, 0o700))
		expectAfter(time.Minute, "error")
	})
}

func TestWatchSkipsAHalfWrittenFile(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		path := writeSettings(t, "launch = 'auto'")
		expectAfter := watchLaunch(t, path)
		expectAfter(0, "auto")
		overwrite(t, path, "")
		expectAfter(idleInterval)
		overwrite(t, path, "launch = 'bypass'")
		expectAfter(2*time.Second, "bypass")
	})
}

func TestWatchTellsALostFileFromAnEdit(t *testing.T) {
	for name, content := range map[string]string{"empty": "", "blanks": " \r\n\t", "a mark alone": "\xFF\xFE"} {
		bubble.Test(t, func(t *testing.T) {
			t.Log(name)
			path := writeSettings(t, content)
			expectAfter := watchLaunch(t, path)
			expectAfter(0, "off")
			overwrite(t, path, "launch = 'auto'")
			expectAfter(2*time.Second, "auto")
			overwrite(t, path, content)
			expectAfter(2*time.Second, "off and gone")
			overwrite(t, path, string(defaultFile))
			expectAfter(2*time.Second, "off and gone")
			overwrite(t, path, "# back to the defaults")
			expectAfter(2*time.Second, "off")
		})
	}
}

func TestWatchABrokenLink(t *testing.T) {
	for _, linkFolder := range []bool{false, true} {
		bubble.Test(t, func(t *testing.T) {
			file := writeSettings(t, "launch = 'auto'")
			link := filepath.Join(t.TempDir(), "link")
			target, path := file, link
			if linkFolder {
				target, path = filepath.Dir(file), filepath.Join(link, "config.toml")
			}
			pathstest.Link(t, target, link)
			must(t, os.Rename(target, target+".moved"))
			for _, err := range []error{EnsureFile(path), Set(path, "keep_awake", "true")} {
				if err == nil || !strings.Contains(err.Error(), "is a link to "+target) {
					t.Errorf("an edit through the broken link gave %v", err)
				}
			}
			expectAfter := watchLaunch(t, path)
			expectAfter(0, "error")
			must(t, os.Rename(target+".moved", target))
			expectAfter(2*time.Second, "auto")
			must(t, os.RemoveAll(target))
			expectAfter(2*time.Second, "off and gone")
		})
	}
}
