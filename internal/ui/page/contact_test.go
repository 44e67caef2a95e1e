package page

import (
	"context"
	"sync"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
)

// These are the cases of TestPage in which the page must not claim more than it knows.

func keepsCardsWhenYesManQuits(browser context.Context, t *testing.T) {
	f := newFixture(t, threeCommands()...)
	b := openTab(browser, t, f)
	b.waitTexts("#waiting-count", "3")
	close(f.quitting)
	f.engine.Update(func(s *api.Status) { s.Pending = nil })
	b.waitText("#offline", "has quit or restarted")
	b.want(texts(".card .outcome"), "||")
	b.want(texts("#night-sentence"), "This page no longer knows what needs you.")
	b.click(card("a") + " .accept")
	b.waitText(card("a")+" .failure", "Nothing was sent")
	f.wantCalls()
}

// suspendable stands still while its lock is held, as a suspended process does.
type suspendable struct {
	api.Engine
	sync.Mutex
}

func (s *suspendable) Status() api.Status {
	s.Lock()
	defer s.Unlock()
	return s.Engine.Status()
}

func noticesASuspendedYesMan(browser context.Context, t *testing.T) {
	f := newFixture(t, heldCommand("a", "git clean -f"))
	engine := &suspendable{Engine: f.engine}
	f.options.Service.Engine = engine
	b := openTab(browser, t, f)
	b.hurryLongTimers()
	f.engine.Update(func(s *api.Status) { s.Working = true })
	b.waitText("#status", "an agent is working")
	b.waitFor("!" + query(".unsteady"))

	engine.Lock()
	resume := sync.OnceFunc(engine.Unlock)
	defer resume()
	b.click(".allow")
	b.waitTexts("#headline", "Not responding")
	b.waitText(".card .failure", "may or may not")
	b.want(texts("#subline, .outcome"), "|")
	resume()
	b.waitText("#status", "an agent is working")
	b.want(query("#offline")+".hidden", "true")
}

func saysWhyACardWent(browser context.Context, t *testing.T) {
	prompts := threeCommands()
	prompts[1].Workspace = site
	f := newFixture(t, prompts...)
	b := openTab(browser, t, f)
	b.click(card("a") + " .why") // Under the pointer, cards stay.
	f.engine.Update(func(s *api.Status) { s.Pending, s.Workspaces[1].State = prompts[2:], api.Paused })
	b.waitTexts(card("a")+" .outcome", "No longer waiting.")
	f.record(history.Record{ID: "a", Time: time.Now(), Outcome: history.AnsweredElsewhere})
	b.waitText(card("a")+" .outcome", "Answered elsewhere")
	b.waitText(card("b")+" .outcome", "Its workspace is paused. This may still wait")
	f.engine.Update(func(s *api.Status) { s.Pending, s.Servers = nil, 0 })
	b.waitText(card("c")+" .outcome", "Antigravity is out of reach")
}
