package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"gopkg.in/natefinch/lumberjack.v2"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/platform/backlog"
)

// The log is at most (logBackups + 1) * logMegabytes.
const (
	logMegabytes = 2
	logBackups   = 2
)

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
	const subject = "Records are being lost"
	writer := history.NewWriter(a.Dirs.State)
	defer writer.Close()
	a.engine.Report(subject, writer.Append()) // Drops the months past their time.
	a.records.Drain(ctx, func(events []api.Event) {
		a.engine.Report(subject, record(writer, events))
		a.page.HistoryChanged()
	})
}

// record writes events to the history, and each exit code after the records before it.
func record(writer *history.Writer, events []api.Event) error {
	var records []history.Record
	var failure error
	for _, event := range events {
		if event.Notice != api.Exited {
			records = append(records, event.Record)
			continue
		}
		failure, records = cmp.Or(failure, writer.Append(records...)), nil
		// The record may have been deleted, or the command may have run before YesMan started.
		if err := writer.Amend(event.ID, *event.ExitCode); !errors.Is(err, history.ErrNoRecord) {
			failure = cmp.Or(failure, err)
		}
	}
	return cmp.Or(failure, writer.Append(records...))
}

// say prints a line without waiting for the terminal.
func (a *app) say(line string) { a.consoleLines.Push(line) }

func (a *app) writeConsole(ctx context.Context) {
	a.consoleLines.Drain(ctx, func(lines []string) { fmt.Fprintln(a.Console, strings.Join(lines, "\n")) })
}
