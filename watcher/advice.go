package watcher

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

const (
	adviceFile = "advice.json"
	cardPrefix = "unasked-"
)

// advice has the cards that say how to make an agent ask. It is kept in a file,
// so that the person is told once, and not at each login.
type advice struct {
	file stateFile

	mu      sync.Mutex
	byAgent map[agent.Name]card
}

type card struct {
	Since time.Time `json:"since"`
	Done  bool      `json:"done"`
}

func (a *advice) load() error {
	var stored map[agent.Name]card
	if err := load(&a.file, &stored); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byAgent = stored
	return nil
}

func (a *advice) all() map[agent.Name]card {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.byAgent)
}

// raise reports whether this is the first time.
func (a *advice) raise(name agent.Name) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, raised := a.byAgent[name]; raised {
		return false
	}
	if a.byAgent == nil {
		a.byAgent = map[agent.Name]card{}
	}
	a.byAgent[name] = card{Since: time.Now()}
	return true
}

// settle reports whether the card was on show.
func (a *advice) settle(name agent.Name) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	c, raised := a.byAgent[name]
	if !raised || c.Done {
		return false
	}
	a.byAgent[name] = card{Since: c.Since, Done: true}
	return true
}

// adviseOnUnasked raises an agent's card, the first time that one of its commands runs unasked.
func (e *Engine) adviseOnUnasked(identity agent.Identity, ran api.Event) {
	if identity.UnaskedAdvice == "" || !e.advice.raise(identity.Agent) {
		return
	}
	e.keepAdvice()
	e.emit(api.Event{Notice: api.RunsUnasked, Record: history.Record{
		Workspace: ran.Workspace, Conversation: ran.Conversation, Agent: identity.Agent, ID: cardPrefix + string(identity.Agent),
		Kind: history.KindCommand, By: history.ByYesMan, Text: ran.Text, Reason: identity.UnaskedAdvice,
	}})
}

// showsThatAllAsk reports whether a prompt is for a command that stays in its sandbox, and that no rule singles out.
func showsThatAllAsk(p agent.Prompt) bool {
	return p.Kind == agent.KindCommand && !p.LeavesSandbox && p.Trigger != agent.ByAskRule && p.Trigger != agent.ByHook
}

// settleAdvice takes an agent's card away for good.
func (e *Engine) settleAdvice(name agent.Name) {
	if e.advice.settle(name) {
		e.keepAdvice()
	}
}

func (e *Engine) keepAdvice() {
	e.board.changed()
	e.writers.start(func(context.Context) {
		if err := save(&e.advice.file, e.advice.all); err != nil {
			e.options.Log.Warn("the advice on unasked commands may be given again", "error", err)
		}
	})
}

func (e *Engine) unaskedCards() (cards []api.UnaskedCard) {
	raised := e.advice.all()
	for _, s := range e.sources {
		if c, found := raised[s.Agent]; found && !c.Done {
			cards = append(cards, api.UnaskedCard{ID: cardPrefix + string(s.Agent), Agent: s.Agent, Advice: s.UnaskedAdvice, Since: c.Since})
		}
	}
	slices.SortFunc(cards, func(a, b api.UnaskedCard) int { return strings.Compare(a.ID, b.ID) })
	return cards
}
