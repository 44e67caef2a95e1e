package config

import (
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// watchLaunch returns a function that lets time pass, and then expects the
// reports since its last call: each a launch mode, or "error".
func watchLaunch(t *testing.T, path string) (expectAfter func(time.Duration, ...string)) {
	reports := make(chan string, 10)
	go Watch(t.Context(), path, func(s Settings, err error) {
		if err != nil {
			s.Launch = "error"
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
	synctest.Test(t, func(t *testing.T) {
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
		expectAfter(2*time.Second, "off")
		must(t, os.Mkdir(path, 0o700))
		expectAfter(time.Minute, "error")
	})
}

func TestWatchSkipsAHalfWrittenFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := writeSettings(t, "launch = 'auto'")
		expectAfter := watchLaunch(t, path)
		expectAfter(0, "auto")
		overwrite(t, path, "")
		expectAfter(idleInterval)
		overwrite(t, path, "launch = 'bypass'")
		expectAfter(2*time.Second, "bypass")
	})
}
