// Package agenttest has the contract that every [agent.Source] must keep, and a
// Source in memory whose agent a test plays.
package agenttest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"yesman/internal/agent"
)

var errCannot = errors.New("this agent cannot do that")

// Memory is a Source with no agent behind it. The test is the agent, and calls
// Put, Ask, Begin, Finish, Lapse and End. A mutex guards all of its state.
type Memory struct {
	identity agent.Identity
	changes  chan struct{}

	mu            sync.Mutex
	overview      agent.Overview
	conversations map[string]*conversation
	answers       []Answered
	holds         []string
	messages      []agent.Message
	beforeAnswer  func(agent.Prompt)
}

// Answered is an answer that reached the agent.
type Answered struct {
	Prompt agent.Prompt
	agent.Answer
}

type conversation struct {
	agent.Update // with what has happened since the last delivery
	steps        int
	followed     bool
	changed      bool
}

// NewMemory returns a source that serves no conversation yet.
func NewMemory(identity agent.Identity) *Memory {
	return &Memory{identity: identity, changes: make(chan struct{}, 1), conversations: map[string]*conversation{}}
}

// Survey sets what the source sees besides conversations.
func (m *Memory) Survey(overview agent.Overview) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.overview = overview
	m.signal()
}

// Put starts a conversation, which is listed and running.
func (m *Memory) Put(view agent.Conversation) {
	m.change(view.ID, func(c *conversation) {
		c.Conversation = view
		c.Listed = true
		c.Running = true
	})
}

// Ask has a step wait for an answer. It returns the prompt, with a new index and key where it had none.
func (m *Memory) Ask(id string, prompt agent.Prompt) agent.Prompt {
	m.change(id, func(c *conversation) {
		prompt.Conversation = id
		prompt.Index = cmp.Or(prompt.Index, c.nextIndex())
		prompt.Standing = agent.Confirmed
		if prompt.Key == "" {
			prompt.Key = fmt.Sprint(id, "/", c.steps)
		}
		c.Prompts = append(slices.Clip(c.Prompts), prompt)
	})
	return prompt
}

// Command returns an ordinary prompt to run a command line.
func Command(line string) agent.Prompt {
	return agent.Prompt{Kind: agent.KindCommand, Text: line, Commands: []string{line}, Answerable: true, CarriesReason: true}
}

// Begin shows a step as under way. One with no index is a new step.
func (m *Memory) Begin(id string, step agent.Step) agent.Step {
	m.change(id, func(c *conversation) {
		c.place(&step)
		c.Underway = append(c.Underway, step)
	})
	return step
}

// Finish ends a step. One with no index is a new step.
func (m *Memory) Finish(id string, step agent.Step) {
	m.change(id, func(c *conversation) {
		c.place(&step)
		c.Finished = append(c.Finished, step)
	})
}

// Lapse takes a prompt away unanswered. With no lapse, the person has answered it in the agent.
func (m *Memory) Lapse(prompt agent.Prompt, why agent.Lapse) {
	m.change(prompt.Conversation, func(c *conversation) {
		c.drop(prompt.Key)
		if why != 0 {
			c.Lapsed = maps.Collect(maps.All(c.Lapsed))
			c.Lapsed[prompt.Key] = why
		}
	})
}

// End brings a conversation to rest.
func (m *Memory) End(id string, ending agent.Ending) {
	m.change(id, func(c *conversation) { c.end(ending) })
}

// BeforeAnswer has a function called for each answer that has passed the gate, before the agent gets it.
func (m *Memory) BeforeAnswer(call func(agent.Prompt)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.beforeAnswer = call
}

// Answers returns the answers so far, in order.
func (m *Memory) Answers() []Answered {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.answers)
}

// Holds returns the reason of each call of Held.
func (m *Memory) Holds() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.holds)
}

// Messages returns what has been sent.
func (m *Memory) Messages() []agent.Message {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.messages)
}

// Identity implements [agent.Source].
func (m *Memory) Identity() agent.Identity { return m.identity }

// Run implements [agent.Source].
func (m *Memory) Run(ctx context.Context, observer agent.Observer) {
	for {
		overview, updates := m.takeNews()
		observer.Surveyed(overview)
		if len(updates) > 0 {
			observer.Changed(updates)
		}
		select {
		case <-ctx.Done():
			return
		case <-m.changes:
		}
	}
}

// SetPollInterval does nothing, since each change is announced.
func (m *Memory) SetPollInterval(time.Duration) {}

