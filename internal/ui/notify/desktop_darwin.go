package notify

import (
	"context"

	"yesman/internal/platform/desktop"
)

// center shows plain notifications only, since buttons need a signed bundle.
type center struct{}

func openCenter(DesktopOptions) *center { return &center{} }

func (*center) show(m Message) error { return showPlain(m, iconPNG(m.Urgent)) }

func (*center) withdraw(string) error { return nil }

func (*center) close() {}

// Check names the notification server, and shows nothing. It cannot see whether the person has silenced YesMan.
func Check(context.Context) (server string, err error) {
	if err := desktop.Check(); err != nil {
		return "", err
	}
	return "Notification Center", nil
}
