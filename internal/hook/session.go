package hook

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
)

// acceptLasts is how long an accept also answers the agent's own question about that call.
// A later question is put to the watcher again, as the workspace may have been paused.
const acceptLasts = 5 * time.Second

// session is one conversation of an agent. Its methods need its Source's lock.
type session struct {
	agent.Conversation
	runner     process
	transcript *transcript
	turn       string

	calls []*call // that have not ended, in order
	steps int
	// awaitsExit has the index of each command, by its id, that ended in this turn with no exit code.
	awaitsExit map[string]int
	// ended has the ids of this turn's calls that have ended, as two reports of that may come.
	ended map[string]bool

	isStopped bool   // by the person, who has not written since
	listener  waiter // takes a message after an error
	sent      string // YesMan's message, until the agent has reported it

	news agent.Update // what has happened since the last update
}

// update returns the present view, and hands over the news.
func (c *session) update() agent.Update {
	update := c.news
	c.news = agent.Update{}
	update.Conversation = c.Conversation
	for _, k := range c.calls {
		switch {
		case k.isOurs(), k.stage == asking && k.isDue:
			update.Prompts = append(update.Prompts, k.promptIn(c.ID))
		case k.stage == released:
			update.Underway = append(update.Underway, k.step(c.Folders, Result{}))
			update.HasTasks = update.HasTasks || k.background
		}
	}
	return update
}

func (c *session) hasPrompt() bool { return slices.ContainsFunc(c.calls, (*call).isOurs) }

func (c *session) hasForeground() bool {
	return slices.ContainsFunc(c.calls, func(k *call) bool { return k.stage == released && !k.background })
}

func (c *session) nextIndex() int {
	c.steps++
	return c.steps - 1
}

// work notes that the agent is in a turn.
func (c *session) work(turn string) {
	c.Running = true
	c.Ending = nil
	c.turn = turn
	c.dropListener()
}

func (c *session) dropListener() {
	if c.listener != nil {
		c.listener <- Verdict{}
		c.listener = nil
	}
}

// rest ends the turn. What still waits is withdrawn, since Codex would run it after all.
func (c *session) rest(ending *agent.Ending, o overlap) {
	if ending.Outcome == agent.Done {
		c.moveOn(o)
	}
	c.closeCalls(func(k *call) bool { return !k.background })
	c.dropListener()
	c.Running = false
	c.Ending = new(*ending)
	c.Ending.Key = rand.Text()
}

// overrides reports whether an ending is news to a session at rest: a turn with no call in it can fail too.
func (c *session) overrides(ending *agent.Ending) bool {
	return ending.Outcome == agent.Failed && c.Ending != nil && c.Ending.Outcome != agent.Failed
}

func (c *session) hearMessage(e Event, o overlap) {
	for _, task := range e.Tasks {
		c.finish(task)
	}
	if e.NewTurn {
		c.closeCalls(func(k *call) bool { return !k.background })
	}
	c.moveOn(o)
	isOurs := c.sent != "" && e.Text == c.sent
	c.sent = ""
	if c.isStopped && (e.Automatic || isOurs) {
		return
	}
	c.work(e.Turn)
	if e.Automatic || isOurs {
		return
	}
	const maxTitle = 60
	firstLine, _, _ := strings.Cut(strings.TrimSpace(e.Text), "\n")
	c.Title = cmp.Or(c.Title, cut(firstLine, maxTitle))
	if c.ParentID == "" {
		c.isStopped = false
		c.awaitsExit = nil
		c.ended = nil
		c.LastMessage = time.Now()
		c.Request = e.Text
		c.news.Finished = append(c.news.Finished, agent.Step{Index: c.nextIndex(), FromPerson: true})
	}
}

// moveOn settles the earlier calls whose end no hook has reported, now that the agent has gone on.
func (c *session) moveOn(o overlap) {
	c.closeCalls(func(k *call) bool {
		switch {
		case k.stage == announced || k.background:
			return false
		case o == goesOn:
			return k.stage != released || k.Kind != agent.KindCommand
		}
		return o == inTurn
	})
	for _, k := range c.calls {
		k.background = k.background || o == goesOn && k.stage == released
	}
}

// announce makes a prompt of a call.
func (c *session) announce(e Event, o overlap) waiter {
	c.work(e.Turn)
	c.closeCalls(func(k *call) bool { return k.ID != "" && (k.ID == e.Call.Replaces || k.ID == e.Call.ID) })
	c.moveOn(o)
	delete(c.ended, e.Call.ID)
	k := &call{Call: e.Call, index: c.nextIndex(), asksItself: e.AsksItself, canAsk: e.CanAsk, waiter: newWaiter()}
	k.enter(announced)
	c.calls = append(c.calls, k)
	return k.waiter
}

func (c *session) answer(k *call, answer agent.Answer) {
	verdict := Verdict{}
	if answer.Accept {
		verdict = Verdict{Decision: Allow}
	} else if !answer.Pass {
		verdict = deny(strings.TrimSpace(rejectedReason + " " + answer.Reason))
	}
	c.settle(k, verdict)
}

// lapse ends a prompt that nobody has answered.
func (c *session) lapse(k *call, why agent.Lapse, verdict Verdict) {
	if c.news.Lapsed == nil {
		c.news.Lapsed = map[string]agent.Lapse{}
	}
	c.news.Lapsed[k.key] = why
	c.settle(k, verdict)
}

