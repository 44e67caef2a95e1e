package page

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/apitest"
	"yesman/internal/dev/bubble"
	"yesman/internal/history"
)

// countingEngine counts how often the status is taken.
type countingEngine struct {
	*apitest.Engine
	statuses int
}

func (e *countingEngine) Status() api.Status {
	e.statuses++
	return e.Engine.Status()
}

// stream is what a page was sent.
type stream struct {
	updates         []update
	beats, statuses int
}

// followFor returns what a page is sent while act runs on a fake clock, and for a second after it.
func followFor(t *testing.T, status api.Status, act func(*Page, *apitest.Engine)) (sent stream) {
	t.Helper()
	bubble.Test(t, func(t *testing.T) {
		service, engine := apitest.NewService(t, status)
		counting := &countingEngine{Engine: engine}
		service.Engine = counting
		page := New(Options{Service: service})
		ctx, cancel := context.WithCancel(t.Context())
		recorder := httptest.NewRecorder()
		go page.serveLive(recorder, httptest.NewRequestWithContext(ctx, http.MethodGet, "/live", nil))
		synctest.Wait()
		act(page, engine)
		time.Sleep(time.Second)
		cancel()
		synctest.Wait()
		sent.statuses = counting.statuses
		for event := range strings.SplitSeq(strings.TrimSpace(recorder.Body.String()), "\n\n") {
			if strings.HasPrefix(event, "event: beat") {
				sent.beats++
				continue
			}
			sent.updates = append(sent.updates, decoded[update](t, reply{body: strings.TrimPrefix(event, "data: ")}))
		}
	})
	return sent
}

func TestBurstIsCoalescedAndItsEndArrives(t *testing.T) {
	const burst = 5000 // in one second
	sent := followFor(t, api.Status{Workspaces: []api.Workspace{{Path: shop}}}, func(page *Page, engine *apitest.Engine) {
		for range burst {
			engine.Update(func(s *api.Status) { s.Workspaces[0].Accepted++ })
			page.HistoryChanged()
			time.Sleep(time.Second / burst)
		}
	})
	if sent.statuses > 10 {
		t.Errorf("took the status %d times, want at most 10", sent.statuses)
	}
	if last := sent.updates[len(sent.updates)-1]; last.Status.Workspaces[0].Accepted != burst || last.History != burst {
		t.Errorf("the last update misses changes: %+v", last)
	}
}

func TestOnlyDifferencesAreSent(t *testing.T) {
	sent := followFor(t, api.Status{}, func(page *Page, engine *apitest.Engine) {
		engine.Update(func(*api.Status) {})
		time.Sleep(time.Second)
		page.HistoryChanged()
	})
	if len(sent.updates) != 2 || sent.updates[1].History != 1 {
		t.Errorf("got %+v, want the first update and one for the history", sent.updates)
	}
}

func TestQuietStreamBeats(t *testing.T) {
	sent := followFor(t, api.Status{}, func(*Page, *apitest.Engine) { time.Sleep(10 * beatGap) })
	if len(sent.updates) != 1 || sent.beats < 10 || sent.beats > 12 {
		t.Errorf("got %d updates and %d beats, want one update and a beat each %s", len(sent.updates), sent.beats, beatGap)
	}
}

func TestQuotaThatIsNoNumberIsUnknown(t *testing.T) {
	sent := followFor(t, api.Status{Quota: []agent.Quota{{Name: "Weekly", Remaining: new(math.NaN())}}}, func(*Page, *apitest.Engine) {})
	if diff := cmp.Diff([]agent.Quota{{Name: "Weekly"}}, sent.updates[0].Status.Quota); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyThePromptIsUnmasked(t *testing.T) {
	const secret, text = "hunter2hunter2", "PASSWORD=hunter2hunter2 run \x1b\u202e"
	prompt := func(decidedOn, other, workspace string) api.Pending {
		return api.Pending{
			Prompt: agent.Prompt{
				Text: "a; " + decidedOn + "; b", Cwd: decidedOn, Diff: []agent.DiffLine{{Change: agent.Added, Text: decidedOn}},
				Questions: []agent.Question{{Text: decidedOn, Options: []string{decidedOn}}},
			},
			Part: decidedOn, Reason: decidedOn, Title: other, WorkspaceName: other, Uncovered: other, Workspace: workspace,
		}
	}
	runs := []api.Run{{ID: text, Workspace: text, WorkspaceName: text, Title: text, Asked: text, Text: text, LastLine: text, Error: text}}
	service, _ := apitest.NewService(t, api.Status{
		Pending:    []api.Pending{prompt(text, text, shop)},
		Workspaces: []api.Workspace{{Name: text, Path: text, LastAccepted: text, UndoReason: text}},
		Runs:       runs, DeadRuns: runs, Problems: []string{text}, Quota: []agent.Quota{{Name: text}},
		Unguarded: []history.Record{{Workspace: text, Conversation: text, Title: text, Text: text, Cwd: text, Reason: text, Uncovered: text}},
	})
	sent := New(Options{Service: service}).update(0)

	const visible, hidden = "PASSWORD=hunter2hunter2 run ␛<U+202E>", "PASSWORD=••• run ␛<U+202E>"
	if diff := cmp.Diff(prompt(visible, hidden, idOf(shop)), sent.Status.Pending[0]); diff != "" {
		t.Error(diff)
	}
	sent.Status.Pending = nil
	rest, err := json.Marshal(sent)
	if err != nil {
		t.Fatal(err)
	}
	for _, raw := range []string{secret, `\u001b`, "\u202e"} {
		if strings.Contains(string(rest), raw) {
			t.Errorf("%q is in %s", raw, rest)
		}
	}
	if got := service.Status().Runs[0].Title; got != text {
		t.Errorf("the engine's own status was changed to %q", got)
	}
}

func TestCloseEndsLiveConnections(t *testing.T) {
	f := newFixture(t)
	response, err := (&http.Client{Timeout: patience}).Get(f.address + "live")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	stream := bufio.NewReader(response.Body)
	if line, err := stream.ReadString('\n'); !strings.Contains(line, `"state":"on"`) {
		t.Fatalf("first event %q, %v", line, err)
	}
	f.Close()
	if _, err := io.ReadAll(stream); os.IsTimeout(err) {
		t.Error("the stream outlived the page")
	}
	if address, err := f.URL(); err == nil {
		t.Errorf("a closed page listens at %s", address)
	}
}
