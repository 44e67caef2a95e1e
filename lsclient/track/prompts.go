package track

import (
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

const (
	// settleTime lets the other servers show a further copy before a new server's prompt is confirmed.
	settleTime = 1500 * time.Millisecond
	// maxNews is how many summaries and frames during one read are examined. More cast doubt on it anyway.
	maxNews = 8
	// subagentPatience is how long a subagent waits for an answer.
	subagentPatience = time.Minute
)

// prompt is a waiting step, and what is known about it.
type prompt struct {
	lsclient.Step
	source *serverCopy // that showed it, and gets the answer
	// freshUntil is how long it may be answered without another read.
	freshUntil            time.Time
	confirmed, outOfReach bool
	timesOutAt            time.Time // if it is a subagent's

	compared, comparing bool // with the other copies
	compareAt           time.Time
	compareGap          time.Duration

	sending bool
	// movedOn hides it from the view: while it was being answered, a read showed its step to have gone on.
	// Were the step shown beside its prompt, the observer would take them for two.
	movedOn bool
	takenAt time.Time // when a server last took an answer
}

// hint has a copy read at once for prompts that a summary or a frame shows.
func (c *conversation) hint(k *serverCopy, steps []lsclient.Step) {
	for _, step := range steps {
		if p := c.prompts[step.Prompt.Key]; p != nil && p.source == k {
			continue
		}
		if !c.followed {
			k.cursor.include(step.Index)
			k.schedule.now()
			continue
		}
		k.hints = append(k.hints, step.Prompt)
		if !k.reading { // The read under way may find it.
			k.schedule.now()
		}
	}
}

// recheck has a copy read for prompts that its summary no longer names.
func (c *conversation) recheck(k *serverCopy, steps []lsclient.Step) {
	for _, step := range steps {
		if c.prompts[step.Prompt.Key] != nil {
			k.cursor.include(step.Index)
			k.schedule.soon()
		}
	}
}

// noteNews casts doubt on each prompt that a changed summary or a frame does not repeat.
func (c *conversation) noteNews(k *serverCopy, steps []lsclient.Step) {
	if k.reading && len(k.news) < maxNews {
		k.news = append(k.news, steps)
	}
	for _, p := range c.prompts {
		if time.Now().Before(p.freshUntil) && !repeats(steps, p.Prompt) {
			p.freshUntil = time.Time{}
		}
	}
}

func repeats(steps []lsclient.Step, prompt *agent.Prompt) bool {
	return slices.ContainsFunc(steps, func(step lsclient.Step) bool { return step.Prompt != nil && step.Prompt.Key == prompt.Key })
}

// takePrompts derives afresh what waits on a copy, and reports whether it found a new prompt.
func (c *conversation) takePrompts(k *serverCopy, from int, reading lsclient.Reading, blind bool) (found bool) {
	for _, step := range reading.Steps {
		if step.Prompt == nil {
			continue
		}
		switch p := c.prompts[step.Prompt.Key]; {
		case p == nil:
			found = true
			c.remember(k, step)
		case p.source != k && !p.sending && (!p.source.usable() || !p.source.failingSince.IsZero()):
			p.source = k
			p.compareAgain()
		}
	}
	waiting := keysOf(reading.Steps)
	for key, p := range c.prompts {
		covered := from <= p.Index && (p.source == k || p.Index < reading.End || k.summary.Running && !p.source.usable())
		unreadable := blind && p.Index <= reading.Unreadable
		switch {
		case waiting[key]:
			p.movedOn = p.movedOn && p.source != k
		case !covered || unreadable:
		case p.sending: // It is dropped by the read after the answer.
			p.movedOn = p.movedOn || p.source == k && p.lapseIn(reading) == 0
		case p.source == k || !p.source.usable():
			delete(c.prompts, key)
			c.noteLapse(p, reading)
		default:
			p.compareAgain() // The copies disagree.
		}
	}
	return found
}

// lapseIn is for a prompt that has left. It returns zero unless its step shows that nobody answered.
func (p *prompt) lapseIn(reading lsclient.Reading) agent.Lapse {
	at := slices.IndexFunc(reading.Steps, func(step lsclient.Step) bool { return step.Index == p.Index })
	switch {
	case !p.takenAt.IsZero(), at < 0 && p.Index < reading.End:
		return 0
	case at < 0: // A revert has taken the step away.
		return agent.Withdrawn
	case reading.Steps[at].TimedOut:
		return agent.TimedOut
	case reading.Steps[at].Cut && reading.Steps[at].Answers <= p.Answers:
		return agent.Withdrawn
	}
	return 0
}

func (c *conversation) noteLapse(p *prompt, reading lsclient.Reading) {
	lapse := p.lapseIn(reading)
	if lapse == 0 {
		return
	}
	if c.lapsed == nil {
		c.lapsed = map[string]agent.Lapse{}
	}
	c.lapsed[p.Prompt.Key] = lapse
}

// timeoutOf returns when a subagent would give up on a step. One that has waited longer already is on a build that never does.
func timeoutOf(step lsclient.Step) time.Time {
	now := time.Now()
	if at := earlier(step.AskedAt, now).Add(subagentPatience); at.After(now) {
		return at
	}
	return time.Time{}
}

func (c *conversation) remember(k *serverCopy, step lsclient.Step) {
	p := &prompt{Step: step, source: k, timesOutAt: timeoutOf(step)}
	if len(k.news) < maxNews && !slices.ContainsFunc(k.news, func(steps []lsclient.Step) bool { return !repeats(steps, step.Prompt) }) {
		p.freshUntil = k.readAt.Add(freshFor)
	}
	if c.prompts == nil {
		c.prompts = map[string]*prompt{}
	}
	c.prompts[step.Prompt.Key] = p
}

func (t *Tracker) standingOf(c *conversation, p *prompt) agent.Standing {
	awaitsRead := func(k *serverCopy) bool { return c.followed && k.usable() && (k.reading || k.schedule.wanted()) }
	if !p.source.usable() {
		// While another copy is being read, that one may take the prompt over.
		p.outOfReach = p.outOfReach || !slices.ContainsFunc(c.copies, awaitsRead)
	} else {
		p.outOfReach = false
		p.confirmed = p.confirmed || (p.compared || len(c.rivalsOf(p)) == 0) && t.hasCome(c, p.source.server.openedAt.Add(settleTime))
	}
	if p.outOfReach {
		return agent.OutOfReach
	}
	if p.confirmed {
		return agent.Confirmed
	}
	return agent.Likely
}
