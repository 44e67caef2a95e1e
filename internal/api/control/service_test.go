package control_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/apitest"
	"yesman/internal/api/control"
	"yesman/internal/config"
	"yesman/internal/guard"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFailure(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func do(t *testing.T, service *control.Service, request api.Request) api.Reply {
	t.Helper()
	reply, err := service.Do(t.Context(), request)
	must(t, err)
	return reply
}

func TestEachRequestReachesTheEngine(t *testing.T) {
	service, engine := apitest.NewService(t, api.Status{})
	requests := []api.Request{
		{Action: api.Pause, Workspace: "/shop", For: time.Hour}, {Action: api.Resume, Workspace: "/shop"},
		{Action: api.PauseAll, For: time.Minute}, {Action: api.ResumeAll}, {Action: api.EndPauseAll},
		{Action: api.SetAway, On: true, For: time.Hour}, {Action: api.SetAway},
		{Action: api.Accept, ID: "p"}, {Action: api.Reject, ID: "p", Reason: "no"},
		{Action: api.Stop, ID: "c"}, {Action: api.StopAll}, {Action: api.Continue, ID: "c"}, {Action: api.Dismiss, ID: "c"},
		{Action: api.NoteUndo}, {Action: api.RefreshQuota}, {Action: api.Quit},
	}
	for _, request := range requests {
		do(t, service, request)
	}
	_, err := service.Do(t.Context(), api.Request{Action: "dance"})
	wantFailure(t, err, `does not know "dance"`)
	_, err = service.Do(t.Context(), api.Request{Action: api.PauseAll, For: -time.Hour})
	wantFailure(t, err, "negative")
	if got := engine.Requests(); !reflect.DeepEqual(got, requests) {
		t.Errorf("got %+v", got)
	}
}

func TestRepliesMustFitTheQuestions(t *testing.T) {
	questions := []agent.Question{{Options: []string{"a", "b"}}, {Options: []string{"c", "d"}, Multiple: true}, {}}
	service, engine := apitest.NewService(t, api.Status{Pending: []api.Pending{
		{ID: "three", Prompt: agent.Prompt{Kind: agent.KindQuestion, Questions: questions}},
		{ID: "unread", Prompt: agent.Prompt{Kind: agent.KindQuestion}},
		{ID: "command", Prompt: agent.Prompt{Kind: agent.KindCommand}},
	}})
	options := func(numbers ...int) agent.Reply { return agent.Reply{Options: numbers} }
	text := agent.Reply{Text: "yes"}
	for want, request := range map[string]api.Request{
		"no such prompt waits":               {ID: "gone", Replies: []agent.Reply{text}},
		"not a question":                     {ID: "command", Replies: []agent.Reply{text}},
		"only in Antigravity":                {ID: "unread"},
		"has 3 questions, but got 1 answer":  {ID: "three", Replies: []agent.Reply{text}},
		"question 1 takes only one option":   {ID: "three", Replies: []agent.Reply{options(1, 2), text, text}},
		"has no option 0":                    {ID: "three", Replies: []agent.Reply{options(0), text, text}},
		"no option 3; choose from 1 to 2":    {ID: "three", Replies: []agent.Reply{text, options(1, 3), text}},
		"question 2 got option 1 twice":      {ID: "three", Replies: []agent.Reply{text, options(1, 1), text}},
		"question 3 has no options":          {ID: "three", Replies: []agent.Reply{text, text, options(1)}},
		"question 3 needs an option or some": {ID: "three", Replies: []agent.Reply{text, text, {Text: " "}}},
	} {
		request.Action = api.Answer
		_, err := service.Do(t.Context(), request)
		wantFailure(t, err, want)
	}
	fitting := api.Request{Action: api.Answer, ID: "three", Replies: []agent.Reply{options(2), options(2, 1), text}}
	do(t, service, fitting)
	if got := engine.Requests(); !reflect.DeepEqual(got, []api.Request{fitting}) {
		t.Errorf("the engine got %+v", got)
	}
}

func TestAlwaysAllowSavesOnlyWhatWasAccepted(t *testing.T) {
	shop := t.TempDir()
	held := func(id string, allowable bool) api.Pending {
		return api.Pending{ID: id, Workspace: shop, Allowable: allowable, Prompt: agent.Prompt{Text: "git clean -fd " + id}}
	}
	service, engine := apitest.NewService(t, api.Status{Pending: []api.Pending{held("a", true), held("b", false), held("c", true)}})
	allow := func(id string) error {
		_, err := service.Do(t.Context(), api.Request{Action: api.AcceptAndAllow, ID: id})
		return err
	}
	wantFailure(t, allow("gone"), "nothing was sent or saved")
	wantFailure(t, allow("b"), "cannot be always allowed")
	engine.Intercept(func(context.Context, api.Request) error { return agent.ErrChanged })
	wantFailure(t, allow("c"), "nothing was saved")
	engine.Intercept(nil)
	must(t, allow("a"))
	if got := service.Settings().For(shop).Guard.Policy.AllowExact; !reflect.DeepEqual(got, []string{"git clean -fd a"}) {
		t.Errorf("allowed: %q", got)
	}

	allowed, err := config.Allowed(service.ConfigFile)
	must(t, err)
	do(t, service, api.Request{Action: api.RemoveAllowed, Workspace: allowed[0].Workspace, Value: allowed[0].Command})
	if got := service.Settings().For(shop).Guard.Policy.AllowExact; len(got) > 0 {
		t.Errorf("still allowed: %q", got)
	}

	must(t, os.WriteFile(service.ConfigFile, []byte("broken"), 0o600))
	if err := allow("c"); !errors.Is(err, control.ErrNotSaved) {
		t.Errorf("with a broken file: %v", err)
	}
}

func TestSettingsAreSavedAndPutInForce(t *testing.T) {
	service, _ := apitest.NewService(t, api.Status{})
	shop, reloads := t.TempDir(), 0
	service.Reload = func() { reloads++ }
	do(t, service, api.Request{Action: api.SetSetting, Key: "away.retries", Value: "2"})
	do(t, service, api.Request{Action: api.SetSetting, Key: "launch", Value: "auto"})
	do(t, service, api.Request{Action: api.SetRule, Key: "git-discard"})
	do(t, service, api.Request{Action: api.SetStartPaused, Workspace: shop, On: true})
	for _, key := range []string{"on_attention", "ON_ATTENTION", "guard.allow"} {
		_, err := service.Do(t.Context(), api.Request{Action: api.SetSetting, Key: key, Value: "sh"})
		wantFailure(t, err, "cannot be set from here")
	}
	got := service.Settings()
	if got.Away.Retries != 2 || got.Launch != "auto" || got.Guard.Policy.Applies(guard.Rule("git-discard")) ||
		!got.For(shop).StartPaused || len(got.OnAttention) > 0 || reloads != 4 {
		t.Errorf("after %d reloads: %+v", reloads, got)
	}
}

func TestSwitchingAwayOnSaysWhatItWillDo(t *testing.T) {
	const nothing = "[away]\nretries = 0\nafter_quota = false\nplans = false\nquestions = false\nreject_after = '0s'\n"
	for settings, want := range map[string]string{
		"": "YesMan will retry up to 5 times after an error, continue after a quota's reset, proceed with plans, " +
			"let the agent decide its questions, reject held commands after 2 min and keep the computer awake.",
		nothing: "YesMan will only keep the computer awake, as the [away] settings allow no more.",
		nothing + "[guard]\nreject_after = '1h'\n[[workspace]]\npath = 'C:\\shop'\naway.plans = true": "YesMan will reject held commands " +
			"after 1 h and keep the computer awake. Some workspaces have settings of their own.",
	} {
		service, _ := apitest.NewService(t, api.Status{Workspaces: []api.Workspace{{Path: `C:\shop`}}})
		must(t, os.WriteFile(service.ConfigFile, []byte(settings), 0o600))
		if got := do(t, service, api.Request{Action: api.SetAway, On: true}).Note; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoClickWritesNewSettingsWhileTheyAreGone(t *testing.T) {
	service, _ := apitest.NewService(t, api.Status{})
	service.Settings = func() config.Settings { return config.Settings{Gone: true} }
	_, err := service.Do(t.Context(), api.Request{Action: api.SetStartPaused, Workspace: "/shop", On: true})
	wantFailure(t, err, "gone")
	if _, err := os.Stat(service.ConfigFile); err == nil {
		t.Error("a file was written")
	}
}

func TestTheDemoConnectsNoAgent(t *testing.T) {
	service, _ := apitest.NewService(t, api.Status{})
	service.Simulated = true
	service.Connect = func(name agent.Name, _ bool) (string, error) {
		t.Errorf("the settings of %s were changed", name)
		return "", nil
	}
	for _, action := range []api.Action{api.ConnectAgent, api.RemoveAgent} {
		if _, err := service.Do(t.Context(), api.Request{Action: action, ID: "claude"}); err == nil {
			t.Errorf("%s was not refused", action)
		}
	}
}
