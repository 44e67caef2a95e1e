package notify

import (
	"context"
	"slices"
	"sync"
	"time"

	"yesman/internal/api"
	"yesman/internal/api/control"
	"yesman/internal/config"
	"yesman/internal/history"
)

const (
	// An event can arrive just before the status lists its subject. Its
	// notification waits for that, but no longer than listingDelay.
	listingDelay = time.Second
	// A subject that is still not listed after listingLimit was settled at once.
	listingLimit = 10 * time.Second
	// maxLosses is how many notifications of a loss stand at a time. More could push a hold out.
	maxLosses = 5
)

// Notifier turns events into notifications. Its methods are safe for concurrent
// use, and only Run blocks.
type Notifier struct {
	service *control.Service
	queue   *queue
	wake    signal

	mu      sync.Mutex
	arrived []*need
}

// need is an event that needs the person, from its arrival until it is settled.
type need struct {
	event           api.Event
	about           subject
	arrived         time.Time
	told, wasListed bool
}

// New returns a Notifier that shows messages while Run runs. Run calls failed with
// the first error of a series, and with nil when showing works again.
func New(service *control.Service, screen Screen, failed func(error)) *Notifier {
	return &Notifier{service: service, queue: newQueue(screen, failed), wake: make(signal, 1)}
}

// Tell shows m, masked, whatever the notifications setting says.
func (n *Notifier) Tell(m Message) { n.queue.tell(m) }

// Notify shows an event, if the event and the notifications setting call for that.
// It does not read the status, so the engine may call it at any time.
func (n *Notifier) Notify(event api.Event) {
	setting := n.service.Settings().Notifications
	each := setting == config.NotifyEach
	switch {
	case setting == config.NotifyOff, event.Quiet:
	case event.NeedsPerson, event.Notice == api.LargeLoss, event.Notice == api.Reminder, event.Notice == api.RunsUnasked:
		n.mu.Lock()
		defer n.mu.Unlock()
		n.arrived = append(n.arrived, &need{event: event, about: subjectOf(event), arrived: time.Now()})
		n.wake.raise()
	case event.By == history.ByUser: // They know what they did.
	case event.Outcome == history.Accepted && each:
		n.queue.accepted(workspaceOf(event), event.Text, sandboxNote(event))
	case each, event.Outcome == history.Rejected, event.Notice == api.AwayEnded:
		if m, ok := wordReport(event); ok {
			n.Tell(m)
		}
	}
}

// Run shows and withdraws notifications until ctx ends.
func (n *Notifier) Run(ctx context.Context) {
	var sending sync.WaitGroup
	defer sending.Wait()
	sending.Go(func() { n.queue.run(ctx) })

	changes := n.service.Changes(ctx)
	var needs []*need
	for {
		var again <-chan time.Time
		if slices.ContainsFunc(needs, func(d *need) bool { return !d.wasListed }) {
			again = time.After(listingDelay / 4)
		}
		select {
		case <-ctx.Done():
			return
		case <-n.wake:
		case <-changes:
		case <-again:
		}
		needs = n.dropOldLosses(n.addArrived(needs))
		if len(needs) > 0 {
			status, now := n.service.Status(), time.Now()
			needs = slices.DeleteFunc(needs, func(d *need) bool { return n.advance(d, status, now) })
		}
	}
}

// addArrived lets a later event about a subject take the place of an earlier one.
func (n *Notifier) addArrived(needs []*need) []*need {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, next := range n.arrived {
		needs = append(slices.DeleteFunc(needs, func(d *need) bool { return d.about == next.about }), next)
	}
	n.arrived = nil
	return needs
}

// dropOldLosses withdraws all but the latest losses. The page still lists them.
func (n *Notifier) dropOldLosses(needs []*need) []*need {
	losses := slices.DeleteFunc(slices.Clone(needs), func(d *need) bool { return d.about.kind != aboutLoss })
	old := losses[:max(len(losses)-maxLosses, 0)]
	for _, d := range old {
		n.queue.withdraw(d.about.tag())
	}
	return slices.DeleteFunc(needs, func(d *need) bool { return slices.Contains(old, d) })
}

// advance tells of a need or withdraws it, as the status calls for, and reports whether it is done with.
func (n *Notifier) advance(d *need, status api.Status, now time.Time) (done bool) {
	listed, age := d.about.isListed(status), now.Sub(d.arrived)
	d.wasListed = d.wasListed || listed
	// The status need not list an error at all, so its notification is left to the person.
	isError := d.event.Outcome == history.Failed
	switch {
	case !d.told:
		d.told = listed || age >= listingDelay
		if d.told {
			n.Tell(wordNeed(d.event, d.about, status, now))
		}
		return false
	case listed, !d.wasListed && age < listingLimit:
		return false
	case d.wasListed || !isError:
		n.queue.withdraw(d.about.tag())
	}
	return true
}
