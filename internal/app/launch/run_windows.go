package launch

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// handOver waits for the agent, since Windows cannot replace a process.
func handOver(path string, argv, env []string) (int, error) {
	agent := &exec.Cmd{Path: path, Args: argv, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".cmd" || extension == ".bat" {
		if err := throughCmd(agent); err != nil {
			return 0, err
		}
	}
	// The console sends Ctrl+C to the agent too. Were this process to end on it,
	// the shell would take the keyboard back from an agent that carries on.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	err := agent.Run()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// throughCmd starts cmd.exe outright. Windows would do so by itself, but with
// arguments that are not quoted for it.
func throughCmd(agent *exec.Cmd) error {
	line, err := batchCommandLine(filepath.Clean(agent.Path), agent.Args[1:])
	if err != nil {
		return err
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	agent.Path = filepath.Join(system, "cmd.exe")
	agent.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return nil
}
