// Package notify tells the person what happens, in desktop notifications.
//
// A [Notifier] words each event, and withdraws a notification once the status no
// longer shows its subject. Its queue owns what is yet to be shown, so that no
// caller waits and no burst floods the screen. A [Desktop] shows one notification
// at a time, may be slow, and reports clicks on buttons.
package notify

import (
	"context"
	"errors"
	"strings"
	"time"

	"yesman/assets"
	"yesman/internal/ui/text"
)

const (
	appName     = "YesMan"
	sendTimeout = 5 * time.Second
	// closeTimeout leaves the program time to end when the desktop hangs.
	closeTimeout = 400 * time.Millisecond

	// A notification shows far less than this.
	maxTitle = 100
	maxLine  = 300
	maxLines = 8
)

var errClosed = errors.New("notifications are closed")

// Message is one notification, in plain text.
type Message struct {
	Title, Body string
	// Urgent says that the person is needed: it has another icon, may sound, and
	// stays until it is withdrawn. Any other is silent, and goes by itself.
	Urgent bool
	// Tag names the message for Withdraw. It may take the place of an earlier one with that tag.
	Tag string
	// Followed says that it is withdrawn when it is settled, so that a click need not close it.
	Followed bool
	// Buttons need a Tag. They are left out where the desktop has none.
	Buttons []Button
}

// Screen shows messages. Its methods give up when ctx ends.
type Screen interface {
	Send(ctx context.Context, m Message) error
	// Withdraw takes away the message with this tag, if it still shows.
	Withdraw(ctx context.Context, tag string) error
}

// DesktopOptions set up a Desktop.
type DesktopOptions struct {
	// Clicked is called for each click on a button, and must not block.
	Clicked func(Action)
	// IconFolder is where icons are saved for Windows, which reads them from files.
	IconFolder string
	// Balloon shows a message at the tray icon, on a Windows that has no toasts.
	Balloon func(title, body string) error
	// Demo keeps the demo's notifications and clicks apart from those of a real YesMan.
	Demo bool
}

// readable bounds m's size and makes its hidden characters visible.
func (m Message) readable() Message {
	lines := strings.SplitN(m.Body, "\n", maxLines)
	for i, line := range lines {
		lines[i] = text.Line(line, maxLine)
	}
	m.Title, m.Body = text.Line(m.Title, maxTitle), strings.Join(lines, "\n")
	return m
}

// iconPNG is the tray's own icon for a message that needs the person.
func iconPNG(urgent bool) []byte {
	if urgent {
		return assets.NeedsYou.PNG()
	}
	return assets.AppPNG()
}
