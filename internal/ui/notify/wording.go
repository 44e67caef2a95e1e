package notify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/secret"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// maxQuote cuts an agent's text, so that the reason after it stays in sight.
const maxQuote = 160

func quote(words string) string { return text.MaskedLine(words, maxQuote) }

// compose leaves out the lines that are empty.
func compose(title string, lines ...string) Message {
	return Message{Title: title, Body: strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")}
}

func (m Message) with(buttons ...Button) Message {
	m.Buttons = append(m.Buttons, buttons...)
	return m
}

func (m Message) withIf(works bool, button Button) Message {
	if !works {
		return m
	}
	return m.with(button)
}

// workspaceOf names an event's workspace, and its agent.
func workspaceOf(event api.Event) string { return wording.WithAgent(event.WorkspaceName, event.Agent) }

func sandboxNote(event api.Event) string {
	if event.LeavesSandbox {
		return "It asks to leave the sandbox."
	}
	return ""
}

// wordReport words an event that asks nothing of the person, if it is worth a notification.
func wordReport(event api.Event) (m Message, ok bool) {
	switch {
	case event.Notice == api.AwayEnded:
		m = compose("Away has ended", event.Text).with(pageButton("Open", ""))
		m.Tag = "away"
	case event.Outcome == history.Rejected:
		m = compose(wording.Rejected.Name+" in "+workspaceOf(event), quote(cmp.Or(event.Part, event.Text)),
			"Nobody settled it in time, so the agent was told to skip it.", sandboxNote(event))
	case event.Kind == history.KindRun && event.Outcome == history.Finished && event.Error == "":
		m = compose("Run "+wording.Outcome(&event.Record).Lower()+" in "+workspaceOf(event), runTitle(event), runFigures(event), lastWords(event))
	default:
		return Message{}, false
	}
	return m, true
}

func runTitle(event api.Event) string { return quote(cmp.Or(event.Text, event.Title)) }

func runFigures(event api.Event) string {
	if event.Run == nil {
		return ""
	}
	return event.Run.String()
}

func lastWords(event api.Event) string {
	if event.Run == nil || strings.TrimSpace(event.Run.Said) == "" {
		return ""
	}
	// It is prose, so its line breaks need not show. Some secrets are known by their lines, so masking comes first.
	return "“" + text.Line(strings.Join(strings.Fields(secret.Mask(event.Run.Said)), " "), maxQuote) + "”"
}

// wordLoss offers no Undo for files that have no copy.
func wordLoss(event api.Event, status api.Status) Message {
	loss, open := lossOf(status, event.Checkpoint), "Undo…"
	if loss.NoCopy > 0 && loss.NoCopy == loss.Files {
		open = "Open"
	}
	return compose("Files lost in "+workspaceOf(event), quote(event.Text), safeLine(event.Reason)).
		with(pageButton(open, api.AtCheckpoint(event.Checkpoint))).withIf(loss.ID != "", Button{"Dismiss", Action{Dismiss, loss.ID}})
}

// wordNeed words an event that needs the person. The status tells which buttons can work.
func wordNeed(event api.Event, about subject, status api.Status, now time.Time) Message {
	var m Message
	switch about.kind {
	case aboutPrompt:
		m = wordPrompt(event, status, now)
	case aboutStall:
		m = compose(wording.Stalled.Name+" in "+workspaceOf(event)+": needs you", runTitle(event), safeLine(event.Reason)).
			withIf(runOf(status, about.id).Can.Stop, Button{"Stop", Action{Stop, about.id}}).with(pageButton("Open", api.AtRun(about.id)))
	case aboutUnasked:
		m = compose(wording.RunsUnasked(event.Agent), event.Reason).with(pageButton("Open", ""))
	case aboutDeath:
		m = wordDeath(event, status, now)
	case aboutUnguarded:
		m = wordUnguarded(event, status)
	case aboutLoss:
		m = wordLoss(event, status)
	case aboutQuota:
		m = compose("Quota used up", quote(event.Text), event.Reason).with(pageButton("Open", ""))
	case aboutProblem:
		m = compose("YesMan has a problem", event.Text).with(pageButton("Open", ""))
	}
	if event.Notice == api.Reminder {
		m.Title = "Reminder: " + m.Title
	}
	m.Urgent, m.Tag, m.Followed = true, about.tag(), about.isListed(status)
	return m
}

func wordPrompt(event api.Event, status api.Status, now time.Time) Message {
	title, open := workspaceOf(event)+" needs you", "Open"
	prompt, listed := status.FindPending(event.ID)
	rejectable := prompt.Answerable || prompt.RejectOnly
	switch agent.Kind(event.Kind) {
	case agent.KindCommand:
		title = wording.Held.Name + " in " + workspaceOf(event) + ": needs you"
	case agent.KindPlan:
		// Rejecting a plan with no reason would only drop it from the list.
		title, open, rejectable = "A plan in "+workspaceOf(event)+" needs you", "Review…", false
	case agent.KindQuestion:
		title, rejectable = "A question in "+workspaceOf(event)+" needs you", false
		if len(prompt.Questions) > 0 {
			open = "Answer…"
		}
	}
	if event.Outcome == history.Failed {
		title, rejectable = "Cannot answer in "+workspaceOf(event), false
	}
	var waited string
	if event.Notice == api.Reminder && listed {
		waited = "It has waited since " + text.Clock(prompt.Since, now) + "."
	}
	m := compose(title, quote(cmp.Or(event.Part, event.Text)), safeLine(event.Reason), sandboxNote(event), waited, wording.Deadline(prompt, now))
	return m.withIf(rejectable, Button{"Reject", Action{Reject, event.ID}}).with(pageButton(open, api.AtPrompt(event.ID)))
}

func wordDeath(event api.Event, status api.Status, now time.Time) Message {
	id := event.Conversation
	run := runOf(status, id)
	var outlook string
	if run.Resumes.After(now) {
		outlook = "The quota resets at " + text.Clock(run.Resumes, now) + "."
	}
	return compose("Run "+wording.Dead.Lower()+" in "+workspaceOf(event), runTitle(event), quote(event.Error), outlook, runFigures(event)).
		withIf(run.Can.Send, Button{"Continue", Action{Continue, id}}).with(pageButton("Open", api.AtRun(id)), Button{"Dismiss", Action{Dismiss, id}})
}

// wordUnguarded offers three buttons at most, as GNOME shows no more.
func wordUnguarded(event api.Event, status api.Status) Message {
	m := compose(wording.Unguarded.Name+" in "+workspaceOf(event)+": needs you", quote(cmp.Or(event.Part, event.Text)),
		wording.Agent(event.Agent)+" ran it without asking. The guard would have held it.", safeLine(event.Reason))
	// The event may be a subagent's, so its run is found by the run's own id.
	if i := slices.IndexFunc(status.Runs, func(run api.Run) bool { return run.RunID == event.RunID && run.IsAlive() }); i >= 0 {
		m = m.withIf(status.Runs[i].Can.Stop, Button{"Stop", Action{Stop, status.Runs[i].ID}})
	}
	open := pageButton("Open", "")
	if event.Checkpoint != "" {
		open = pageButton("Undo…", api.AtCheckpoint(event.Checkpoint))
	}
	return m.with(open, Button{"Dismiss", Action{Dismiss, event.ID}})
}
