package notify

import (
	"context"

	"yesman/assets"
	"yesman/internal/desktop"
)

func show(raise raiser, m Message) error { return raise(m.Title, m.Body, assets.AppPNG()) }

// Check names the notification server, and shows nothing. It cannot see whether the person has silenced YesMan.
func Check(context.Context) (server string, err error) {
	if err := desktop.Check(); err != nil {
		return "", err
	}
	return "Notification Center", nil
}