// settle gives a prompt its verdict, or keeps that for the hook that is about to wait beside the agent's prompt.
func (c *session) settle(k *call, verdict Verdict) {
	isEarly := k.waiter == nil
	if isEarly {
		k.owed = &verdict
	}
	k.tell(verdict)
	k.accepted = verdict.Decision == Allow
	switch {
	case verdict.Decision != Deny:
		k.enter(released)
	case isEarly:
		k.enter(refused)
	default:
		c.end(k, Result{NeverRan: true})
	}
}

// find returns the latest call that an event is about. Of two that look alike, one that has been let through comes first.
func (c *session) find(about Call) *call {
	var found *call
	for _, k := range c.calls {
		// Without ids, a command in the background has had its one report, so this is about a later one.
		isReported := about.ID == "" && k.background && k.ID == ""
		if k.matches(about) && !isReported && (found == nil || k.stage != announced) {
			found = k
		}
	}
	return found
}

// ask handles the agent's own question about a call.
func (c *session) ask(e Event) waiter {
	k := c.find(e.Call)
	switch {
	case k == nil && (!c.Running && c.Ending != nil || c.ended[e.Call.ID]):
		return answered(Verdict{})
	case k == nil:
		c.work(e.Turn)
		k = &call{Call: e.Call, index: c.nextIndex()}
		c.calls = append(c.calls, k)
	case k.stage == announced:
		return answered(Verdict{})
	case k.stage == shown:
		k.tell(Verdict{})
		k.waiter = newWaiter()
		return k.waiter
	case k.owed != nil && k.owed.Decision != "":
		verdict := *k.owed
		k.owed = nil
		if k.stage == refused {
			c.end(k, Result{NeverRan: true})
		}
		return answered(verdict)
	case k.accepted && e.TakesAccept && time.Since(k.since) < acceptLasts:
		return answered(Verdict{Decision: Allow})
	case k.accepted && e.TakesAccept:
		k.enter(announced)
		k.asksItself = true
		k.waiter = newWaiter()
		return k.waiter
	}
	k.background = false
	k.enter(asking)
	return answered(Verdict{})
}

func (c *session) hearReply(about Call) {
	if about.ID == "" { // The question was about a tool that is not hooked.
		c.closeCalls(func(k *call) bool { return k.Kind == agent.KindOther && k.ID == "" })
		return
	}
	switch k := c.find(about); {
	case k == nil:
	case about.Result.NeverRan || k.Kind == agent.KindOther:
		c.end(k, Result{NeverRan: true})
	default:
		k.tell(Verdict{})
		k.enter(released)
	}
}

// finish handles a call's return.
func (c *session) finish(about Call) {
	k := c.find(about)
	index, awaitsExit := c.awaitsExit[about.ID]
	switch {
	case k == nil && awaitsExit && about.Result.ExitCode != nil:
		delete(c.awaitsExit, about.ID)
		if c.news.LateExits == nil {
			c.news.LateExits = map[int]int{}
		}
		c.news.LateExits[index] = *about.Result.ExitCode
		return
	case k == nil && (c.ended[about.ID] || about.Kind != agent.KindCommand && about.Kind != agent.KindFileEdit):
		return
	case k == nil: // It began before YesMan did, or the terminal's yes came before YesMan's no.
		k = &call{Call: about, index: c.nextIndex()}
		c.calls = append(c.calls, k)
		if c.Ending == nil {
			c.Running = true
		}
	}
	k.tell(Verdict{})
	if k.stage != released {
		k.enter(released)
		k.since = k.since.Add(-about.Result.Took)
	}
	if about.Result.Background {
		k.background = true
		k.process = process{id: about.Result.Process}
		return
	}
	c.end(k, about.Result)
	c.noteEnded(about.ID, k, about.Result)
}

func (c *session) noteEnded(id string, k *call, result Result) {
	if id == "" {
		return
	}
	if c.ended == nil {
		c.ended = map[string]bool{}
		c.awaitsExit = map[string]int{}
	}
	c.ended[id] = true
	if k.Kind == agent.KindCommand && result.ExitCode == nil {
		c.awaitsExit[id] = k.index
	}
}

// dropLatestCommand keeps a command that never started from passing for one in the background.
func (c *session) dropLatestCommand() {
	for _, k := range slices.Backward(c.calls) {
		if k.Kind == agent.KindCommand && !k.isOurs() && !k.background {
			c.end(k, Result{NeverRan: true})
			return
		}
	}
}

// closeCalls ends the chosen calls, of which no hook will report more.
func (c *session) closeCalls(chosen func(*call) bool) {
	for _, k := range slices.Clone(c.calls) {
		switch {
		case !chosen(k):
		case k.stage == announced:
			c.lapse(k, agent.Withdrawn, deny(withdrawnReason))
		case k.stage == released: // It may have written something.
			c.end(k, Result{Failed: k.Kind == agent.KindFileEdit})
		default:
			c.end(k, Result{NeverRan: true})
		}
	}
}

func (c *session) end(k *call, result Result) {
	k.tell(Verdict{})
	c.calls = slices.DeleteFunc(c.calls, func(other *call) bool { return other == k })
	c.news.Finished = append(c.news.Finished, k.step(c.Folders, result))
}
