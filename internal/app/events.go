package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"yesman/internal/attention"
	"yesman/internal/config"
	"yesman/internal/display"
	"yesman/internal/history"
	"yesman/internal/notify"
	"yesman/lsclient"
	"yesman/watcher"
)

const maxEventLine = 300

// dispatch hands an event to each consumer's queue.
func (a *app) dispatch(event watcher.Event) {
	a.records.Push(event.Record)
	text := display.MaskedLine(event.Text, maxEventLine)
	a.log.Info(string(event.Outcome), "workspace", event.WorkspaceName, "kind", event.Kind, "text", text, "rule", event.Rule)
	if a.Headless || a.Simulated {
		where := display.Line(cmp.Or(event.WorkspaceName, "YesMan"), 0)
		line := fmt.Sprintf("%s  %-9s %s  %s", event.Time.Format(time.TimeOnly), event.Outcome, where, text)
		if event.Reason != "" {
			line += "  (" + display.MaskedLine(event.Reason, maxEventLine) + ")"
		}
		a.say(line)
	}
	if event.Quiet {
		return
	}
	if event.NeedsPerson() && len(a.settings.Load().OnAttention) > 0 {
		a.alerts.Push(event.Record)
	}
	if a.notifications != nil && event.By != watcher.ByUser {
		notifyOf(event, a.settings.Load().Notifications, a.notifications)
	}
}

type notifier interface {
	Accepted(workspace, command, note string)
	Tell(notify.Message)
}

func notifyOf(event watcher.Event, setting config.Notifications, to notifier) {
	var sandbox string
	if event.LeavesSandbox {
		sandbox = "It asks to leave the sandbox."
	}
	needed := event.NeedsPerson() || event.Outcome == history.Rejected
	switch {
	case setting == config.NotifyOff, setting == config.NotifyAttention && !needed, event.Outcome == history.Unconfirmed:
	case event.Outcome == history.Accepted:
		to.Accepted(event.WorkspaceName, event.Text, sandbox)
	default:
		title, lines := describe(event)
		to.Tell(notify.Message{Title: title, Body: strings.TrimSpace(strings.Join(append(lines, sandbox), "\n")), Urgent: event.NeedsPerson()})
	}
}

// describe words an event that is not an accept. Agent text is cut first, so
// that the reason after it is never pushed out of sight.
func describe(event watcher.Event) (title string, lines []string) {
	const maxSubject = 160
	subject := display.MaskedLine(cmp.Or(event.Part, event.Text), maxSubject)
	switch {
	case event.Kind == watcher.KindProblem:
		return "YesMan has a problem", []string{event.Text}
	case event.Kind == watcher.KindQuota:
		return "Quota used up", []string{subject, event.Reason}
	case event.Kind == watcher.KindRun && event.Error != "":
		return "Run ended on an error in " + event.WorkspaceName, []string{subject, display.MaskedLine(event.Error, maxSubject), event.Run.String()}
	case event.Kind == watcher.KindRun:
		return "Run finished in " + event.WorkspaceName, []string{subject, event.Run.String()}
	case event.Outcome == history.Rejected:
		return "Rejected in " + event.WorkspaceName, []string{subject, "Nobody settled it in time, so the agent was told to skip it."}
	case event.Outcome == history.Failed:
		return "Cannot answer in " + event.WorkspaceName, []string{subject, event.Reason}
	case event.Kind == string(lsclient.KindCommand):
		return "Held in " + event.WorkspaceName + ": needs you", []string{subject, event.Reason}
	}
	return event.WorkspaceName + " needs you", []string{subject, event.Reason}
}

// runAlerts runs the person's on_attention program, one event at a time.
func (a *app) runAlerts(ctx context.Context) {
	a.alerts.Drain(ctx, func(records []history.Record) {
		for _, record := range records {
			if program := a.settings.Load().OnAttention; len(program) > 0 && ctx.Err() == nil {
				a.engine.Report(alertsFail, attention.Run(ctx, program, record))
			}
		}
	})
}

const alertsFail = "An alert did not reach you"
