package page

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"yesman/internal/api"
	"yesman/internal/config"
)

func (f *fixture) wantAllowed(workspace string, want ...string) {
	f.tb.Helper()
	settings, err := config.Load(f.options.Service.ConfigFile)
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
	f.wantCalls(accept("a"))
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
	f.refuse(errors.New("the server refused PASSWORD=hunter2hunter2"))
	f.post("allow", `{"id":"a"}`).want(t, http.StatusConflict, "nothing was saved: the server refused PASSWORD=•••")
	f.wantAllowed(shop)
}

func TestAllowTellsOfAFailedSave(t *testing.T) {
	f := newFixture(t, heldCommand("a", "git clean -fdx"))
	f.writeSettings("[guard")
	f.post("allow", `{"id":"a"}`).want(t, http.StatusInternalServerError, "accepted, but not saved")
	f.wantCalls(accept("a"))
}

func TestSwitchTakesOnlyListedWorkspaces(t *testing.T) {
	f := newFixture(t)
	pause := func(id string) reply { return f.post("switch", fmt.Sprintf(`{"id":%q,"paused":true}`, id)) }
	for _, id := range []string{idOf("/home/dev"), shop, ""} {
		pause(id).want(t, http.StatusConflict, "no longer listed")
	}
	pause(idOf("")).want(t, http.StatusNoContent, "")
	f.wantCalls(api.Request{Action: api.Pause})
}

func TestBadRequestsChangeNothing(t *testing.T) {
	f := newFixture(t, heldCommand("a", "git clean -fdx"))
	for _, body := range []string{"", "id=a", `{"id":1}`, `{"id":"a","reason":"` + strings.Repeat("x", maxRequestBytes) + `"}`} {
		f.post("reject", body).want(t, http.StatusBadRequest, "cannot read the request")
	}
	f.post("switch-all", `{"paused":true,"minutes":-1}`).want(t, http.StatusBadRequest, "cannot read the request")
	f.post("switch-all", `{}`).want(t, http.StatusConflict, "neither pause nor resume")
	f.post("switch", `{"id":"`+idOf(shop)+`"}`).want(t, http.StatusConflict, "neither pause nor resume")
	f.wantCalls()
}

func TestDismissDropsOnlyThatRun(t *testing.T) {
	f := newFixture(t)
	f.showRuns(liveRun("shown", api.RunDead), liveRun("newer", api.RunDead))
	f.post("dismiss", `{"id":"shown"}`).want(t, http.StatusNoContent, "")
	f.wantCalls(api.Request{Action: api.Dismiss, ID: "shown"})
}

func TestOnlyEverydaySettingsCanBeSet(t *testing.T) {
	f := newFixture(t)
	for _, key := range []string{"on_attention", "On_Attention", " on_attention", "guard.allow", "guard.enabled", "launch", ""} {
		f.post("setting", fmt.Sprintf(`{"key":%q,"value":"x"}`, key)).want(t, http.StatusBadRequest, "edit the settings file")
	}
	f.post("setting", `{"key":"stall_after","value":"1m\non_attention = ['x']"}`).want(t, http.StatusConflict, "stall_after")
	f.post("rule", `{"id":"no-such-rule","on":false}`).want(t, http.StatusConflict, "no-such-rule")
	f.post("rule", `{"id":"git-discard"}`).want(t, http.StatusConflict, "neither on nor off")
	f.post("start-paused", `{"id":"`+shop+`","on":true}`).want(t, http.StatusConflict, "no longer listed")
	f.post("disallow", `{"id":"x"}`).want(t, http.StatusConflict, "no longer in the settings")
	if text := f.settingsText(); text != "" {
		t.Errorf("the settings were written:\n%s", text)
	}
}

func TestAllowedCommandIsMaskedAndStillRemovable(t *testing.T) {
	f := newFixture(t, heldCommand("a", "PASSWORD=hunter2hunter2 make reset"))
	f.post("allow", `{"id":"a"}`).want(t, http.StatusNoContent, "")
	allowed := decoded[settingsReply](t, f.get("settings")).Allowed
	if len(allowed) != 1 || allowed[0].Command != "PASSWORD=••• make reset" || allowed[0].Workspace != "~/shop" {
		t.Fatalf("allowed: %+v", allowed)
	}
	f.post("disallow", `{"id":"`+allowed[0].ID+`"}`).want(t, http.StatusNoContent, "")
	f.wantAllowed(shop)
}
