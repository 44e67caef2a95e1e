package app

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/ui/alert"
	"yesman/internal/ui/text"
)

const (
	maxEventLine = 300
	alertsFail   = "An alert did not reach you"
)

// dispatch hands an event to each consumer's queue.
func (a *app) dispatch(event api.Event) {
	switch event.Notice {
	case api.Exited:
		a.recorder.events.Push(event) // It shares the queue so that it comes after its record.
		return
	case 0:
		a.recorder.events.Push(event)
	}
	a.printEvent(event)
	if (event.NeedsPerson || event.Notice == api.LargeLoss) && !event.Quiet && len(a.settings.Load().OnAttention) > 0 {
		a.alerts.Push(event)
	}
	a.notify(event)
}

// printEvent writes a line to the log and, where there is no tray, to the console.
func (a *app) printEvent(event api.Event) {
	label := eventLabel(event)
	shown := text.MaskedLine(event.Text, maxEventLine)
	a.log.Info(label, "workspace", event.WorkspaceName, "kind", event.Kind, "text", shown, "rule", event.Rule)
	if !a.Headless && !a.Simulated {
		return
	}
	workspace := text.Line(cmp.Or(event.WorkspaceName, "YesMan"), 0)
	line := fmt.Sprintf("%s  %-9s %s  %s", event.Time.Format(time.TimeOnly), label, workspace, shown)
	if why := cmp.Or(event.Error, event.Reason); why != "" {
		line += "  (" + text.MaskedLine(why, maxEventLine) + ")"
	}
	a.say(line)
}

var noticeLabels = map[api.Notice]string{api.Reminder: "reminder", api.LargeLoss: "warning", api.AwayEnded: "away-ended", api.RunsUnasked: "advice"}

func eventLabel(event api.Event) string {
	if event.IsDead() {
		event.Outcome = history.Dead
	}
	return cmp.Or(noticeLabels[event.Notice], string(event.Outcome))
}

// runAlerts runs the person's on_attention program, one event at a time.
func (a *app) runAlerts(ctx context.Context) {
	a.alerts.Drain(ctx, func(events []api.Event) {
		for _, event := range events {
			if program := a.settings.Load().OnAttention; len(program) > 0 && ctx.Err() == nil {
				a.engine.Report(alertsFail, alert.Run(ctx, program, event))
			}
		}
	})
}
