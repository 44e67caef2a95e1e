package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
)

// result is how a command ended.
type result struct {
	stdout, stderr string
	status         int
}

// try runs a subcommand in dir, to its end.
func (w *world) try(dir string, args ...string) result {
	w.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, w.env, &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		w.must(err)
	}
	w.note("yesman "+strings.Join(args, " "), stdout.String()+stderr.String())
	return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// exits runs a subcommand that must end with this status.
func (w *world) exits(status int, args ...string) result {
	w.Helper()
	got := w.try(w.home, args...)
	if got.status != status {
		w.Fatalf("yesman %q: exit status %d, want %d\n%s%s", args, got.status, status, got.stdout, got.stderr)
	}
	return got
}

// yesman runs a subcommand that must succeed, and returns what it printed.
func (w *world) yesman(args ...string) string {
	w.Helper()
	return w.exits(0, args...).stdout
}

// app is a YesMan that runs until it is ended, at the latest with the test.
type app struct {
	w       *world
	command *exec.Cmd
	console string // the file that gets its output
	ended   chan struct{}
}

// launch starts the program and does not wait for it.
func (w *world) launch(args ...string) *app {
	w.Helper()
	console, err := os.CreateTemp(w.root, "console")
	w.must(err)
	defer console.Close()
	a := &app{w: w, command: exec.Command(program, args...), console: console.Name(), ended: make(chan struct{})}
	a.command.Dir, a.command.Env, a.command.Stdout, a.command.Stderr = w.home, w.env, console, console
	w.must(a.command.Start())
	go func() {
		defer close(a.ended)
		_ = a.command.Wait() // The status is kept in ProcessState.
	}()
	w.Cleanup(func() {
		a.kill()
		w.note("the console of yesman "+strings.Join(args, " "), a.output())
	})
	return a
}

// start is launch, and returns once the app takes requests.
func (w *world) start(args ...string) *app {
	w.Helper()
	a := w.launch(args...)
	w.eventually("the app takes requests", func() bool { return w.try(w.home, "status").status == 0 })
	return a
}

// startHeadless starts the app with these settings, and without notifications,
// which on Windows and macOS would reach the real desktop.
func (w *world) startHeadless(settings ...string) *app {
	w.Helper()
	w.configure(append([]string{`notifications = "off"`}, settings...)...)
	return w.start("run", "--headless")
}

func (a *app) output() string { return a.w.read(a.console) }

func (a *app) awaitOutput(text string) {
	a.w.Helper()
	a.w.eventually("the app prints "+text, func() bool { return strings.Contains(a.output(), text) })
}

func (a *app) kill() {
	_ = a.command.Process.Kill() // It may have ended.
	<-a.ended
}

func (a *app) hasEnded() bool {
	select {
	case <-a.ended:
		return true
	default:
		return false
	}
}

func (a *app) awaitCleanExit() {
	a.w.Helper()
	a.w.eventually("the app ends", a.hasEnded)
	if state := a.command.ProcessState; !state.Success() {
		a.w.Fatalf("the app ended with %s", state)
	}
}
