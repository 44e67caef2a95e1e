package backlog

import (
	"context"
	"slices"
	"testing"
)

func TestNothingIsLostAtTheEnd(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	queue := New[int]()
	queue.Push(1)
	var got []int
	queue.Drain(ctx, func(batch []int) {
		if got = append(got, batch...); len(got) == 1 {
			queue.Push(2)
			queue.Push(3)
			cancel()
		}
	})
	if !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}
