package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
)

// TestUndoScripts runs the transcripts in testdata/undo, in which these commands stand in for the app:
//
//	run ID ASKED                        end the run, and give the steps that follow to this one
//	before WORKSPACE TEXT [BEYOND...]   save the state before a command, and set $ID
//	after                               record the state after it
//	edit WORKSPACE PATH SOURCE          copy a file to a path in the workspace as an edit, and set $ID
func TestUndoScripts(t *testing.T) {
	type appKey struct{}
	asApp := func(do func(*scriptedApp, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
		return func(ts *testscript.TestScript, _ bool, args []string) {
			do(ts.Value(appKey{}).(*scriptedApp), ts, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "undo"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			err := isolateScript(env)
			app := &scriptedApp{store: checkpoint.Open(env.Getenv(paths.HomeVariable)), run: checkpoint.Run{
				ID: "r1", Conversation: "c1", Agent: agent.Claude, Limits: checkpoint.Limits{MaxFile: 1000}, Wait: time.Minute,
			}}
			env.Values[appKey{}] = app
			env.Defer(func() { _ = app.store.Close(context.Background()) })
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "pad": scriptPad,
			"run": asApp((*scriptedApp).nextRun), "before": asApp((*scriptedApp).before),
			"after": asApp((*scriptedApp).after), "edit": asApp((*scriptedApp).edit),
		},
	})
}

// scriptedApp reports a transcript's steps to the store.
type scriptedApp struct {
	store *checkpoint.Store
	run   checkpoint.Run
	step  checkpoint.Step
	steps int
}

func (a *scriptedApp) nextRun(_ *testscript.TestScript, args []string) {
	a.store.RunEnds(context.Background(), a.run)
	a.run.ID = args[0]
	a.run.Asked = args[1]
}

func (a *scriptedApp) begin(ts *testscript.TestScript, workspace string, step checkpoint.Step) {
	a.steps++
	a.step = step
	a.step.Key = fmt.Sprint(a.steps)
	a.run.Workspace = ts.MkAbs(workspace)
	cover := a.store.StepBegins(context.Background(), a.run, a.step)
	if cover.ID == "" {
		ts.Fatalf("%s", cover.Uncovered)
	}
	ts.Setenv("ID", cover.ID)
}

func (a *scriptedApp) before(ts *testscript.TestScript, args []string) {
	a.begin(ts, args[0], checkpoint.Step{Kind: checkpoint.KindCommand, Text: args[1], Beyond: args[2:]})
}

func (a *scriptedApp) after(ts *testscript.TestScript, _ []string) {
	id := a.store.StepEnds(a.run, a.step, true)
	_, err := a.store.Changes(context.Background(), checkpoint.Selection{ID: id}) // It waits for the state after the step.
	ts.Check(err)
}

func (a *scriptedApp) edit(ts *testscript.TestScript, args []string) {
	path := filepath.Join(ts.MkAbs(args[0]), args[1])
	a.begin(ts, args[0], checkpoint.Step{Kind: checkpoint.KindEdit, Text: args[1], Edits: []string{path}})
	ts.Check(os.WriteFile(path, []byte(ts.ReadFile(args[2])), 0o644))
	a.after(ts, nil)
}
