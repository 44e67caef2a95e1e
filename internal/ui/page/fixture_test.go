package page

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/apitest"
	"yesman/internal/checkpoint"
	"yesman/internal/guard"
	"yesman/internal/history"
)

const (
	shop = "/home/dev/shop"
	site = "/home/dev/site"
)

// fixture is a listening page over a fake engine.
type fixture struct {
	*Page
	tb       testing.TB
	engine   *apitest.Engine
	address  string
	quitting chan struct{}
}

func newFixture(tb testing.TB, pending ...api.Pending) *fixture {
	tb.Helper()
	service, engine := apitest.NewService(tb, api.Status{
		State: api.On, Servers: 1, Pending: pending,
		Workspaces: []api.Workspace{
			{Name: "shop", Path: shop, State: api.On}, {Name: "site", Path: site, State: api.On}, {Name: history.GlobalName, State: api.On},
		},
	})
	f := &fixture{tb: tb, engine: engine, quitting: make(chan struct{})}
	state := tb.TempDir()
	f.Page = New(Options{
		Service: service, Quitting: f.quitting, Checkpoints: checkpoint.Open(state), HistoryDir: filepath.Join(state, "history"),
		Record: func(record history.Record) { f.record(record) }, Home: "/home/dev",
	})
	tb.Cleanup(func() {
		f.Close()
		f.must(f.options.Checkpoints.Close(context.Background()))
	})
	var err error
	f.address, err = f.URL()
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.tb.Helper()
	if err != nil {
		f.tb.Fatal(err)
	}
}

// refuse makes every answer fail with err, or with nil succeed again.
func (f *fixture) refuse(err error) {
	f.engine.Intercept(func(context.Context, api.Request) error { return err })
}

func (f *fixture) wantCalls(want ...api.Request) {
	f.tb.Helper()
	if diff := cmp.Diff(want, f.engine.Requests()); diff != "" {
		f.tb.Errorf("requests to the engine (-want +got):\n%s", diff)
	}
}

func accept(id string) api.Request { return api.Request{Action: api.Accept, ID: id} }

func reject(id, reason string) api.Request {
	return api.Request{Action: api.Reject, ID: id, Reason: reason}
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

func (f *fixture) writeSettings(content string) {
	f.tb.Helper()
	if err := os.WriteFile(f.options.Service.ConfigFile, []byte(content), 0o600); err != nil {
		f.tb.Fatal(err)
	}
	f.options.Service.Reload()
}

// settingsText is "" while there is no file.
func (f *fixture) settingsText() string {
	content, _ := os.ReadFile(f.options.Service.ConfigFile)
	return string(content)
}

func decoded[Reply any](tb testing.TB, got reply) (value Reply) {
	tb.Helper()
	if err := json.Unmarshal([]byte(got.body), &value); err != nil {
		tb.Fatalf("%d %s", got.status, got.body)
	}
	return value
}

// heldCommand is held by a rule that is not destructive.
func heldCommand(id, text string) api.Pending {
	return api.Pending{
		ID: id, Workspace: shop, WorkspaceName: "shop", Title: "Tidy up",
		Prompt: agent.Prompt{Conversation: "c1", Kind: agent.KindCommand, Text: text, Cwd: shop, Answerable: true, CarriesReason: true},
		Rule:   string(guard.UserHold), Reason: "It matches a pattern.", Since: time.Now(), Allowable: true,
	}
}

func acceptedCommand(conversation, text string, age time.Duration) history.Record {
	return history.Record{
		Time: time.Now().Add(-age), Workspace: shop, Conversation: conversation, Title: "About " + conversation,
		Kind: history.KindCommand, Text: text, Cwd: shop, Outcome: history.Accepted, By: history.ByYesMan,
	}
}

func acceptedCommands(n int) []history.Record {
	records := make([]history.Record, n)
	for i := range records {
		records[i] = acceptedCommand(fmt.Sprint("c", i/50), fmt.Sprint("make step-", i), time.Duration(n-i)*time.Millisecond)
	}
	return records
}

// ranCommand belongs to the run and the conversation named run.
func ranCommand(run, text string, exitCode int, age time.Duration) history.Record {
	record := acceptedCommand(run, text, age)
	record.RunID, record.ExitCode = run, &exitCode
	return record
}

func finishedRun(title, failure string) history.Record {
	run := acceptedCommand(title, title, 0)
	run.Kind, run.Outcome, run.Error, run.RunID, run.Title = history.KindRun, history.Finished, failure, title, title
	run.Run = &history.Run{Accepted: 12, Held: 1, FilesChanged: 3, Seconds: 1500, WaitedSeconds: 120}
	return run
}

func liveRun(id string, state api.RunState) api.Run {
	return api.Run{
		ID: id, RunID: id, Workspace: shop, WorkspaceName: "shop", Title: id, State: state, Can: agent.Abilities{Accept: true, Stop: true, Send: true},
		Since: time.Now().Add(-12 * time.Minute), Started: time.Now().Add(-time.Hour),
	}
}

// showRuns puts runs into the status, as the engine lists them.
func (f *fixture) showRuns(runs ...api.Run) {
	f.engine.Update(func(s *api.Status) {
		s.Runs, s.DeadRuns = runs, nil
		for _, run := range runs {
			if run.State == api.RunDead {
				s.DeadRuns, s.State = append(s.DeadRuns, run), api.NeedsYou
			}
		}
	})
}
