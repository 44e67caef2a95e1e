package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/history"
	"yesman/lsclient"
	"yesman/watcher"
)

var _ Engine = (*watcher.Engine)(nil)

const (
	shop = "/home/dev/shop"
	site = "/home/dev/site"
)

// fakeEngine holds a snapshot, and notes every request that would change something.
type fakeEngine struct {
	mu          sync.Mutex
	snapshot    watcher.Snapshot
	snapshots   int
	refusal     error // of every answer
	freshQuota  []lsclient.Quota
	calls       []string
	subscribers []chan struct{}
}

func (e *fakeEngine) change(edit func(*watcher.Snapshot)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	edit(&e.snapshot)
	for _, changes := range e.subscribers {
		select {
		case changes <- struct{}{}:
		default:
		}
	}
}

func (e *fakeEngine) call(name string, edit func(*watcher.Snapshot)) {
	e.change(func(s *watcher.Snapshot) {
		e.calls = append(e.calls, name)
		edit(s)
	})
}

func (e *fakeEngine) refuse(err error) { e.change(func(*watcher.Snapshot) { e.refusal = err }) }

func (e *fakeEngine) Snapshot() watcher.Snapshot {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.snapshots++
	s := e.snapshot
	s.Pending, s.Workspaces = slices.Clone(s.Pending), slices.Clone(s.Workspaces)
	return s
}

func (e *fakeEngine) Changes(context.Context) <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	changes := make(chan struct{}, 1)
	changes <- struct{}{}
	e.subscribers = append(e.subscribers, changes)
	return changes
}

func (e *fakeEngine) Accept(_ context.Context, id string) error { return e.answer("accept "+id, id) }

func (e *fakeEngine) Reject(_ context.Context, id, reason string) error {
	return e.answer(fmt.Sprintf("reject %s %q", id, reason), id)
}

func (e *fakeEngine) answer(name, id string) (err error) {
	e.call(name, func(s *watcher.Snapshot) {
		if err = e.refusal; err == nil {
			s.Pending = slices.DeleteFunc(s.Pending, func(p watcher.Pending) bool { return p.ID == id })
		}
	})
	return err
}

func (e *fakeEngine) SetPaused(path string, paused bool) {
	e.call(fmt.Sprintf("paused %q %t", path, paused), func(s *watcher.Snapshot) {
		s.Workspaces[slices.IndexFunc(s.Workspaces, func(w watcher.Workspace) bool { return w.Path == path })].Paused = paused
	})
}

func (e *fakeEngine) SetAllPaused(paused bool) {
	e.call(fmt.Sprintf("all paused %t", paused), func(s *watcher.Snapshot) {
		s.AllPaused = paused
		for i := range s.Workspaces {
			s.Workspaces[i].Paused = paused
		}
	})
}

func (e *fakeEngine) RefreshQuota(context.Context) []lsclient.Quota {
	e.call("quota", func(s *watcher.Snapshot) { s.Quota = e.freshQuota })
	return e.freshQuota
}

func (e *fakeEngine) MarkRunsSeen() { e.call("seen", func(s *watcher.Snapshot) { s.DeadRuns = nil }) }

// fixture is a listening page over a fake engine.
type fixture struct {
	*Page
	tb      testing.TB
	engine  *fakeEngine
	address string
}

func newFixture(tb testing.TB, pending ...watcher.Pending) *fixture {
	tb.Helper()
	engine := &fakeEngine{snapshot: watcher.Snapshot{
		Servers: 1, Pending: pending,
		Workspaces: []watcher.Workspace{{Name: "shop", Path: shop}, {Name: "site", Path: site}, {Name: watcher.GlobalName}},
	}}
	dir := tb.TempDir()
	page := New(Options{Engine: engine, HistoryDir: filepath.Join(dir, "history"), ConfigFile: filepath.Join(dir, "config.toml"), Home: "/home/dev"})
	tb.Cleanup(page.Close)
	address, err := page.URL()
	if err != nil {
		tb.Fatal(err)
	}
	return &fixture{Page: page, tb: tb, engine: engine, address: address}
}

func (f *fixture) wantCalls(want ...string) {
	f.tb.Helper()
	f.engine.mu.Lock()
	defer f.engine.mu.Unlock()
	if diff := cmp.Diff(want, f.engine.calls); diff != "" {
		f.tb.Errorf("requests to the engine (-want +got):\n%s", diff)
	}
}

func (f *fixture) record(records ...history.Record) {
	f.tb.Helper()
	writer := history.NewWriter(f.options.HistoryDir)
	defer writer.Close()
	if err := writer.Append(records...); err != nil {
		f.tb.Fatal(err)
	}
	f.HistoryChanged()
}

func heldCommand(id, text string) watcher.Pending {
	return watcher.Pending{
		ID: id, Workspace: shop, WorkspaceName: "shop", Conversation: "c1", Title: "Tidy up", Kind: lsclient.KindCommand,
		Text: text, Cwd: shop, Rule: "git-discard", Reason: "It discards work.", Since: time.Now(),
		Answerable: true, CarriesReason: true, Allowable: true,
	}
}

func acceptedCommand(conversation, text string, age time.Duration) history.Record {
	return history.Record{
		Time: time.Now().Add(-age), Workspace: shop, Conversation: conversation, Title: "About " + conversation,
		Kind: "command", Text: text, Cwd: shop, Outcome: history.Accepted, By: watcher.ByYesMan,
	}
}

func acceptedCommands(n int) []history.Record {
	records := make([]history.Record, n)
	for i := range records {
		records[i] = acceptedCommand(fmt.Sprint("c", i/50), fmt.Sprint("make step-", i), time.Duration(n-i)*time.Millisecond)
	}
	return records
}
