package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"yesman/internal/api/socket"
	"yesman/internal/platform/paths"
	"yesman/lsclient"
	"yesman/lsclient/sim"
)

const (
	home = "/home/dev"
	// command gives the guard a chain, a pipe and a delete to think about.
	command  = "rm -rf dist && npm run build 2>&1 | tail -n 20"
	warmUp   = 3 * time.Second
	patience = 10 * time.Second
)

func workspace(n int) string { return home + "/project-" + strconv.Itoa(n) }

// startServer starts a server whose conversations are named 0, 1, 2 and so on after a prefix.
func (b *bench) startServer(prefix string, conversations, workspaces int, idle bool) (*sim.Process, error) {
	server, err := sim.Spawn(sim.Options{Home: home, Folders: []string{workspace(0)}})
	if err != nil {
		return nil, err
	}
	b.stops = append(b.stops, server.Kill)
	all := make([]sim.Conversation, conversations)
	for i := range all {
		all[i] = sim.Conversation{
			ID: prefix + strconv.Itoa(i), Title: "Add pagination to the orders endpoint",
			Folders: []string{workspace(i % workspaces)}, Idle: idle, Age: time.Hour,
		}
	}
	server.Put(all...)
	return server, server.Err()
}

// startApp starts the program headless with its default settings: guard and history on.
func (b *bench) startApp(stderr io.Writer, environment ...string) (process, error) {
	dir, err := b.tempDir()
	if err != nil {
		return 0, err
	}
	b.appHome = dir
	app := exec.Command(b.program, "run", "--headless")
	app.Stderr = stderr
	app.Env = append(os.Environ(), paths.HomeVariable+"="+dir, lsclient.ScopeVariable+"="+strconv.Itoa(os.Getpid()),
		"DBUS_SESSION_BUS_ADDRESS=unix:path="+dir+"/no-bus")
	// The app mends the hooks that it finds, so it must not find the user's.
	app.Env = append(app.Env, "HOME="+filepath.Join(dir, "home"), "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME=", "OPENCODE_CONFIG_DIR=")
	app.Env = append(app.Env, environment...)
	if err := b.start(app); err != nil {
		return 0, err
	}
	time.Sleep(warmUp)
	return process(app.Process.Pid), nil
}

// awaitPending returns once the app lists this many prompts.
func (b *bench) awaitPending(count int) error {
	client := socket.Client{RunDir: paths.Under(b.appHome).Run}
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Second) {
		status, err := client.Status(context.Background())
		if len(status.Pending) == count {
			return nil
		}
		if time.Now().After(deadline) {
			return errors.Join(fmt.Errorf("%d prompts are pending, not %d", len(status.Pending), count), err)
		}
	}
}

func (b *bench) start(program *exec.Cmd) error {
	if err := program.Start(); err != nil {
		return err
	}
	b.stops = append(b.stops, func() { _, _ = program.Process.Kill(), program.Wait() })
	return nil
}

// awaitAnswers returns the answers from the nth on, once there are count, all of them taken.
func awaitAnswers(server *sim.Process, n, count int) (answers []sim.Answer, err error) {
	for len(answers) < count {
		more := server.Answers(n+len(answers), patience)
		if len(more) == 0 {
			return nil, errors.Join(fmt.Errorf("%d of %d prompts were not answered", count-len(answers), count), server.Err())
		}
		answers = append(answers, more...)
	}
	for _, answer := range answers {
		if answer.Refusal != "" {
			return nil, fmt.Errorf("an answer was wrong or came twice: %s", answer.Refusal)
		}
	}
	return answers, nil
}
