// Package demo runs YesMan against a simulated Antigravity and a recorded Claude Code, with
// settings and a history of its own, and one workspace of real files. It throws all of them away.
package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"

	"yesman/internal/app"
	"yesman/internal/app/instance"
	"yesman/internal/hook"
	"yesman/internal/platform/files"
	"yesman/internal/platform/paths"
	"yesman/lsclient"
	"yesman/lsclient/sim"
)

const settings = `# The demo's own settings. They are thrown away when it ends.

stall_after = "12s"

# These folders are made up, so there is nothing in them to save.
[[workspace]]
path = "` + shopAPI + `"
undo.enabled = false

[[workspace]]
path = "` + scrapedRepo + `"
start = "paused"
undo.enabled = false
`

const welcome = `This is a simulation: no real agent is touched, no command is run, and your history is left alone.
In a moment an agent will lose files in the throwaway folder %s.
Ctrl+C ends the demo. Meanwhile, in another terminal:

  %[2]s open                                   # the review page
  %[2]s pending                                # what waits for you
  %[2]s diff last --run --workspace website    # what its edits and commands did to the files
  %[2]s undo last --run --workspace website    # bring them back

`

// withHome spells out the variable, since a command without it would undo in the person's own workspaces.
func withHome(home, program string) string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("$env:%s='%s'; %s", paths.HomeVariable, home, program)
	}
	return fmt.Sprintf("%s='%s' %s", paths.HomeVariable, home, program)
}

// Run is [app.Run] for the simulation. Of options.Dirs it uses only the socket,
// and only if that is free, so that the other commands reach the demo.
func Run(ctx context.Context, options app.Options) error {
	if err := os.Setenv(lsclient.ScopeVariable, strconv.Itoa(os.Getpid())); err != nil {
		return err
	}
	machine, err := lsclient.LocalMachine()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "yesman-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	dirs, program := paths.Under(scratch), os.Args[0]
	server, err := instance.Claim(options.Dirs.Run)
	if err == nil {
		dirs.Run = options.Dirs.Run
	} else {
		program = withHome(scratch, program)
		server, err = instance.Claim(dirs.Run)
		if err != nil {
			return err
		}
	}
	defer server.Release()
	if err := files.WriteAtomic(dirs.ConfigFile(), []byte(settings), 0o600); err != nil {
		return err
	}
	// It lies apart from the demo's own files, which the guard protects.
	projects, err := os.MkdirTemp("", "yesman-demo-code")
	if err != nil {
		return err
	}
	defer os.RemoveAll(projects)
	site := website(filepath.Join(paths.Resolve(projects), "website"))
	if err := site.write(websiteFiles); err != nil {
		return err
	}
	terminal, err := newTerminalAgent(site)
	if err != nil {
		return err
	}
	antigravity, err := sim.Spawn(sim.Options{Product: foreignProduct, Home: home, Folders: []string{shopAPI, scrapedRepo, string(site)}})
	if err != nil {
		return err
	}
	defer antigravity.Kill()

	fmt.Fprintf(options.Console, welcome, site, program)
	var acting sync.WaitGroup
	defer acting.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	options.OnHub = func(hub *hook.Hub) { acting.Go(func() { play(ctx, antigravity, hub, terminal) }) }
	options.Dirs, options.Simulated, options.Home = dirs, true, home
	options.Machine = newSimulatedMachine(machine, antigravity)
	return app.Run(ctx, server, options)
}
