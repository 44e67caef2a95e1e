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
				command := checkpoint.Command{Conversation: "c1", Run: "r1", Text: args[1], Beyond: args[2:]}
				scope := checkpoint.Scope{Workspace: ts.MkAbs(args[0]), Limits: checkpoint.Limits{MaxFile: 1000}}
				cover := storeOf(ts).Before(t.Context(), scope, command, time.Minute)
				if ts.Setenv("ID", cover.ID); cover.ID == "" {
					ts.Fatalf("%s", cover.Uncovered)
				}
			},
			"after": func(ts *testscript.TestScript, _ bool, _ []string) {
				_, err := storeOf(ts).After(t.Context(), ts.Getenv("ID"))
				ts.Check(err)
			},
			"pad": scriptPad,
		},
	})
}
