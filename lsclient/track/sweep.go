package track

import "time"

// A sweep reads old steps again, in case one of them has come to wait with no sign elsewhere.
const (
	// Each depth of sweep may read sweepRate bytes a second from a server. That
	// halves after each sweep without a new step, up to maxHalvings times.
	sweepRate   = 150 << 10
	maxHalvings = 5
	// Beside a live stream it starts at streamedHalvings.
	streamedHalvings = 2
	// A long sweep waits until the conversation has stood still for a second for
	// each stillnessRate bytes, and at most for maxStillness.
	stillnessRate = 2 << 20
	maxStillness  = 15 * time.Second
)

// The depths of sweep.
const (
	toUnfinished = iota
	toTail
	toLookBack
	toStart
	depths
)

type sweep struct {
	at       time.Time // when a read last went this deep
	took     time.Duration
	halvings int
}

func (c *cursor) addSweep(s *span, d demand) {
	for depth, start := range s.starts {
		last, size := c.sweeps[depth], float64(c.bytesFrom(start)*max(d.sharers, 1))
		if d.waits && depth != toUnfinished {
			last.halvings = maxHalvings
		} else if d.streamed {
			last.halvings = max(last.halvings, streamedHalvings)
		}
		gap, stillness := max(seconds(size/sweepRate), 10*max(last.took, c.stepTime*time.Duration(c.end-start))), time.Duration(0)
		if depth > toTail {
			gap = max(gap, time.Second)
			stillness = min(max(seconds(size/stillnessRate), time.Second), maxStillness)
		}
		if start < s.from && time.Since(last.at)>>last.halvings >= gap && time.Since(c.movedAt) >= stillness {
			s.from = start
			s.isSweep = true
			s.isLong = depth > toTail
		}
	}
}

func seconds(n float64) time.Duration { return time.Duration(min(n, 1e6) * float64(time.Second)) }

func (c *cursor) noteSweeps(s span) {
	for depth, start := range s.starts {
		if last := &c.sweeps[depth]; s.from <= start {
			last.at = time.Now()
			if s.isSweep && s.from == start {
				last.took = time.Since(s.began)
				last.halvings = min(last.halvings+1, maxHalvings)
			}
		}
	}
}