// Follow implements [agent.Source].
func (m *Memory) Follow(id string, follow bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c := m.conversations[id]; c != nil {
		c.followed = follow
		c.changed = c.changed || follow
		m.signal()
	}
}

// ReadEnding does nothing, since each ending is known.
func (m *Memory) ReadEnding(string) {}

// Held implements [agent.Source].
func (m *Memory) Held(_ agent.Prompt, reason string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holds = append(m.holds, reason)
}

// Answer implements [agent.Source].
func (m *Memory) Answer(_ context.Context, prompt agent.Prompt, answer agent.Answer, gate agent.Gate) error {
	if answer.Pass && !prompt.Passable {
		return errCannot
	}
	m.mu.Lock()
	c := m.conversations[prompt.Conversation]
	waits := c != nil && slices.ContainsFunc(c.Prompts, func(p agent.Prompt) bool { return p.Key == prompt.Key })
	before := m.beforeAnswer
	m.mu.Unlock()
	if !waits {
		return agent.ErrChanged
	}
	sent, err := gate()
	if err != nil {
		return err
	}
	if before != nil {
		before(prompt)
	}
	m.change(prompt.Conversation, func(c *conversation) {
		c.drop(prompt.Key)
		m.answers = append(m.answers, Answered{prompt, answer})
	})
	sent()
	return nil
}

// Send implements [agent.Source].
func (m *Memory) Send(_ context.Context, message agent.Message, gate agent.Gate) error {
	if !m.identity.Can.Send {
		return errCannot
	}
	m.mu.Lock()
	c := m.conversations[message.Conversation]
	rests := c != nil && c.Ending != nil && c.Ending.Key == message.Ending
	m.mu.Unlock()
	if !rests {
		return agent.ErrChanged
	}
	sent, err := gate()
	if err != nil {
		return err
	}
	defer sent()
	m.change(message.Conversation, func(c *conversation) {
		c.Running = true
		c.Ending = nil
		m.messages = append(m.messages, message)
	})
	return nil
}

// Stop implements [agent.Source].
func (m *Memory) Stop(_ context.Context, id string) error {
	if !m.identity.Can.Stop {
		return errCannot
	}
	m.End(id, agent.Ending{Outcome: agent.Stopped})
	return nil
}

// Quota knows of none.
func (m *Memory) Quota(context.Context, bool) []agent.Quota { return nil }

func (m *Memory) change(id string, change func(*conversation)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.conversations[id] == nil {
		m.conversations[id] = &conversation{}
	}
	c := m.conversations[id]
	change(c)
	c.Changed = time.Now()
	c.changed = true
	m.signal()
}

func (m *Memory) signal() {
	select {
	case m.changes <- struct{}{}:
	default:
	}
}

func (m *Memory) takeNews() (agent.Overview, []agent.Update) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var updates []agent.Update
	for _, id := range slices.Sorted(maps.Keys(m.conversations)) {
		if c := m.conversations[id]; c.changed {
			updates = append(updates, c.takeNews())
		}
	}
	return m.overview, updates
}

// takeNews keeps back the steps of a conversation that is not followed, and the prompts that need a read.
func (c *conversation) takeNews() agent.Update {
	update := c.Update
	c.changed = false
	c.Lapsed = nil
	if c.followed {
		c.Finished = nil
		return update
	}
	update.Finished = nil
	update.Underway = nil
	update.Prompts = slices.DeleteFunc(slices.Clone(c.Prompts), func(p agent.Prompt) bool { return !p.Passable })
	return update
}

func (c *conversation) nextIndex() int {
	c.steps++
	return c.steps
}

// place gives a new step its index, and takes an old one off the steps under way.
func (c *conversation) place(step *agent.Step) {
	if step.Index == 0 {
		step.Index = c.nextIndex()
	}
	c.Underway = slices.DeleteFunc(slices.Clone(c.Underway), func(s agent.Step) bool { return s.Index == step.Index })
}

func (c *conversation) drop(key string) {
	c.Prompts = slices.DeleteFunc(slices.Clone(c.Prompts), func(p agent.Prompt) bool { return p.Key == key })
}

func (c *conversation) end(ending agent.Ending) {
	if ending.Key == "" {
		ending.Key = fmt.Sprint(c.ID, "/end/", c.nextIndex())
	}
	c.Running = false
	c.Prompts = nil
	c.Ending = &ending
}
