// Package agent has the plain values that describe a coding agent at work, and
// the interface through which a watcher sees and answers it. It knows nothing of
// servers, workspaces or settings. All text in it is raw: mask it before showing it.
package agent

import (
	"context"
	"errors"
	"time"
)

// Source shows conversations and acts on them. Its methods are safe for
// concurrent use, and those without a context never block.
// A conversation's id is unique among all sources.
type Source interface {
	Identity() Identity
	// Run tells the observer of each change until ctx ends.
	Run(ctx context.Context, observer Observer)
	// SetPollInterval says how often to look for prompts where nothing announces them.
	SetPollInterval(interval time.Duration)
	// Follow says whether a conversation's steps may be read. At first they may not.
	Follow(conversation string, follow bool)
	// ReadEnding has an idle conversation read once, however old it is, so that it gets its Ending.
	ReadEnding(conversation string)

	// Held says that a prompt now waits for the person, and why, so that the agent can show it.
	Held(prompt Prompt, reason string)
	// Answer makes one try at answering a prompt. It sends nothing unless a fresh
	// read shows that very prompt, and it never resends.
	Answer(ctx context.Context, prompt Prompt, answer Answer, gate Gate) error
	// Send sends a message as the person, if a fresh read shows the conversation
	// idle at the message's ending. After a lost reply it looks for the message,
	// and never sends a second one for that ending.
	Send(ctx context.Context, message Message, gate Gate) error
	// Stop ends a conversation's run, its subagents and its tasks, and returns once they have stopped.
	Stop(ctx context.Context, conversation string) error
	// Quota returns the limits on the use of models, or nothing if no server tells.
	Quota(ctx context.Context, fresh bool) []Quota
}

// Observer hears from a Source, in order and on one goroutine. It may call the
// Source's methods that never block.
type Observer interface {
	// Surveyed is called when the overview changes.
	Surveyed(Overview)
	// Changed is called with the conversations that are new or have changed.
	Changed([]Update)
	// Forgotten is the last call for a conversation that has long been unlisted.
	Forgotten(conversation string)
}

// Gate is asked right before a request is sent, and its error keeps the request
// back. Otherwise the Source calls sent, once the request has left or never will.
type Gate func() (sent func(), err error)

// The errors of Answer and Send that callers tell apart. Any other means that
// the request had no effect.
var (
	ErrChanged = errors.New("it has been answered or has changed, so nothing was sent")
	// ErrNotSent comes from a Send that the agent refused or could not be reached for, which may be tried again.
	ErrNotSent     = errors.New("nothing was sent")
	ErrUnconfirmed = errors.New("no reply came, so it may or may not have arrived; look at the agent")
)

// Overview is what a Source sees besides conversations.
type Overview struct {
	Servers int
	// Serving is set while an agent that has no server, such as one in a terminal, is in touch.
	Serving  bool
	Folders  []string // those open in a window
	Troubles []Trouble
}

// Trouble is a lasting reason why prompts may go unanswered.
type Trouble struct {
	Subject string // stays the same while the trouble lasts
	Text    string // with the likely cause and a next step
	// Minor is set if prompts are still answered, as when only a message or a stop has failed.
	Minor bool
}
