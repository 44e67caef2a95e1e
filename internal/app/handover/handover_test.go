package handover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/dev/bubble"
)

type calls []string

func (c *calls) Pause(path string, limit time.Duration) { c.add("pause %q %s", path, limit) }
func (c *calls) Resume(path string)                     { c.add("resume %q", path) }
func (c *calls) PauseAll(limit time.Duration)           { c.add("pause all %s", limit) }
func (c *calls) SetAway(on bool, limit time.Duration)   { c.add("away %v %s", on, limit) }
func (c *calls) add(format string, args ...any)         { *c = append(*c, fmt.Sprintf(format, args...)) }

func wantTaken(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got calls
	if err := Take(dir, &got); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func save(t *testing.T, status api.Status) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := Save(dir, status); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestSwitchesPassOnceWithTheTimeThatIsLeft(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		dir := save(t, api.Status{Away: true, AwayUntil: time.Now().Add(8 * time.Hour), Workspaces: []api.Workspace{
			{Path: "/code/shop/docs", State: api.On},
			{Path: "/code/shop", State: api.Paused},
			{Path: "/code/website", State: api.Paused, PausedUntil: time.Now().Add(time.Hour)},
			{Path: "/code/over", State: api.Paused, PausedUntil: time.Now().Add(time.Minute)},
			{Path: "/code/by-settings", State: api.Paused, StartedPaused: true},
			{Path: "/code/on", State: api.On},
			{Path: "", State: api.Paused},
		}})
		time.Sleep(time.Minute)
		wantTaken(t, dir, `pause "" 0s`, `pause "/code/shop" 0s`, `pause "/code/website" 59m0s`, `resume "/code/shop/docs"`, "away true 7h59m0s")
		wantTaken(t, dir)
	})
}

func TestAWorkspaceThatWasResumedUnderPauseAllStaysOn(t *testing.T) {
	dir := save(t, api.Status{AllPaused: true, Workspaces: []api.Workspace{{Path: "/code/on", State: api.On}}})
	wantTaken(t, dir, "pause all 0s", `resume "/code/on"`)
}

func TestADamagedFilePausesEverything(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, fileName), []byte(`{"workspaces":[{"pa`), 0o600); err != nil {
		t.Fatal(err)
	}
	var got calls
	if err := Take(dir, &got); err == nil || !slices.Equal(got, []string{"pause all 0s"}) {
		t.Errorf("got %q, %v", got, err)
	}
	wantTaken(t, dir)
}
