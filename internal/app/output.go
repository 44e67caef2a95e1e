package app

import (
	"context"
	"fmt"
	"io"
	"strings"

	"gopkg.in/natefinch/lumberjack.v2"

	"yesman/internal/backlog"
	"yesman/internal/history"
)

// The log is at most (logBackups + 1) * logMegabytes.
const (
	logMegabytes = 2
	logBackups   = 2
)

// lineWriter lets slog write while the engine's mutex is held, without waiting for a disk.
type lineWriter struct{ lines *backlog.Backlog[string] }

func (w lineWriter) Write(line []byte) (int, error) {
	w.lines.Push(string(line))
	return len(line), nil
}

func (a *app) writeLog(ctx context.Context) {
	file := &lumberjack.Logger{Filename: a.Dirs.LogFile(), MaxSize: logMegabytes, MaxBackups: logBackups}
	defer file.Close()
	a.logLines.Drain(ctx, func(lines []string) {
		var err error
		for i := 0; i < len(lines) && err == nil; i++ {
			_, err = io.WriteString(file, lines[i])
		}
		a.engine.Report("The log cannot be written", err)
	})
}

func (a *app) writeHistory(ctx context.Context) {
	const subject = "Records are being lost"
	writer := history.NewWriter(a.Dirs.State)
	defer writer.Close()
	a.engine.Report(subject, writer.Append()) // Drops the months past their time.
	a.records.Drain(ctx, func(records []history.Record) {
		a.engine.Report(subject, writer.Append(records...))
		a.page.HistoryChanged()
	})
}

// say prints a line without waiting for the terminal.
func (a *app) say(line string) { a.consoleLines.Push(line) }

func (a *app) writeConsole(ctx context.Context) {
	a.consoleLines.Drain(ctx, func(lines []string) { fmt.Fprintln(a.Console, strings.Join(lines, "\n")) })
}
