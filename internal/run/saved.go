package run

import (
	"yesman/internal/agent"
	"yesman/internal/secret"
)

// Saved is a run that is dead, or waits for a retry or a reset, as it is kept through a restart.
// The history cannot stand in for it, as that knows neither Away's plan nor what was dismissed.
type Saved struct {
	Summary Summary `json:"summary"`
	Counts  Counts  `json:"counts"`
	Death   Death   `json:"death"`
	Retries retries `json:"retries"`

	HasEnded    bool `json:"has_ended,omitempty"`
	HasNews     bool `json:"has_news,omitempty"`
	SeenRunning bool `json:"seen_running,omitempty"`
	Stopped     bool `json:"stopped,omitempty"`
}

// Save returns what a restart must keep of the run, or false if it is not dead.
func (r *Run) Save(top Member, name agent.Name, workspace string, counts Counts) (Saved, bool) {
	if !r.IsDead() {
		return Saved{}, false
	}
	saved := Saved{
		Summary: r.summary, Counts: counts, Death: r.death.Death, Retries: r.retries,
		HasEnded: r.hasEnded, HasNews: r.hasNews, SeenRunning: r.seenRunning, Stopped: r.stopped,
	}
	saved.Summary.Conversation = top.ID
	saved.Summary.Agent = name
	saved.Summary.Title = top.Title
	saved.Summary.Workspace = workspace
	saved.Death.Tried = saved.Death.Tried || top.Acting // A message that is on its way may arrive.
	return saved, true
}

// Masked returns s as it may be stored.
func (s Saved) Masked() Saved {
	for _, text := range []*string{&s.Summary.Title, &s.Summary.Asked, &s.Summary.LastCommand, &s.Death.Error} {
		*text = secret.Mask(*text)
	}
	return s
}

// Restore returns the run as it was saved. Nothing is due until its agent has had time to show it again.
func (s Saved) Restore(now Now) *Run {
	r := New(s.Summary.ID, s.Summary.Started)
	r.summary = s.Summary
	r.latest = s.Summary.LastCommand
	r.live = !s.Death.Told
	r.hasEnded = s.HasEnded
	r.hasNews = s.HasNews
	r.seenRunning = s.SeenRunning
	r.stopped = s.Stopped
	r.ending = s.Death.Key
	r.retries = s.Retries
	r.death = &death{Death: s.Death, restored: true, graceUntil: now.Awake.Add(returnTime)}
	return r
}
