package hook

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
)

// waiter is a hook's process that waits. It takes one verdict, and never blocks the giver.
type waiter chan Verdict

func newWaiter() waiter { return make(waiter, 1) }

func answered(v Verdict) waiter {
	w := newWaiter()
	w <- v
	return w
}

// stage is how far a call has come.
type stage int

const (
	announced stage = iota // the agent waits for YesMan
	shown                  // YesMan holds it, and the agent asks too; the first answer wins
	released               // it runs, unless the agent's own rules keep it back
	asking                 // the agent asks by itself, and only the person can answer
	refused                // it was rejected while shown, and the hook that takes that word is yet to come
)

// call is a [Call] from its announcement to its end.
type call struct {
	Call
	index int
	stage stage
	since time.Time // when it came to that stage, by the wall clock
	key   string    // of its present prompt

	asksItself, canAsk bool
	waiter             waiter
	// owed is the verdict that came after Ask, and before the hook that waits beside the agent's prompt.
	owed       *Verdict
	accepted   bool
	background bool
	process    process // of a background command, if known
	// bystanders are the processes that were found not to be running it, while it is shown.
	bystanders pids
	// isDue is set once the agent's own prompt has waited long enough to trouble the person.
	isDue bool
}

// enter moves on to a stage. A hold that the agent shows too is still the same prompt.
func (k *call) enter(next stage) {
	if next == announced || next == asking {
		k.key = rand.Text()
	}
	k.stage = next
	k.since = time.Now().Round(0)
	k.isDue = false
}

// isOurs reports whether the call waits for an answer that YesMan can give.
func (k *call) isOurs() bool { return k.stage == announced || k.stage == shown }

// tell gives the waiting hook, if any, its verdict.
func (k *call) tell(v Verdict) {
	if k.waiter != nil {
		k.waiter <- v
		k.waiter = nil
	}
}

// matches goes by the text where an agent gives no id.
func (k *call) matches(other Call) bool {
	if k.ID != "" && other.ID != "" {
		return k.ID == other.ID
	}
	return k.Kind == other.Kind && k.Text == other.Text
}

func (k *call) promptIn(conversation string) agent.Prompt {
	p := k.prompt()
	p.Key = k.key
	p.Index = k.index
	p.Conversation = conversation
	if !k.isOurs() {
		p.Answerable = false
		p.CarriesReason = false
		return p
	}
	p.Passable = true
	p.AsksItself = k.asksItself
	p.Deadline = k.since.Add(patience)
	return p
}

// step words a call that runs or has run, in the given folders.
func (k *call) step(folders []string, result Result) agent.Step {
	const maxSummary = 200
	step := agent.Step{
		Index: k.index, Call: fmt.Sprintf("%x", hash(string(k.Kind), k.Text, k.Cwd, k.NewText)), Summary: cut(k.Text, maxSummary),
		Started: k.since, Took: result.Took, Background: k.background,
		ExitCode: result.ExitCode, Failed: result.Failed, Output: result.Output, LastLine: result.LastLine,
	}
	switch {
	case result.NeverRan:
	case k.Kind == agent.KindCommand:
		step.Command = agent.Command{Line: k.Text, Cwd: k.Cwd, Shell: k.Shell}
	case k.Kind == agent.KindFileEdit:
		step.Edits = k.Paths
		inside := slices.IndexFunc(k.Paths, func(path string) bool { return len(folders) == 0 || paths.Holds(folders[0], path) })
		if inside >= 0 && !result.Failed {
			step.Edited = k.Paths[inside]
		}
	}
	return step
}
