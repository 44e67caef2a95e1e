package track

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

const (
	// An unlisted conversation is remembered for as long as its server may take to return.
	rememberFor  = 10 * time.Minute
	quotaTimeout = 4 * time.Second // for each server
)

type server struct {
	*lsclient.Server
	window   lsclient.Window
	openedAt time.Time
	// namesWaiting is set once a summary has named a waiting step, which not every server does.
	namesWaiting bool
	polled       map[*serverCopy]*conversation // the copies that need polling
	// How many of those were waiting for an answer at the last beat, and how many were not.
	waiting, working int
}

// listener hears from the servers' feeds. Its methods take the mutex.
type listener struct{ *Tracker }

func (t listener) Opened(client *lsclient.Server, window lsclient.Window) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.servers[client]
	switch {
	case s == nil:
		t.servers[client] = &server{Server: client, window: window, openedAt: time.Now(), polled: map[*serverCopy]*conversation{}}
	case window.Home == s.window.Home && slices.Equal(window.Folders, s.window.Folders):
		return
	default:
		s.window = window
		for _, c := range t.conversations {
			if c.copyOn(s) != nil {
				t.changed(c)
			}
		}
	}
	t.surveyed()
}

func (t listener) Listed(client *lsclient.Server, listing lsclient.Listing) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.servers[client]
	if s == nil {
		return
	}
	slices.SortFunc(listing.Updated, func(a, b lsclient.Summary) int { return b.Modified.Compare(a.Modified) })
	idleReads := recentIdle
	for _, summary := range listing.Updated {
		t.takeSummary(s, summary, &idleReads)
	}
	for _, id := range listing.Removed {
		if c := t.conversations[id]; c != nil {
			t.removeCopy(c, s)
		}
	}
	if listing.Beat {
		t.pollSteps(s)
	}
}

func (t listener) Gone(client *lsclient.Server) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.conversations {
		t.removeCopy(c, t.servers[client])
	}
	delete(t.servers, client)
	if len(t.servers) == 0 {
		clear(t.failedCalls)
	}
	t.surveyed()
}

func (t listener) Troubled(troubles []agent.Trouble) {
	t.mu.Lock()
	defer t.mu.Unlock()
	slices.SortFunc(troubles, func(a, b agent.Trouble) int { return cmp.Compare(a.Subject, b.Subject) })
	if slices.Equal(troubles, t.troubles) {
		return
	}
	t.troubles = troubles
	t.surveyed()
	for _, s := range t.servers {
		for _, c := range s.polled {
			t.changed(c) // A trouble takes the place of its conversations' faults.
		}
	}
}

func (t *Tracker) removeCopy(c *conversation, s *server) {
	k := c.copyOn(s)
	if k == nil {
		return
	}
	c.lose(k)
	k.removed = true
	c.rest(k)
	c.copies = slices.DeleteFunc(c.copies, func(other *serverCopy) bool { return other == k })
	if len(c.copies) == 0 {
		c.unlistedAt = time.Now()
		t.setAlarm(&t.forgetting, c.unlistedAt.Add(rememberFor), t.forgetUnlisted)
	}
	c.locate()
	t.readAgain(c)
}

// forgetUnlisted drops the conversations that no server has listed for a while,
// except the parents of those that stay: a pause reaches a subagent through them.
func (t *Tracker) forgetUnlisted() {
	now := time.Now()
	expired := map[string]bool{}
	var next time.Time
	for id, c := range t.conversations {
		switch expiry := c.unlistedAt.Add(rememberFor); {
		case len(c.copies) > 0:
		case expiry.After(now):
			next = earlier(next, expiry)
		default:
			expired[id] = true
		}
	}
	for id, c := range t.conversations {
		for ancestor := c.parentID; !expired[id] && expired[ancestor]; ancestor = t.conversations[ancestor].parentID {
			delete(expired, ancestor)
		}
	}
	for id := range expired {
		delete(t.conversations, id)
		t.forgotten = append(t.forgotten, id)
	}
	t.signal()
	if !next.IsZero() {
		t.setAlarm(&t.forgetting, later(next, now.Add(time.Second)), t.forgetUnlisted)
	}
}

// Quota implements [agent.Source].
func (t *Tracker) Quota(ctx context.Context, fresh bool) []agent.Quota {
	var servers []*lsclient.Server
	t.locked(func() { servers = slices.Collect(maps.Keys(t.servers)) })
	// The app, which has no window, knows the most.
	slices.SortFunc(servers, func(a, b *lsclient.Server) int {
		return cmp.Or(count(a.ServesOneWindow())-count(b.ServesOneWindow()), cmp.Compare(a.PID, b.PID))
	})
	for _, s := range servers {
		ctx, cancel := context.WithTimeout(ctx, quotaTimeout)
		quotas, _ := s.Quota(ctx, fresh) // The server logs a failure, and the next is asked.
		cancel()
		if len(quotas) > 0 {
			return quotas
		}
	}
	return nil
}

// noteCall keeps the failure of a kind of call among the troubles, until one works. It takes the mutex.
func (t *Tracker) noteCall(subject, failure string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.failedCalls, subject)
	if failure != "" {
		t.log.Warn("a call failed", "call", subject, "failure", failure)
		t.failedCalls[subject] = agent.Trouble{Subject: subject, Text: failure, Minor: true}
	}
	t.surveyed()
}
