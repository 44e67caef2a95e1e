package track

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

const (
	// outputGap is the least time between two updates that differ only in output.
	outputGap = 500 * time.Millisecond
	// faultTime is longer than a server's patience, so that one that has hung as a whole is named first.
	faultTime = lsclient.Patience + 2*time.Second
)

// updateOf returns a conversation's update, and whether the observer should have it now.
func (t *Tracker) updateOf(c *conversation) (agent.Update, bool) {
	for _, p := range c.prompts {
		if p.movedOn && p.sending {
			return agent.Update{}, false // A prompt leaves the list only after its answer's reply.
		}
	}
	update := agent.Update{Conversation: t.viewOf(c), Finished: c.steps.finished, LateExits: c.steps.lateExits, Lapsed: c.lapsed}
	view := update.Conversation
	view.Window.Fits = nil
	if len(update.Finished)+len(update.LateExits)+len(update.Lapsed) == 0 && !c.reopened && reflect.DeepEqual(withoutOutput(view), withoutOutput(c.shown)) &&
		(reflect.DeepEqual(view, c.shown) || !t.hasCome(c, c.shownAt.Add(outputGap))) {
		return update, false
	}
	c.shown = view
	c.shownAt = time.Now()
	c.reopened = false
	c.steps.finished = nil
	c.steps.lateExits = nil
	c.lapsed = nil
	for i, step := range update.Finished {
		update.Finished[i].Edits = t.absolute(c, view.Home, step.Edits)
	}
	return update, true
}

func withoutOutput(view agent.Conversation) agent.Conversation {
	view.Changed = time.Time{}
	view.Underway = slices.Clone(view.Underway)
	for i := range view.Underway {
		view.Underway[i].Output = 0
		view.Underway[i].LastLine = ""
	}
	return view
}

func (t *Tracker) viewOf(c *conversation) agent.Conversation {
	view := agent.Conversation{
		ID: c.id, ParentID: c.parentID, Title: c.title, Folders: c.folders, Window: windowOf(c.windows),
		Home: c.shown.Home, Temp: c.shown.Temp, Server: c.shown.Server, Listed: len(c.copies) > 0, Changed: c.changedAt,
		LastMessage: c.messages.last, Request: c.messages.request(&c.steps), Ending: t.endingOf(c),
	}
	if lead := c.lead(); lead != nil {
		view.Home = lead.server.window.Home
		view.Server = lead.server.String()
		view.Temp = c.scratchFolders(lead.server)
		view.Running = lead.summary.Running || t.isAboutToGoOn(c, lead)
		view.HasSubagents = lead.summary.HasSubagents
		view.HasTasks = lead.summary.Tasks > 0
	}
	for _, k := range c.copies {
		view.Unread = view.Unread || c.followed && k.usable() && k.unread && (k.reading || k.schedule.wanted() || c.needsPolling(k))
		view.Fault = cmp.Or(view.Fault, t.faultOf(c, k))
	}
	for _, p := range c.prompts {
		if p.movedOn {
			continue
		}
		shown := *p.Prompt
		shown.Standing = t.standingOf(c, p)
		if c.parentID != "" {
			shown.Deadline = p.timesOutAt
		}
		view.Prompts = append(view.Prompts, shown)
	}
	slices.SortFunc(view.Prompts, func(a, b agent.Prompt) int { return cmp.Or(a.Index-b.Index, cmp.Compare(a.Key, b.Key)) })
	if c.lostAt < 0 {
		for _, step := range c.steps.underway {
			step.Edits = t.absolute(c, view.Home, step.Edits)
			view.Underway = append(view.Underway, step.Step)
			view.HasTasks = view.HasTasks || step.Background && view.Listed
		}
	}
	slices.SortFunc(view.Underway, func(a, b agent.Step) int { return a.Index - b.Index })
	return view
}

func windowOf(servers []*server) (window agent.Window) {
	var unnamed []lsclient.Process
	for _, s := range servers {
		window.Folders = append(window.Folders, s.window.Folders...)
		if len(s.window.Folders) == 0 {
			unnamed = append(unnamed, s.Process)
		}
	}
	if len(unnamed) > 0 {
		window.Fits = func(folder string) bool {
			return slices.ContainsFunc(unnamed, func(p lsclient.Process) bool { return p.ServesFolder(folder) })
		}
	}
	return window
}

func (t *Tracker) faultOf(c *conversation, k *serverCopy) string {
	if !k.running() || k.failingSince.IsZero() || !t.hasCome(c, k.failingSince.Add(faultTime)) ||
		slices.ContainsFunc(t.troubles, func(trouble agent.Trouble) bool { return trouble.Subject == k.server.String() }) {
		return ""
	}
	return string(k.failure)
}
