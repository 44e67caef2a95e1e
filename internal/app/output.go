package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"yesman/internal/platform/backlog"
	"yesman/internal/platform/crash"
	"yesman/internal/secret"
)

// The log is at most (logBackups + 1) * logMegabytes.
const (
	logMegabytes = 2
	logBackups   = 2
)

// crashShown outlasts a night, so that the person sees it in the morning.
const crashShown = 12 * time.Hour

// lineWriter lets slog write without waiting for a disk.
type lineWriter struct{ lines *backlog.Backlog[string] }

func (w lineWriter) Write(line []byte) (int, error) {
	w.lines.Push(string(line))
	return len(line), nil
}

func (a *app) writeLog(ctx context.Context) {
	file := &lumberjack.Logger{Filename: a.Dirs.LogFile(), MaxSize: logMegabytes, MaxBackups: logBackups}
	a.logLines.Drain(ctx, func(lines []string) {
		// The file is opened for each batch, so that the log goes on after it has been deleted.
		err := os.MkdirAll(a.Dirs.State, 0o700)
		for i := 0; i < len(lines) && err == nil; i++ {
			_, err = io.WriteString(file, lines[i])
		}
		a.engine.Report("The log cannot be written", errors.Join(err, file.Close()))
	})
}

func (a *app) writeHistory(ctx context.Context) {
	err := a.recorder.run(ctx, func(err error) {
		a.engine.Report("Records cannot be saved", err)
		a.page.HistoryChanged()
	})
	if err != nil {
		a.log.Error("the last records may be lost", "error", err)
	}
}

// keepCrashTrace has a fatal panic leave its trace, and tells of one that the last process left.
func (a *app) keepCrashTrace() {
	trace, err := crash.KeepTrace(filepath.Join(a.Dirs.State, "crash.log"))
	if err != nil {
		a.log.Warn("a crash would leave no trace", "error", err)
	}
	if trace == "" {
		return
	}
	const subject = "YesMan crashed when it last ran"
	a.log.Error("the last process crashed", "trace", secret.Mask(trace))
	a.engine.Report(subject, fmt.Errorf("prompts went unanswered until now. %s has the trace; please report it", a.Dirs.LogFile()))
	time.AfterFunc(crashShown, func() { a.engine.Report(subject, nil) })
}

// maskCause keeps a panic that quotes a command from logging its secrets.
func maskCause(_ []string, attribute slog.Attr) slog.Attr {
	if attribute.Key == "cause" {
		return slog.String(attribute.Key, secret.Mask(attribute.Value.String()))
	}
	return attribute
}

// say prints a line without waiting for the terminal.
func (a *app) say(line string) { a.consoleLines.Push(line) }

func (a *app) writeConsole(ctx context.Context) {
	a.consoleLines.Drain(ctx, func(lines []string) { fmt.Fprintln(a.Console, strings.Join(lines, "\n")) })
}
