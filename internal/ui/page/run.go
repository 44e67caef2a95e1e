package page

import (
	"cmp"

	"yesman/internal/checkpoint"
	"yesman/internal/history"
	"yesman/internal/run"
)

// listedRun is a run's summary, with what only the page says of it.
type listedRun struct {
	run.Summary
	Undone  bool `json:"undone"`   // the person took something back
	OfNight bool `json:"of_night"` // it counts in the night's sentence
}

// listRuns adds to the history's summaries what the checkpoints know, and the runs that
// only they know: one that has made nothing but edits may have no record yet.
func listRuns(summaries []*run.Summary, checkpoints []checkpoint.Checkpoint) []*listedRun {
	runs := each(summaries, func(s *run.Summary) *listedRun { return &listedRun{Summary: *s} })
	byID := map[string]*listedRun{}
	for _, r := range runs {
		byID[r.ID] = r
	}
	for _, step := range checkpoints {
		if step.Run == "" || step.Kind == checkpoint.KindUndo {
			continue
		}
		if byID[step.Run] == nil && !step.IsEmpty() {
			first := history.Record{Time: step.Time, RunID: step.Run, Conversation: step.Conversation, Workspace: step.Workspace}
			byID[step.Run] = &listedRun{Summary: *run.NewSummary(&first)}
			runs = append(runs, byID[step.Run])
		}
		if r := byID[step.Run]; r != nil {
			r.add(step)
		}
	}
	return runs
}

func (r *listedRun) add(step checkpoint.Checkpoint) {
	r.Asked = cmp.Or(r.Asked, step.Asked)
	r.Agent = cmp.Or(r.Agent, step.Agent)
	r.Undone = r.Undone || !step.UndoneAt.IsZero()
	if r.State == run.Idle && !step.IsEmpty() {
		r.State = run.Unfinished
	}
	if r.State == run.Unfinished {
		r.Started = earlier(r.Started, step.Time)
		r.Ended = later(r.Ended, step.Time)
	}
}

func shownSummary(r *listedRun) listedRun {
	shown := *r
	shown.Workspace = idOf(r.Workspace)
	apply(maskedLine, &shown.Conversation, &shown.Title, &shown.LastCommand, &shown.WaitsFor)
	apply(masked, &shown.Error, &shown.Asked, &shown.Said, &shown.Unseen)
	return shown
}
