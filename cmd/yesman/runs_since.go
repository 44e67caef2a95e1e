package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/internal/run"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// longestRun is how much further back the history is read, so that a run which began earlier is counted whole.
const longestRun = 24 * time.Hour

// figures lies one level down in a report, so that the status's key "asked" hides its own.
type figures struct{ history.Run }

// runReport has the keys of "yesman runs --json", and those of a summary.
type runReport struct {
	api.Run
	figures
	Ended   time.Time         `json:"ended,omitzero"` // missing while the app lists the run as alive
	Unasked int               `json:"unasked"`
	Losses  []checkpoint.Loss `json:"losses"`
	// UndoneAt is when an undo that still stands last took back some or all of it.
	UndoneAt time.Time `json:"undone_at,omitzero"`

	isListed, hasCheckpoint bool
}

func reportRunsSince(cmd *cobra.Command, since time.Time, workspace string, asJSON bool) error {
	dirs, err := reachedDirs(cmd, "runs")
	if err != nil {
		return err
	}
	var collector run.Collector
	skipped, err := history.Each(dirs.State, history.Filter{Since: since.Add(-longestRun)}, func(records []history.Record) error {
		for i := range records {
			collector.Add(&records[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	if skipped > 0 {
		warn(cmd, "skipped "+text.Count(skipped, "damaged line"))
	}
	reports := runReports{byID: map[string]*runReport{}}
	for _, summary := range collector.Runs {
		reports.addSummary(summary)
	}
	store := checkpoint.Open(dirs.State)
	saved, listErr := store.List(checkpoint.Filter{Since: since.Add(-longestRun)})
	for _, c := range saved {
		reports.addCheckpoint(c)
	}
	for _, listed := range statusIfAny(cmd).Runs {
		reports.addListed(listed)
	}
	list := reports.selected(since, workspace)
	if err := cmp.Or(listErr, addChanges(cmd.Context(), store, list)); err != nil {
		warn(cmd, "changes and losses may be missing: "+text.Visible(err.Error()))
	}
	switch {
	case asJSON:
		return text.WriteJSON(cmd.OutOrStdout(), orEmpty(list))
	case len(list) == 0:
		return say(cmd, "No run has left a record since "+clockTime(since)+".")
	}
	return printRunReports(cmd.OutOrStdout(), list)
}

// runReports gathers what the history, the store and the app each know of the runs.
type runReports struct {
	list []*runReport
	byID map[string]*runReport
}

func (all *runReports) addSummary(s *run.Summary) *runReport {
	r := &runReport{figures: figures{s.Run}, Ended: s.Ended, Unasked: s.Unasked, Losses: []checkpoint.Loss{}}
	r.Run = api.Run{
		ID: s.Conversation, RunID: s.ID, Agent: s.Agent, Workspace: s.Workspace, Title: s.Title, Asked: s.Asked,
		State: api.RunState(s.State), Since: s.Ended, Started: s.Started, Text: s.LastCommand, Error: s.Error,
	}
	all.list = append(all.list, r)
	all.byID[s.ID] = r
	return r
}

// report returns the report of a run that may have left no record, as one that only edits does until it ends.
func (all *runReports) report(first history.Record) *runReport {
	if r := all.byID[first.RunID]; r != nil {
		return r
	}
	summary := run.NewSummary(&first)
	summary.Add(&first)
	return all.addSummary(summary)
}

func (all *runReports) addCheckpoint(c checkpoint.Checkpoint) {
	if c.Run == "" || c.Kind == checkpoint.KindUndo {
		return
	}
	r := all.report(history.Record{RunID: c.Run, Conversation: c.Conversation, Workspace: c.Workspace, Agent: c.Agent, Time: c.Time})
	r.Asked = cmp.Or(r.Asked, c.Asked)
	r.hasCheckpoint = r.hasCheckpoint || !c.IsEmpty() || c.Open
	if c.UndoneAt.After(r.UndoneAt) {
		r.UndoneAt = c.UndoneAt
	}
	if r.State == api.RunState(run.Idle) && r.hasCheckpoint {
		r.State = api.RunState(run.Unfinished)
	}
	if r.State == api.RunState(run.Unfinished) && c.Time.After(r.Ended) {
		r.Ended = c.Time
	}
}

func (all *runReports) addListed(listed api.Run) {
	r := all.report(history.Record{RunID: listed.RunID, Time: listed.Since})
	listed.Asked = cmp.Or(listed.Asked, r.Asked)
	r.Run = listed
	r.isListed = true
	if listed.IsAlive() {
		r.Ended = time.Time{}
		r.Seconds = int(time.Since(listed.Started).Seconds())
	}
}

// selected returns, oldest first, the runs that went on after a time or that the app still lists.
func (all *runReports) selected(since time.Time, workspace string) []*runReport {
	list := slices.DeleteFunc(slices.Clone(all.list), func(r *runReport) bool {
		return !r.isListed && r.Ended.Before(since) || workspace != "" && !history.IsWorkspace(r.Workspace, workspace)
	})
	slices.SortStableFunc(list, func(a, b *runReport) int { return a.Started.Compare(b.Started) })
	var workspaces []string
	for _, r := range list {
		if r.Workspace != "" && !slices.Contains(workspaces, r.Workspace) {
			workspaces = append(workspaces, r.Workspace)
		}
	}
	names := paths.Names(workspaces, history.GlobalName)
	for _, r := range list {
		r.WorkspaceName = history.GlobalName
		if i := slices.Index(workspaces, r.Workspace); i >= 0 {
			r.WorkspaceName = names[i]
		}
		if r.Seconds == 0 && !r.Ended.IsZero() {
			r.Seconds = int(r.Ended.Sub(r.Started).Seconds())
		}
	}
	return list
}

// addChanges gives each run its losses as they stand now, and counts the changes of one whose end was not seen.
func addChanges(ctx context.Context, store *checkpoint.Store, list []*runReport) error {
	losses, failure := store.Losses(ctx, checkpoint.Filter{})
	byRun := map[string][]checkpoint.Loss{}
	for _, loss := range losses {
		byRun[loss.Run] = append(byRun[loss.Run], loss)
	}
	for _, r := range list {
		if !r.hasCheckpoint {
			continue
		}
		if own := byRun[r.RunID]; len(own) > 0 {
			r.Losses = own
			r.Lost = 0
		}
		for _, loss := range r.Losses {
			r.Lost += loss.Missing
		}
		if r.Unseen == "" {
			continue
		}
		changes, err := store.Changes(ctx, checkpoint.Selection{ID: r.RunID, Run: true, Workspace: r.Workspace})
		failure = cmp.Or(failure, err)
		files := slices.DeleteFunc(changes, func(c checkpoint.Change) bool { return c.Folder || c.Git != "" })
		r.FilesChanged = max(r.FilesChanged, len(files))
	}
	return failure
}

func printRunReports(out io.Writer, list []*runReport) error {
	var lines []string
	var listed []api.Run
	for _, r := range list {
		lines = append(append(lines, r.lines()...), "")
		if r.isListed {
			listed = append(listed, r.Run)
		}
	}
	lines = append(lines, runAdvice(listed)...)
	if slices.ContainsFunc(list, func(r *runReport) bool { return r.hasCheckpoint }) {
		lines = append(lines, "See what a run changed with 'yesman diff RUN', and take it back with 'yesman undo RUN'.")
	}
	_, err := fmt.Fprintln(out, strings.TrimRight(strings.Join(lines, "\n"), "\n"))
	return err
}

func (r *runReport) lines() []string {
	const maxProse = 300
	when := "Since " + clockTime(r.Started)
	if !r.Ended.IsZero() {
		when = clockTime(r.Started) + " to " + clockTime(r.Ended)
	}
	lines := []string{text.Line(fmt.Sprintf("%s  %s  %s", when, wording.WithAgent(r.WorkspaceName, r.Agent), r.stateName()), 0)}
	add := func(label, words string) {
		if words != "" {
			lines = append(lines, fmt.Sprintf("  %-7s %s", label, text.Line(strings.Join(strings.Fields(words), " "), maxProse)))
		}
	}
	add("Asked", cmp.Or(r.Asked, r.Title))
	add("Did", r.String())
	if r.Unasked > 0 {
		add("Note", text.Count(r.Unasked, "command")+" "+wording.Unasked.Lower())
	}
	if r.isListed {
		add("Now", runDetail(r.Run))
		add("ID", r.ID)
	} else {
		add("Error", r.Error)
	}
	add("Said", r.Said)
	for _, loss := range r.Losses {
		if loss.Missing > 0 {
			add("Lost", text.Line(loss.Text, maxTitleWidth)+": "+loss.Summary)
		}
	}
	if !r.UndoneAt.IsZero() {
		add("Undo", "Used at "+clockTime(r.UndoneAt))
	}
	if r.hasCheckpoint {
		add("Run", r.RunID)
	}
	return lines
}

func (r *runReport) stateName() string {
	if r.isListed {
		return wording.Run(r.State).Name
	}
	return wording.Ending(&run.Summary{State: run.Ending(r.State), Run: r.figures.Run}).Name
}
