package alert

import (
	"cmp"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// causeVariable repeats the key "event" for a script that reads no JSON. Text
// from an agent stays out of the environment, where cmd would expand it as code.
const causeVariable = "YESMAN_EVENT"

// cause is why the person is needed.
type cause string

// The causes, by their names in JSON.
const (
	hold      cause = "hold"
	question  cause = "question"
	plan      cause = "plan"
	stall     cause = "stall"
	dead      cause = "dead"
	unguarded cause = "unguarded"
	largeLoss cause = "large-loss"
	quota     cause = "quota"
	problem   cause = "problem"
)

var headlines = map[cause]string{
	hold:      "A prompt is held",
	question:  "A question waits",
	plan:      "A plan waits",
	stall:     "A run " + wording.Stalled.Lower(),
	dead:      "A run " + wording.Dead.Lower(),
	unguarded: "A command " + wording.Unguarded.Lower(),
	largeLoss: "Files were lost",
	quota:     "A quota is used up",
	problem:   "YesMan has a problem",
}

// alert is the program's input: a history record, and what that alone does not tell.
type alert struct {
	history.Record
	Cause    cause `json:"event"`
	Reminder bool  `json:"reminder"`
	// Message is one line for a phone.
	Message string `json:"message"`
}

func alertOf(event api.Event) alert {
	const maxSubject = 200
	a := alert{Record: event.Masked(), Cause: causeOf(event), Reminder: event.Notice == api.Reminder}
	if a.Reminder {
		a.Message = "Reminder: "
	}
	a.Message += headlines[a.Cause]
	if event.WorkspaceName != "" {
		a.Message += " in " + wording.WithAgent(text.MaskedLine(event.WorkspaceName, maxSubject), event.Agent)
	}
	if subject := cmp.Or(a.Error, a.Text); subject != "" {
		a.Message += ": " + text.Line(subject, maxSubject)
	}
	if a.Reason != "" && a.Cause != plan && a.Cause != question { // For these it only repeats the headline.
		a.Message += " (" + text.Line(a.Reason, maxSubject) + ")"
	}
	return a
}

func causeOf(event api.Event) cause {
	switch {
	case event.Notice == api.LargeLoss:
		return largeLoss
	case event.IsDead():
		return dead
	case event.Outcome == history.Stalled:
		return stall
	case event.Outcome == history.Ran:
		return unguarded
	case event.Kind == history.KindQuota:
		return quota
	case event.Outcome != history.Held:
		return problem
	case event.Kind == history.KindPlan:
		return plan
	case event.Kind == string(agent.KindQuestion):
		return question
	}
	return hold
}
