package socket_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/apitest"
	"yesman/internal/api/socket"
	"yesman/internal/app/instance"
)

func serve(t *testing.T, status api.Status) (client socket.Client, engine *apitest.Engine, stop func()) {
	service, engine := apitest.NewService(t, status)
	client = socket.Client{RunDir: t.TempDir()}
	return client, engine, apitest.Serve(t, service, client.RunDir)
}

func TestQuitReturnsOnceAnotherCanStart(t *testing.T) {
	client, _, _ := serve(t, api.Status{Servers: 2})
	if status, err := client.Status(t.Context()); err != nil || status.Servers != 2 {
		t.Fatalf("got %+v, %v", status, err)
	}
	must(t, client.Quit(t.Context()))
	_, statusErr := client.Status(t.Context())
	for _, err := range []error{statusErr, client.Quit(t.Context()), client.Follow(t.Context(), nil)} {
		if !errors.Is(err, instance.ErrNotRunning) {
			t.Errorf("after the end: %v", err)
		}
	}
	next, err := instance.Claim(client.RunDir)
	must(t, err)
	next.Release()
}

func TestAnErrorArrivesMaskedAndAsText(t *testing.T) {
	client, engine, _ := serve(t, api.Status{})
	engine.Intercept(func(context.Context, api.Request) error { return errors.New("\x1b[2J API_KEY=0123456789abcdef") })
	_, err := client.Do(t.Context(), api.Request{Action: api.Accept})
	if want := "␛[2J API_KEY=•••"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAnOversizedRequestIsRefused(t *testing.T) {
	client, engine, _ := serve(t, api.Status{})
	_, err := client.Do(t.Context(), api.Request{Action: api.Reject, Reason: strings.Repeat("x", 1<<20)})
	wantFailure(t, err, "too large")
	if got := engine.Requests(); len(got) > 0 {
		t.Errorf("the engine got %d requests", len(got))
	}
}

func TestABadClientHoldsNothingUp(t *testing.T) {
	client, _, stop := serve(t, api.Status{})
	silent, err := instance.Dial(t.Context(), client.RunDir)
	must(t, err)
	defer silent.Close()
	rubbish, err := instance.Dial(t.Context(), client.RunDir)
	must(t, err)
	defer rubbish.Close()
	_, err = io.WriteString(rubbish, "{}\n")
	must(t, err)
	if reply, _ := io.ReadAll(rubbish); !strings.Contains(string(reply), "400 Bad Request") {
		t.Errorf("rubbish got %q", reply)
	}
	_, err = client.Status(t.Context())
	must(t, err)
	stop()
	if _, err := silent.Read(make([]byte, 1)); err == nil {
		t.Error("the silent client is still connected")
	}
}

func TestASlowStopDelaysNoPauseAndOutlastsItsClient(t *testing.T) {
	client, engine, _ := serve(t, api.Status{})
	begun, stopped, outcome := make(chan struct{}), make(chan struct{}), make(chan error)
	engine.Intercept(func(ctx context.Context, _ api.Request) error {
		close(begun)
		<-stopped
		outcome <- ctx.Err()
		return nil
	})
	impatient, leave := context.WithCancel(t.Context())
	go func() { <-begun; leave() }()
	_, err := client.Do(impatient, api.Request{Action: api.StopAll})
	wantFailure(t, err, "did not respond")
	if reply, err := client.Do(t.Context(), api.Request{Action: api.PauseAll}); err != nil || !reply.Status.AllPaused {
		t.Errorf("the pause: %+v, %v", reply, err)
	}
	close(stopped)
	must(t, <-outcome)
}

func TestFollowShowsEachChangeAndTheEnd(t *testing.T) {
	client, engine, stop := serve(t, api.Status{Pending: []api.Pending{{Prompt: agent.Prompt{Text: "secret"}}}})
	shown := 0
	err := client.Follow(t.Context(), func(status api.Status) error {
		if status.Servers != shown || len(status.Pending) > 0 {
			t.Errorf("status %d is %+v", shown, status)
		}
		shown++
		if shown < 3 {
			engine.Update(func(s *api.Status) { s.Servers++ })
		} else {
			stop()
		}
		return nil
	})
	if !errors.Is(err, socket.ErrEnded) || shown != 3 {
		t.Errorf("after %d statuses: %v", shown, err)
	}
}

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
