// Package wording has the one name of each state, for the page, the menu,
// notifications and the terminal. It has no state of its own.
package wording

import (
	"cmp"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/run"
)

// Tone says how a state should look where there is colour.
type Tone string

// The tones.
const (
	Plain Tone = "plain"
	Good  Tone = "good"
	Info  Tone = "info"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
)

// Term is what a state is called.
type Term struct {
	Name string `json:"name"`
	Tone Tone   `json:"tone"`
}

// Lower is the name as it stands inside a sentence or a table.
func (t Term) Lower() string {
	if t.Name == "" {
		return ""
	}
	return strings.ToLower(t.Name[:1]) + t.Name[1:]
}

// The terms that more than one table or sentence uses.
var (
	Accepted = Term{"Accepted", Good}
	Held     = Term{"Held", Warn}
	Rejected = Term{"Rejected", Bad}
	Finished = Term{"Finished", Good}
	Stalled  = Term{"Stalled", Warn}
	Dead     = Term{"Ended on an error", Bad}
	// Waits is a run whose turn has ended while a command of its own still runs, and Waited one of which nothing more was heard.
	Waits  = Term{"Waits for a command", Info}
	Waited = Term{"Still waited for a command", Plain}
	// Unasked is any command that ran without a prompt, and Unguarded one of those that the guard would have held.
	Unasked   = Term{"Ran unasked", Warn}
	Unguarded = Term{"Ran unguarded", Bad}
)

// Terms are the tables of names. The page gets them as JSON.
type Terms struct {
	States    map[api.State]Term       `json:"states"`
	Runs      map[api.RunState]Term    `json:"runs"`
	Endings   map[run.Ending]Term      `json:"endings"`
	Outcomes  map[history.Outcome]Term `json:"outcomes"`
	Undo      map[api.UndoState]Term   `json:"undo"`
	Agents    map[agent.Name]string    `json:"agents"`
	Unguarded Term                     `json:"unguarded"`
	Waits     Term                     `json:"waits"`
	Waited    Term                     `json:"waited"`
}

var (
	states = map[api.State]Term{
		api.NoAntigravity: {"Waiting for an agent", Plain},
		api.On:            {"On", Good},
		api.Paused:        {"Paused", Warn},
		api.NeedsYou:      {"Needs you", Info},
		api.Error:         {"Prompts are going unanswered", Bad},
	}
	runs = map[api.RunState]Term{
		api.RunWorking:  {"Working", Info},
		api.RunWaiting:  {"Waiting for you", Info},
		api.RunPlan:     {"Plan to review", Info},
		api.RunStalled:  Stalled,
		api.RunRetrying: {"Retrying", Warn},
		api.RunDead:     Dead,
	}
	endings = map[run.Ending]Term{
		run.Finished:   Finished,
		run.Failing:    {"The last command failed", Warn},
		run.Dead:       Dead,
		run.Stopped:    {"You stopped it", Plain},
		run.Idle:       {"No command ran", Plain},
		run.Unfinished: {"YesMan did not see its end", Plain},
	}
	outcomes = map[history.Outcome]Term{
		history.Accepted:          Accepted,
		history.Held:              Held,
		history.Rejected:          Rejected,
		history.Failed:            {"Went wrong", Bad}, // an answer, a quota or YesMan itself
		history.CommandFailed:     {"Failed", Bad},
		history.Unconfirmed:       {"Unconfirmed", Warn},
		history.AnsweredElsewhere: {"Answered elsewhere", Plain},
		history.Ran:               Unasked,
		history.Sent:              {"Sent", Info},
		history.Stalled:           Stalled,
		history.Undone:            {"Undone", Info},
		history.Finished:          Finished,
		history.Dead:              Dead,
	}
	undoStates = map[api.UndoState]Term{
		api.UndoReady:       {"Undo ready", Plain},
		api.UndoSaving:      {"Undo is saving", Plain},
		api.UndoPartial:     {"Undo is partial", Warn},
		api.UndoOff:         {"Undo is off", Plain},
		api.UndoUnavailable: {"Undo is unavailable", Warn},
	}
)

// TerminalAgents are the agents that can be connected, in the order in which they are listed.
var TerminalAgents = []agent.Name{agent.Claude, agent.Codex, agent.Gemini, agent.Opencode}

// All returns every table. The maps are shared, so do not change them.
func All() Terms {
	agents := map[agent.Name]string{agent.Antigravity: agent.Antigravity.Title()}
	for _, name := range TerminalAgents {
		agents[name] = name.Title()
	}
	return Terms{
		States: states, Runs: runs, Endings: endings, Outcomes: outcomes, Undo: undoStates, Agents: agents,
		Unguarded: Unguarded, Waits: Waits, Waited: Waited,
	}
}

// State names the state of the app or of a workspace.
func State(state api.State) Term { return lookUp(states, state) }

// Run names what a run is doing.
func Run(state api.RunState) Term { return lookUp(runs, state) }

// Ending names how a run that is no longer at work ended.
func Ending(summary *run.Summary) Term {
	if summary.State == run.Unfinished && summary.WaitsFor != "" {
		return Waited
	}
	return lookUp(endings, summary.State)
}

// Undo names a workspace's state of undo.
func Undo(state api.UndoState) Term { return lookUp(undoStates, state) }

// Outcome names what became of a record's prompt or run.
func Outcome(record *history.Record) Term {
	switch {
	case record.IsDead():
		return Dead
	case record.Run != nil && record.Run.WaitsFor != "":
		return Waits
	}
	return lookUp(outcomes, record.Outcome)
}

// lookUp lets a key that a later release wrote stand for itself.
func lookUp[Key ~string](table map[Key]Term, key Key) Term {
	return cmp.Or(table[key], Term{string(key), Plain})
}

// Agent names an agent. What has no agent's name comes from a release that knew only Antigravity.
func Agent(name agent.Name) string { return cmp.Or(name, agent.Antigravity).Title() }

// WithAgent adds a terminal agent's name to a label that has little room. Antigravity, the usual one, goes unsaid.
func WithAgent(label string, name agent.Name) string {
	if name == "" || name == agent.Antigravity {
		return label
	}
	return label + " (" + name.Title() + ")"
}
