package review

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"yesman/internal/config"
	"yesman/watcher"
)

func (f *fixture) wantAllowed(workspace string, want ...string) {
	f.tb.Helper()
	settings, err := config.Load(f.options.ConfigFile)
	if err != nil {
		f.tb.Fatal(err)
	}
	if got := settings.For(workspace).Guard.Policy.AllowExact; !slices.Equal(got, want) {
		f.tb.Errorf("allowed in %s: %q, want %q", workspace, got, want)
	}
}

func TestAllowSavesTheEnginesOwnText(t *testing.T) {
	const raw = "git clean -fdx \u202e*"
	f := newFixture(t, heldCommand("a", raw))
	f.post("allow", `{"id":"a","text":"something else"}`).want(t, http.StatusBadRequest, "unknown field")
	f.post("allow", `{"id":"a"}`).want(t, http.StatusNoContent, "")
	f.wantCalls("accept a")
	f.wantAllowed(shop, raw)
	f.wantAllowed(site)
}

func TestAllowSavesNothingUnlessAccepted(t *testing.T) {
	onceOnly := heldCommand("once", "yesman resume")
	onceOnly.Allowable = false
	f := newFixture(t, heldCommand("a", "git clean -fdx"), onceOnly)
	f.post("allow", `{"id":"gone"}`).want(t, http.StatusConflict, "no such prompt waits")
	f.post("allow", `{"id":"once"}`).want(t, http.StatusConflict, "accept it once")
	f.wantCalls()
	f.engine.refuse(errors.New("the server refused PASSWORD=hunter2hunter2"))
	f.post("allow", `{"id":"a"}`).want(t, http.StatusConflict, "nothing was saved: the server refused PASSWORD=•••")
	f.wantAllowed(shop)
}

func (f *fixture) breakSettings() {
	f.tb.Helper()
	if err := os.WriteFile(f.options.ConfigFile, []byte("[guard"), 0o600); err != nil {
		f.tb.Fatal(err)
	}
}

func TestAllowTellsOfAFailedSave(t *testing.T) {
	f := newFixture(t, heldCommand("a", "git clean -fdx"))
	f.breakSettings()
	f.post("allow", `{"id":"a"}`).want(t, http.StatusInternalServerError, "accepted, but not saved")
	f.wantCalls("accept a")
}

func TestSwitchTakesOnlyListedWorkspaces(t *testing.T) {
	f := newFixture(t)
	pause := func(id string) reply { return f.post("switch", fmt.Sprintf(`{"id":%q,"paused":true}`, id)) }
	for _, id := range []string{idOf("/home/dev"), shop, ""} {
		pause(id).want(t, http.StatusConflict, "no longer listed")
	}
	pause(idOf("")).want(t, http.StatusNoContent, "")
	f.wantCalls(`paused "" true`)
}

func TestBadRequestsChangeNothing(t *testing.T) {
	f := newFixture(t, heldCommand("a", "git clean -fdx"))
	for _, body := range []string{"", "id=a", `{"id":1}`, `{"id":"a","reason":"` + strings.Repeat("x", maxRequestBytes) + `"}`} {
		f.post("reject", body).want(t, http.StatusBadRequest, "cannot read the request")
	}
	f.post("switch-all", `{}`).want(t, http.StatusConflict, "neither pause nor resume")
	f.post("switch", `{"id":"`+idOf(shop)+`"}`).want(t, http.StatusConflict, "neither pause nor resume")
	f.wantCalls()
}

func TestRunsAreSeenOnlyOnceAllWereShown(t *testing.T) {
	f := newFixture(t)
	shown, newer := watcher.DeadRun{Conversation: "c1"}, watcher.DeadRun{Conversation: "c2"}
	f.engine.change(func(s *watcher.Snapshot) { s.DeadRuns = []watcher.DeadRun{shown, newer} })
	f.post("seen", fmt.Sprintf(`{"ids":[%q]}`, deadRunID(shown)))
	f.wantCalls()
	f.post("seen", fmt.Sprintf(`{"ids":[%q,%q]}`, deadRunID(shown), deadRunID(newer)))
	f.wantCalls("seen")
}
