//go:build windows || darwin

package notify

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/gen2brain/beeep"
)

// Desktop shows notifications, always from one thread: on Windows, beeep sets
// up COM only on the first that calls it.
type Desktop struct {
	requests chan request
	closing  <-chan struct{}
	close    context.CancelFunc
	closed   chan struct{}
}

type request struct {
	do     func(*center) error
	result chan<- error
}

var nameApp = sync.OnceFunc(func() { beeep.AppName = appName })

// NewDesktop returns a Desktop, which holds a thread until Close.
func NewDesktop(options DesktopOptions) *Desktop {
	nameApp()
	life, end := context.WithCancel(context.Background())
	d := &Desktop{requests: make(chan request), closing: life.Done(), close: end, closed: make(chan struct{})}
	go d.serve(options)
	return d
}

func (d *Desktop) serve(options DesktopOptions) {
	defer close(d.closed)
	runtime.LockOSThread()
	// The thread must live on. Were it to end, COM would call back into Go from it,
	// holding a lock that the tray needs in order to quit.
	defer runtime.UnlockOSThread()
	c := openCenter(options)
	defer c.close()
	for {
		select {
		case r := <-d.requests:
			r.result <- r.do(c)
		case <-d.closing:
			return
		}
	}
}

// Send shows m as plain text. It gives up after a few seconds.
func (d *Desktop) Send(ctx context.Context, m Message) error {
	if err := d.onThread(ctx, func(c *center) error { return c.show(m.readable()) }); err != nil {
		return fmt.Errorf("cannot show a notification: %w", err)
	}
	return nil
}

// Withdraw takes away the message with this tag, where the system allows that.
func (d *Desktop) Withdraw(ctx context.Context, tag string) error {
	return d.onThread(ctx, func(c *center) error { return c.withdraw(tag) })
}

func (d *Desktop) onThread(ctx context.Context, do func(*center) error) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	result := make(chan error, 1)
	for requests := d.requests; ; requests = nil {
		select {
		case requests <- request{do, result}:
		case err := <-result:
			if err != nil {
				return fmt.Errorf("%w; check the system's notification settings", err)
			}
			return nil
		case <-d.closing:
			return errClosed
		case <-ctx.Done():
			return fmt.Errorf("the system does not answer (%w)", ctx.Err())
		}
	}
}

// Close withdraws the messages whose buttons would no longer work, and frees
// the thread. Send fails from then on.
func (d *Desktop) Close() {
	d.close()
	select {
	case <-d.closed:
	case <-time.After(closeTimeout):
	}
}

// showPlain shows m through beeep, which has no buttons and cannot withdraw it.
func showPlain(m Message, icon []byte) error {
	raise := beeep.Notify
	if m.Urgent {
		raise = beeep.Alert
	}
	if icon == nil {
		return raise(m.Title, m.Body, "")
	}
	return raise(m.Title, m.Body, icon)
}
