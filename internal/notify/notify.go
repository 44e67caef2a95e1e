// Package notify raises desktop notifications. Desktop shows one and may be
// slow; Queue stands before it, so that no caller waits and no burst floods
// the screen.
package notify

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"yesman/internal/display"
)

const (
	appName     = "YesMan"
	sendTimeout = 5 * time.Second

	// A notification shows far less than this.
	maxTitle = 100
	maxLine  = 300
	maxLines = 8
)

var errClosed = errors.New("notifications are closed")

// Message is one notification, in plain text.
type Message struct {
	Title, Body string
	// Urgent says that the person is needed: it may sound, and stays longer. Any other is silent.
	Urgent bool
}

// Sender shows a message, and gives up when ctx ends.
type Sender func(ctx context.Context, m Message) error

// readable bounds m's size and makes its hidden characters visible.
func (m Message) readable() Message {
	lines := strings.SplitN(m.Body, "\n", maxLines)
	for i, line := range lines {
		lines[i] = display.Line(line, maxLine)
	}
	m.Title, m.Body = display.Line(m.Title, maxTitle), strings.Join(lines, "\n")
	return m
}

var toastLookAlikes = strings.NewReplacer("$", "＄", "`", "ˋ", "]]>", "]]＞", "\n", " · ")

// inertInToast keeps text from running as code on Windows. beeep puts it in
// CDATA unescaped and, when that fails, in a PowerShell here-string, which
// expands $(…) and ends at a line that starts with "@.
func inertInToast(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point) {
			return ' '
		}
		return r
	}, toastLookAlikes.Replace(text))
}
