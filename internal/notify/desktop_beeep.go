//go:build windows || darwin

package notify

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/gen2brain/beeep"
)

// Desktop shows notifications through beeep, always from one thread: on
// Windows, beeep sets up COM only on the first that calls it.
type Desktop struct {
	requests chan request
	closed   <-chan struct{}
	close    context.CancelFunc
}

type request struct {
	message Message
	result  chan<- error
}

var nameApp = sync.OnceFunc(func() { beeep.AppName = appName })

// NewDesktop returns a Desktop, which holds a thread until Close.
func NewDesktop() *Desktop {
	nameApp()
	life, end := context.WithCancel(context.Background())
	d := &Desktop{requests: make(chan request), closed: life.Done(), close: end}
	go d.serve()
	return d
}

func (d *Desktop) serve() {
	runtime.LockOSThread()
	// The thread must live on. Were it to end, COM would call back into Go from it,
	// holding a lock that the tray needs in order to quit.
	defer runtime.UnlockOSThread()
	for {
		select {
		case r := <-d.requests:
			raise := beeep.Notify
			if r.message.Urgent {
				raise = beeep.Alert
			}
			r.result <- show(raise, r.message)
		case <-d.closed:
			return
		}
	}
}

// raiser is beeep's Notify or Alert.
type raiser func(title, body string, icon any) error

// Send shows m as plain text. It gives up after a few seconds.
func (d *Desktop) Send(ctx context.Context, m Message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	result := make(chan error, 1)
	for requests := d.requests; ; requests = nil {
		select {
		case requests <- request{m.readable(), result}:
		case err := <-result:
			if err != nil {
				return fmt.Errorf("cannot show a notification: %w; check the system's notification settings", err)
			}
			return nil
		case <-d.closed:
			return fmt.Errorf("cannot show a notification: %w", errClosed)
		case <-ctx.Done():
			return fmt.Errorf("cannot show a notification: the system does not answer (%w)", ctx.Err())
		}
	}
}

// Close frees the thread. Send fails from then on.
func (d *Desktop) Close() { d.close() }
