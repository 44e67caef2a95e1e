package notify

import (
	"errors"
	"slices"
	"testing"
)

func TestNoAcceptReplacesTheBalloonOfAHold(t *testing.T) {
	var shown []string
	c := &center{balloon: func(title, _ string) error {
		shown = append(shown, title)
		return nil
	}}
	accept := func(title string) error { return c.show(Message{Title: title, Tag: acceptsTag}) }
	held := Message{Title: "Held", Tag: "held", Urgent: true, Followed: true}
	err := errors.Join(accept("1"), c.show(held), accept("2"), c.withdraw(held.Tag), accept("3"))
	if want := []string{"1", "Held", "3"}; err != nil || !slices.Equal(shown, want) {
		t.Errorf("got %q, %v; want %q", shown, err, want)
	}
}
