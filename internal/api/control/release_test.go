package control_test

import (
	"os"
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/apitest"
)

func TestWhatAwayWouldRelease(t *testing.T) {
	pending := []api.Pending{
		{ID: "command", Prompt: agent.Prompt{Kind: agent.KindCommand}},
		{ID: "plan", Prompt: agent.Prompt{Kind: agent.KindPlan}},
		{ID: "question", Prompt: agent.Prompt{Kind: agent.KindQuestion, Questions: make([]agent.Question, 1)}},
	}
	const noPlans = "away.plans = false\naway.questions = true\n"
	withPlans := api.Request{Action: api.SetSetting, Key: "away.plans", Value: "true"}
	for _, test := range []struct {
		away    bool
		request api.Request
		want    string
	}{
		{false, api.Request{Action: api.SetAway, On: true}, "question"},
		{true, api.Request{Action: api.SetAway}, ""},
		{true, withPlans, "plan"},
		{false, withPlans, ""},
		{false, api.Request{Action: api.SetSetting, Key: "away.always", Value: "true"}, ""},
	} {
		service, engine := apitest.NewService(t, api.Status{Away: test.away, Pending: pending})
		if err := os.WriteFile(service.ConfigFile, []byte(noPlans), 0o600); err != nil {
			t.Fatal(err)
		}
		releases, err := service.Releases(t.Context(), test.request)
		var ids []string
		for _, prompt := range releases {
			ids = append(ids, prompt.ID)
		}
		if got := strings.Join(ids, " "); err != nil || got != test.want {
			t.Errorf("%+v with Away %t: got %q, %v; want %q", test.request, test.away, got, err, test.want)
		}
		if saved, _ := os.ReadFile(service.ConfigFile); string(saved) != noPlans || len(engine.Requests()) > 0 {
			t.Errorf("asking about %+v changed something", test.request)
		}
	}
}
