package review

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

	"yesman/lsclient"
	"yesman/watcher"
)

// followFor returns the states that a page is sent while act runs on a fake clock.
func followFor(t *testing.T, engine *fakeEngine, act func(*Page)) (states []stateView) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		page := New(Options{Engine: engine})
		ctx, cancel := context.WithCancel(t.Context())
		recorder := httptest.NewRecorder()
		go page.serveLive(recorder, httptest.NewRequestWithContext(ctx, http.MethodGet, "/live", nil))
		synctest.Wait()
		act(page)
		time.Sleep(time.Second)
		cancel()
		synctest.Wait()
		for event := range strings.SplitSeq(strings.TrimSpace(recorder.Body.String()), "\n\n") {
			var state stateView
			if err := json.Unmarshal([]byte(strings.TrimPrefix(event, "data: ")), &state); err != nil {
				t.Fatalf("event %q: %v", event, err)
			}
			states = append(states, state)
		}
	})
	return states
}

func TestBurstIsCoalescedAndItsEndArrives(t *testing.T) {
	const burst = 5000 // in one second
	engine := &fakeEngine{snapshot: watcher.Snapshot{Workspaces: []watcher.Workspace{{Path: shop}}}}
	states := followFor(t, engine, func(page *Page) {
		for range burst {
			engine.change(func(s *watcher.Snapshot) { s.Workspaces[0].Accepted++ })
			page.HistoryChanged()
			time.Sleep(time.Second / burst)
		}
	})
	if engine.snapshots > 10 {
		t.Errorf("took %d snapshots, want at most 10", engine.snapshots)
	}
	if last := states[len(states)-1]; last.Workspaces[0].Accepted != burst || last.History != burst {
		t.Errorf("the last state misses changes: %+v", last)
	}
}

func TestOnlyDifferencesAreSent(t *testing.T) {
	engine := &fakeEngine{}
	states := followFor(t, engine, func(page *Page) {
		engine.change(func(*watcher.Snapshot) {})
		time.Sleep(time.Second)
		page.HistoryChanged()
	})
	if len(states) != 2 || states[1].History != 1 {
		t.Errorf("got %+v, want the first state and one for the history", states)
	}
}

func TestQuotaThatIsNoNumberIsUnknown(t *testing.T) {
	engine := &fakeEngine{snapshot: watcher.Snapshot{Quota: []lsclient.Quota{{Name: "Weekly", Remaining: new(math.NaN())}}}}
	if diff := cmp.Diff([]quotaView{{Name: "Weekly"}}, followFor(t, engine, func(*Page) {})[0].Quota); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyThePromptIsUnmasked(t *testing.T) {
	const secret, text = "hunter2hunter2", "PASSWORD=hunter2hunter2 run \x1b\u202e"
	prompt := watcher.Pending{
		Text: "a; " + text + "; b", Part: text, Cwd: text, Reason: text, Title: text, WorkspaceName: text,
		Diff: []lsclient.DiffLine{{Change: lsclient.Added, Text: text}},
	}
	state := New(Options{}).viewState(watcher.Snapshot{
		Pending:    []watcher.Pending{prompt},
		Workspaces: []watcher.Workspace{{Name: text, Path: text, LastAccepted: text}},
		DeadRuns:   []watcher.DeadRun{{WorkspaceName: text, Conversation: text, Title: text, Error: text}},
		Problems:   []watcher.Problem{{Text: text}},
		Quota:      []lsclient.Quota{{Name: text}},
	}, 0)

	const visible, hidden = "PASSWORD=hunter2hunter2 run ␛<U+202E>", "PASSWORD=••• run ␛<U+202E>"
	want := promptView{
		Pieces: []string{"a; ", "; b"}, Part: visible, Cwd: visible, Reason: visible, Title: hidden, Workspace: hidden,
		Diff: []lsclient.DiffLine{{Change: lsclient.Added, Text: visible}},
	}
	if diff := cmp.Diff(want, state.Pending[0]); diff != "" {
		t.Error(diff)
	}
	state.Pending = nil
	rest, err := json.Marshal(state)
	if err != nil {
		t.Fatal(err)
	}
	for _, raw := range []string{secret, `\u001b`, "\u202e"} {
		if strings.Contains(string(rest), raw) {
			t.Errorf("%q is in %s", raw, rest)
		}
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
