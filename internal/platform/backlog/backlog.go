// Package backlog hands work to a slow consumer, such as a disk, in order and
// without ever blocking the producer or dropping an item.
package backlog

import (
	"context"
	"sync"
)

// Backlog is an unbounded queue with one consumer.
type Backlog[T any] struct {
	mu    sync.Mutex
	items []T
	woken bool
	ready chan struct{}
}

// New returns an empty backlog.
func New[T any]() *Backlog[T] { return &Backlog[T]{ready: make(chan struct{}, 1)} }

// Push adds an item.
func (b *Backlog[T]) Push(item T) {
	b.mu.Lock()
	b.items = append(b.items, item)
	b.mu.Unlock()
	b.signal()
}

// Wake has the consumer called even if there is no item, so that it can try again what failed.
func (b *Backlog[T]) Wake() {
	b.mu.Lock()
	b.woken = true
	b.mu.Unlock()
	b.signal()
}

func (b *Backlog[T]) signal() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

// Drain hands batches to consume until ctx has ended and nothing is left.
func (b *Backlog[T]) Drain(ctx context.Context, consume func([]T)) {
	for {
		ended := ctx.Err() != nil
		b.mu.Lock()
		batch := b.items
		due := len(batch) > 0 || b.woken
		b.items = nil
		b.woken = false
		b.mu.Unlock()
		switch {
		case due:
			consume(batch)
		case ended:
			return
		default:
			select {
			case <-b.ready:
			case <-ctx.Done():
			}
		}
	}
}
