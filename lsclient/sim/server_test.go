package sim

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"yesman/lsclient/lspb"
)

func TestOnlyTheRightAnswerIsTaken(t *testing.T) {
	type request = lspb.HandleCascadeUserInteractionRequest
	for refusal, spoil := range map[string]func(*request){
		"":                      func(*request) {},
		"run state not found":   func(r *request) { r.CascadeId = "stale" },
		"not registered":        func(r *request) { r.Interaction.TrajectoryId = "live" },
		"registered for step 1": func(r *request) { r.Interaction.StepIndex = 1 },
		"scope":                 func(r *request) { r.Interaction.GetPermission().Scope = 2 },
		"widens":                func(r *request) { r.Interaction.GetPermission().ProtoReflect().SetUnknown([]byte{3 << 3, 1}) },
		"not permission": func(r *request) {
			r.Interaction.Interaction = &lspb.CascadeUserInteraction_RunCommand{RunCommand: &lspb.CascadeRunCommandInteraction{Confirm: true}}
		},
	} {
		s := New(Options{})
		s.Put(Conversation{ID: "live", Trajectory: "t"}, Conversation{ID: "stale", Trajectory: "t", Stale: true})
		s.Append("live", Command("ls", ""), Done(Command("ls", "")))
		s.Append("stale", Command("ls", ""))
		answer := &request{CascadeId: "live", Interaction: &lspb.CascadeUserInteraction{
			TrajectoryId: "t",
			Interaction: &lspb.CascadeUserInteraction_Permission{
				Permission: &lspb.PermissionInteraction{Allow: true, Scope: lspb.PermissionScope_PERMISSION_SCOPE_ONCE},
			},
		}}
		spoil(answer)
		_, _ = s.handleInteraction(context.Background(), answer)
		if got := s.Answers(0, 0)[0].Refusal; !strings.Contains(got, refusal) || (got == "") != (refusal == "") {
			t.Errorf("the refusal is %q, want %q", got, refusal)
		}
	}
}

func TestTheTokenAndTheMethodAreChecked(t *testing.T) {
	s := New(Options{Generation: EarlyIDE})
	for _, c := range []struct {
		method Method
		token  string
		want   int
	}{
		{Workspaces, s.token, http.StatusOK},
		{Workspaces, "other", http.StatusUnauthorized},
		{QuotaSummary, s.token, http.StatusNotFound},
		{"Unheard", s.token, http.StatusNotFound},
	} {
		request, reply := httptest.NewRequest(http.MethodPost, servicePath+string(c.method), strings.NewReader("{}")), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("x-codeium-csrf-token", c.token)
		if s.handler().ServeHTTP(reply, request); reply.Code != c.want {
			t.Errorf("%s gave %d, want %d", c.method, reply.Code, c.want)
		}
	}
}

func TestTheHazardsOfAMessage(t *testing.T) {
	type request = lspb.SendUserCascadeMessageRequest
	for name, c := range map[string]struct {
		spoil func(*request)
		want  Sent
	}{
		"none":          {func(*request) {}, Sent{Conversation: "idle"}},
		"a stale copy":  {func(r *request) { r.CascadeId = "stale" }, Sent{Conversation: "stale", TookOver: true}},
		"a running one": {func(r *request) { r.CascadeId = "sub" }, Sent{Conversation: "sub", WhileRunning: true, ToSubagent: true}},
		"no model":      {func(r *request) { r.CascadeConfig = nil }, Sent{Conversation: "idle", Refusal: errNoModel.Error()}},
		"lost settings": {
			func(r *request) { r.GetCascadeConfig().GetPlannerConfig().ProtoReflect().SetUnknown(nil) },
			Sent{Conversation: "idle", Refusal: "the config has lost its settings"},
		},
	} {
		s := New(Options{})
		s.Put(Conversation{ID: "idle", Idle: true}, Conversation{ID: "stale", Idle: true, Stale: true}, Conversation{ID: "sub", Parent: "idle"})
		message := &request{
			CascadeId: "idle", CascadeConfig: Request("").GetUserInput().GetUserConfig(),
			Items: []*lspb.TextOrScopeItem{{Chunk: &lspb.TextOrScopeItem_Text{Text: "Continue"}}},
		}
		c.spoil(message)
		_, _ = s.sendMessage(context.Background(), message)
		if c.want.Text = "Continue"; s.Messages(0, 0)[0] != c.want {
			t.Errorf("%s: got %+v, want %+v", name, s.Messages(0, 0)[0], c.want)
		}
	}
}
