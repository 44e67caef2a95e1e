package main

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
)

// TestUndoScripts runs the transcripts in testdata/undo, in which these commands stand in for the app:
//
//	before WORKSPACE TEXT [BEYOND...]   save the state before a command, and set $ID
//	after                               record the state after it
func TestUndoScripts(t *testing.T) {
	type storeKey struct{}
	storeOf := func(ts *testscript.TestScript) *checkpoint.Store { return ts.Value(storeKey{}).(*checkpoint.Store) }
	runOf := func(ts *testscript.TestScript) checkpoint.Run {
		return checkpoint.Run{ID: "r1", Conversation: "c1", Workspace: ts.Getenv("SAVED"), Limits: checkpoint.Limits{MaxFile: 1000}, Wait: time.Minute}
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "undo"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			err := isolateScript(env)
			store := checkpoint.Open(env.Getenv(paths.HomeVariable))
			env.Values[storeKey{}] = store
			env.Defer(func() { _ = store.Close(context.Background()) })
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits,
			"before": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv("SAVED", ts.MkAbs(args[0]))
				ts.Setenv("STEP", ts.Getenv("STEP")+"+")
				step := checkpoint.Step{Key: ts.Getenv("STEP"), Kind: checkpoint.KindCommand, Text: args[1], Beyond: args[2:]}
				cover := storeOf(ts).StepBegins(t.Context(), runOf(ts), step)
				if ts.Setenv("ID", cover.ID); cover.ID == "" {
					ts.Fatalf("%s", cover.Uncovered)
				}
			},
			"after": func(ts *testscript.TestScript, _ bool, _ []string) {
				storeOf(ts).RunEnds(t.Context(), runOf(ts))
			},
			"pad": scriptPad,
		},
	})
}
