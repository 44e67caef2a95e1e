package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"yesman/internal/platform/paths"
)

func TestMain(m *testing.M) {
	if name, isStandIn := standInName(); isStandIn {
		os.Exit(standIn(name))
	}
	testscript.Main(m, map[string]func(){"yesman": main})
}

// TestScripts runs the transcripts in testdata/script against the real main.
// A script's settings file is $WORK/yesman/config.toml. It has these commands
// beyond those of testscript:
//
//	exits STATUS PROGRAM [ARG...]   exec, expecting that exit status
//	stand-ins [NAME...]             replace PATH with yesman and these stand-in agents
//	shell NAME [ARG...]             exec a shell, for which [shell:NAME] is the condition
//	encode utf-8|utf-16 FROM TO     copy a file as Windows saves it, with a BOM and CRLF
//	pad FILE SIZE                   replace PADDING in a file with that many letters
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		Setup:               isolateScript,
		Condition:           scriptCondition,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":     scriptExits,
			"stand-ins": scriptStandIns,
			"shell":     scriptShell,
			"encode":    scriptEncode,
			"pad":       scriptPad,
		},
	})
}

// isolateScript keeps a script away from the user's files and from a real Antigravity.
func isolateScript(env *testscript.Env) error {
	for variable, folder := range map[string]string{
		paths.HomeVariable: "yesman",
		"HOME":             "home",
		"USERPROFILE":      "home",
		"APPDATA":          "home/AppData/Roaming",
		"LOCALAPPDATA":     "home/AppData/Local",
		"XDG_CONFIG_HOME":  "home/.config",
		"XDG_CACHE_HOME":   "home/.cache",
		"XDG_DATA_HOME":    "home/.local/share",
		"XDG_STATE_HOME":   "home/.local/state",
		"XDG_RUNTIME_DIR":  "runtime",
	} {
		path := filepath.Join(env.WorkDir, folder)
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
		env.Setenv(variable, path)
	}
	env.Setenv("YESMAN_SERVERS_UNDER", strconv.Itoa(os.Getpid()))
	// The race detector would wait a second at every exit.
	env.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
	return nil
}

func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM [ARG...]")
	}
	err, status := ts.Exec(args[1], args[2:]...), 0
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func TestEverySubcommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.Example == "" && !cmd.Hidden {
				t.Errorf("%s has no example", cmd.CommandPath())
			}
			visit(cmd)
		}
	}
	visit(newRootCommand())
}
