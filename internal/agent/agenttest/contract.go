package agenttest

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"yesman/internal/agent"
)

const (
	// patience is only ever used up by a test that fails.
	patience = 30 * time.Second
	checkGap = 2 * time.Millisecond
)

// Subject is a Source that is yet to be run, and the means to play its agent.
// The agent has one conversation, in a folder.
type Subject struct {
	Source agent.Source
	// Ask has the agent ask leave for a command line. It must not wait for the answer.
	Ask func(line string)
	// Verdicts returns each answer that has reached the agent, in order: true for an accept.
	Verdicts func() []bool
	// Finish has the command that was last accepted end well.
	Finish func()
}

// Run tests that a Source keeps the contract. start is called once for each part of it.
func Run(t *testing.T, start func(*testing.T) Subject) {
	t.Helper()
	RunWithin(t, func(t *testing.T, test func(*testing.T)) { test(t) }, start)
}

// RunWithin is [Run] with each part inside a wrapper, such as that of a fake clock.
func RunWithin(t *testing.T, within func(*testing.T, func(*testing.T)), start func(*testing.T) Subject) {
	t.Helper()
	for name, part := range map[string]func(*trial){
		"it names its agent":                     (*trial).namesItsAgent,
		"a command waits as a prompt":            (*trial).showsAPrompt,
		"an accept arrives once":                 (*trial).acceptsOnce,
		"a rejection arrives":                    (*trial).rejects,
		"a closed gate lets nothing out":         (*trial).obeysTheGate,
		"a prompt that does not wait is refused": (*trial).refusesAnotherPrompt,
		"a command that asks again is new":       (*trial).givesEachPromptAKey,
		"a step finishes once":                   (*trial).finishesAStep,
		"word of a hold answers nothing":         (*trial).holds,
	} {
		t.Run(name, func(t *testing.T) {
			within(t, func(t *testing.T) {
				tr := &trial{T: t, Subject: start(t)}
				ctx, cancel := context.WithCancel(context.Background())
				var running sync.WaitGroup
				running.Go(func() { tr.Source.Run(ctx, tr) })
				defer running.Wait()
				defer cancel()
				part(tr)
			})
		})
	}
}

// trial is one part of the contract under way. It is the Source's observer.
type trial struct {
	*testing.T
	Subject

	mu       sync.Mutex
	view     agent.Conversation
	finished []agent.Step
}

func (t *trial) Surveyed(agent.Overview) {}

func (t *trial) Forgotten(string) {}

func (t *trial) Changed(updates []agent.Update) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, update := range updates {
		if update.ID != t.view.ID {
			t.Source.Follow(update.ID, true)
		}
		t.view = update.Conversation
		t.finished = append(t.finished, update.Finished...)
	}
}

func (t *trial) namesItsAgent() {
	before := t.Source.Identity()
	t.ask("ls")
	if before.Agent == "" || t.Source.Identity() != before {
		t.Errorf("the identity was %+v, and is %+v", before, t.Source.Identity())
	}
}

func (t *trial) showsAPrompt() {
	p := t.ask("make test")
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.Key == "" || p.Conversation != t.view.ID || p.Kind != agent.KindCommand || !slices.Contains(p.Commands, "make test") || !p.Answerable {
		t.Errorf("the prompt is %+v", p)
	}
	if !t.view.Listed || !t.view.Running || len(t.view.Folders) == 0 {
		t.Errorf("its conversation is %+v", t.view)
	}
}

func (t *trial) acceptsOnce() {
	p := t.ask("make")
	t.answer(p, agent.Answer{Accept: true})
	t.expectVerdicts(true)
	t.await("the prompt to leave", func() bool { return len(t.view.Prompts) == 0 })
	t.expectChanged(p)
	t.expectVerdicts(true)
}

func (t *trial) rejects() {
	t.answer(t.ask("make"), agent.Answer{Reason: "not now"})
	t.expectVerdicts(false)
}

func (t *trial) obeysTheGate() {
	p, errClosed := t.ask("make"), errors.New("closed")
	err := t.Source.Answer(t.Context(), p, agent.Answer{Accept: true}, func() (func(), error) { return nil, errClosed })
	if !errors.Is(err, errClosed) {
		t.Errorf("the error is %v, want the gate's", err)
	}
	t.answer(p, agent.Answer{})
	t.expectVerdicts(false)
}

func (t *trial) refusesAnotherPrompt() {
	p := t.ask("make")
	other := p
	other.Key += "-other"
	t.expectChanged(other)
	t.answer(p, agent.Answer{})
	t.expectVerdicts(false)
}

func (t *trial) givesEachPromptAKey() {
	first := t.ask("make")
	t.answer(first, agent.Answer{})
	t.await("the prompt to leave", func() bool { return len(t.view.Prompts) == 0 })
	if second := t.ask("make"); second.Key == first.Key {
		t.Errorf("both have the key %q", first.Key)
	}
	t.expectChanged(first)
}

func (t *trial) finishesAStep() {
	p := t.ask("make")
	t.answer(p, agent.Answer{Accept: true})
	t.expectVerdicts(true)
	t.Finish()
	t.ask("ls") // A step is told no later than the prompts that follow it.
	t.mu.Lock()
	defer t.mu.Unlock()
	steps := slices.DeleteFunc(t.finished, func(s agent.Step) bool { return s.Command.Line != "make" })
	if len(steps) != 1 || steps[0].Index != p.Index || steps[0].Unasked || steps[0].Failed {
		t.Errorf("the prompt was at %d, and the steps are %+v", p.Index, steps)
	}
}

func (t *trial) holds() {
	p := t.ask("make")
	t.Source.Held(p, "It would do harm.")
	if slices.Contains(t.Verdicts(), true) {
		t.Error("the agent was told yes")
	}
}

// ask returns the prompt once the source is sure of it.
func (t *trial) ask(line string) (prompt agent.Prompt) {
	t.Helper()
	t.Ask(line)
	t.await("the prompt "+line, func() bool {
		i := slices.IndexFunc(t.view.Prompts, func(p agent.Prompt) bool { return p.Text == line && p.Standing == agent.Confirmed })
		if i >= 0 {
			prompt = t.view.Prompts[i]
		}
		return i >= 0
	})
	return prompt
}

// answer also checks that the gate is asked once, and is told that the answer has left.
func (t *trial) answer(p agent.Prompt, answer agent.Answer) {
	t.Helper()
	asked, sent := 0, false
	err := t.Source.Answer(t.Context(), p, answer, func() (func(), error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		asked++
		return func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			sent = true
		}, nil
	})
	if err != nil {
		t.Fatalf("the answer failed: %v", err)
	}
	t.await("one pass through the gate", func() bool { return asked == 1 && sent })
}

func (t *trial) expectChanged(p agent.Prompt) {
	t.Helper()
	open := func() (func(), error) { return func() {}, nil }
	if err := t.Source.Answer(t.Context(), p, agent.Answer{Accept: true}, open); !errors.Is(err, agent.ErrChanged) {
		t.Errorf("the error is %v, want %v", err, agent.ErrChanged)
	}
}

func (t *trial) expectVerdicts(want ...bool) {
	t.Helper()
	t.poll("the answers to arrive", func() bool { return len(t.Verdicts()) >= len(want) })
	if got := t.Verdicts(); !slices.Equal(got, want) {
		t.Fatalf("the agent got %v, want %v", got, want)
	}
}

// await waits for a condition on what the observer has heard.
func (t *trial) await(what string, holds func() bool) {
	t.Helper()
	t.poll(what, func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return holds()
	})
}

func (t *trial) poll(what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(checkGap) {
		if time.Since(start) > patience {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}
