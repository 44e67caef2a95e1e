package track

import (
	"time"

	"yesman/lsclient"
)

const (
	// A message is known by its text for ownFor after it was sent, since the person may write the
	// same. For taggedFor, no message counts as the person's until a read has looked for the tag.
	ownFor    = time.Minute
	taggedFor = 15 * time.Minute
	// A message has one time in the summary and another on its step, less than sameMessage apart.
	sameMessage = 2 * time.Second
)

// messages tells the person's messages from YesMan's own, which look the same in a summary.
type messages struct {
	latest time.Time // of any message
	last   time.Time // of the person's
	unread bool      // the person's last one is yet to be read
	// byStep is set while last is a step's time, and the summary has yet to show that message.
	byStep bool
	own    *ownMessage
	// earlier has the times of the own messages before that one, by index.
	earlier map[int]time.Time
	// answered is the position of the last ending to which a message was or may have been sent.
	answered string
}

// ownMessage is the last message that YesMan sent.
type ownMessage struct {
	text   string
	from   int // the step count when it was sent
	sentAt time.Time
	// timeBefore is that of the message before it.
	timeBefore time.Time
	step       *lsclient.Step // once it has been read
	skipped    bool           // its time has been passed over
}

// noteTime reports whether a copy shows a new message. A time that changes
// backwards is new too, if this copy had the last one.
func (m *messages) noteTime(before, now time.Time) bool {
	if now.IsZero() || now.Equal(m.latest) || now.Before(m.latest) && !before.Equal(m.latest) {
		return false
	}
	m.latest = now
	if own := m.own; own == nil || own.skipped || own.step == nil && time.Since(own.sentAt) > taggedFor {
		m.unread = m.takeLatest()
	}
	return true
}

// takeLatest counts the summary's message as the person's, and reports false if its step was counted already.
func (m *messages) takeLatest() (isNew bool) {
	isNew = !m.byStep || m.latest.Sub(m.last).Abs() >= sameMessage
	if isNew {
		m.last = m.latest
	}
	m.byStep = false
	return isNew
}

// noteStep counts a message of the person's that a read shows before any summary does.
func (m *messages) noteStep(created time.Time) {
	if created.IsZero() && m.latest.IsZero() {
		created = time.Now()
	}
	if created.Sub(m.last) >= sameMessage {
		m.last = created
		m.byStep = true
	}
}

// settle decides, after a read, whose message moved the time.
func (m *messages) settle(steps *stepLog) {
	m.unread = false
	own, message := m.own, steps.recent[lastMessage]
	if own == nil || own.skipped || message == nil || message.Index < own.from || m.latest.Equal(own.timeBefore) {
		return
	}
	// This runs after each read, and a message whose step was counted must not move the time again.
	if message.FromPerson && !message.Created.Equal(m.last) {
		m.last = m.latest
	}
	own.skipped = own.step != nil
}

// isOwn knows a message by its tag or, on builds that drop tags, by its place and text.
func (m *messages) isOwn(step lsclient.Step) bool {
	own := m.own
	switch {
	case step.Input == nil:
		return false
	case own == nil:
	case own.step != nil:
		if own.step.Index == step.Index && own.step.Created.Equal(step.Created) {
			return true
		}
	case step.Index >= own.from && (step.Input.Tagged || step.Input.Says(own.text) && time.Since(own.sentAt) <= ownFor):
		own.step = &step
		return true
	}
	return step.Input.Tagged || m.earlier[step.Index].Equal(step.Created) && !step.Created.IsZero()
}

// expect notes a message that is about to be sent, and returns how to take that back.
func (m *messages) expect(text, position string, stepCount int) (undo func()) {
	previous, answered := m.own, m.answered
	if previous != nil && previous.step != nil {
		if m.earlier == nil {
			m.earlier = map[int]time.Time{}
		}
		m.earlier[previous.step.Index] = previous.step.Created
	}
	m.own = &ownMessage{text: text, from: stepCount, sentAt: time.Now(), timeBefore: m.latest}
	m.answered = position
	return func() {
		if !m.latest.Equal(m.own.timeBefore) {
			m.takeLatest()
		}
		m.own = previous
		m.answered = answered
	}
}

func (m *messages) request(steps *stepLog) string {
	if request := steps.recent[lastRequest]; request != nil && !m.unread {
		return request.Input.Text
	}
	return ""
}
