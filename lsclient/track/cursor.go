package track

import (
	"slices"
	"time"

	"yesman/lsclient"
)

// A read runs from an index to the end, and steps are large. So an ordinary read
// starts at the new steps, and only a sweep goes further back, as often as its size allows.
const (
	tailLength = 10
	// lookBackLength is how far back a first read goes, to find failures in a row.
	lookBackLength = 100
	// An unfinished step is in every read that this keeps under cheapRead bytes.
	cheapRead = 64 << 10
	// What a step counts for at least, and if it could not be read.
	minStepSize, unreadableSize = 256, 1 << 20
	// uncountedLength is how far past the last read a read goes when the summary has no count.
	uncountedLength = 1000
)

// cursor says where the next read of a copy starts.
type cursor struct {
	end        int // the index after the last step read
	unreadable int // the last step that could not be read, or -1
	// The next read must cover the steps from needFrom up to needUntil, if that is not zero.
	needFrom, needUntil int
	shortNext           bool // a long read has failed, so the next is of the tail alone

	marks      []mark // of the steps just before end
	unfinished []int  // the steps that may yet wait or end, in order
	movedAt    time.Time
	stepTime   time.Duration // what each step took in the last long read
	sweeps     *[depths]sweep
}

type mark struct {
	created int64 // tells a step from the one that replaces it after a revert
	total   int   // the bytes of all marked steps up to this one
}

// span is the plan of one read.
type span struct {
	from, until         int
	needFrom, needUntil int
	starts              [depths]int
	isSweep, isLong     bool
	began               time.Time
}

// demand is what a read depends on besides the cursor.
type demand struct {
	stepCount int
	owed      int  // the first step that the observer has not had
	touched   bool // the summary has changed
	unread    bool // and says that the agent has moved on
	waits     bool // a known prompt explains why the conversation stands still
	streamed  bool // a live stream would most likely show a change in an old step
	sharers   int  // how many copies share the rate of sweeps
}

func newCursor(stepCount int) cursor { return cursor{end: stepCount, unreadable: -1} }

func (c *cursor) include(index int) {
	index = max(index, 0)
	if c.needUntil == 0 {
		c.needFrom = index
	}
	c.needFrom = min(c.needFrom, index)
	c.needUntil = max(c.needUntil, index+1)
}

func (c *cursor) includeUnfinished() {
	if len(c.unfinished) > 0 {
		c.include(c.unfinished[0])
	}
}

func (c *cursor) isUnfinished(index int) bool {
	_, found := slices.BinarySearch(c.unfinished, index)
	return found
}

func (c *cursor) first() int { return c.end - len(c.marks) }

// bytesFrom estimates the size of the known steps from an index on.
func (c *cursor) bytesFrom(index int) int {
	if len(c.marks) == 0 || index >= c.end {
		return 0
	}
	total := c.marks[len(c.marks)-1].total
	if index <= c.first() {
		return total / len(c.marks) * (c.end - index)
	}
	return total - c.marks[index-c.first()-1].total
}

func (c *cursor) plan(d demand) span {
	s := span{until: max(c.end, d.stepCount), needFrom: c.needFrom, needUntil: c.needUntil, began: time.Now()}
	end := d.stepCount
	if end == 0 {
		end = c.end
		s.until = c.end + uncountedLength
	}
	if c.sweeps == nil {
		c.sweeps = &[depths]sweep{}
		c.movedAt = s.began
		d.owed = min(d.owed, end-tailLength)
	}
	s.starts = [depths]int{toUnfinished: end, toTail: max(end-tailLength, 0), toLookBack: max(end-lookBackLength, 0)}
	s.from = min(c.end, end)
	if d.touched {
		// The last step shows whether there was a revert. Beside new steps, a large one is left to a sweep.
		if end <= c.end || c.bytesFrom(c.end-1) <= cheapRead {
			s.from--
		}
		c.sweeps[toUnfinished].halvings = 0
	}
	s.from = min(s.from, d.owed)
	for _, index := range slices.Backward(c.unfinished) {
		s.starts[toUnfinished] = index
		if c.bytesFrom(index) <= cheapRead {
			s.from = min(s.from, index)
		}
	}
	switch {
	case c.shortNext:
		s.from = max(s.from, s.starts[toTail])
	case c.needUntil == 0 && !d.unread: // A sweep must not delay news.
		c.addSweep(&s, d)
	}
	if c.needUntil > 0 {
		s.from = min(s.from, c.needFrom)
		s.until = max(s.until, c.needUntil)
	}
	s.from = max(s.from, 0)
	c.needUntil = 0
	c.shortNext = false
	return s
}

// advance takes a good read, and returns the indexes that now hold another step than before.
func (c *cursor) advance(s span, reading lsclient.Reading) (replaced []int) {
	for _, step := range reading.Steps {
		if at := step.Index - c.first(); 0 <= at && at < len(c.marks) && c.marks[at].created != 0 && !step.Created.IsZero() &&
			c.marks[at].created != step.Created.UnixNano() {
			replaced = append(replaced, step.Index)
		}
	}
	// A revert may have gone further back than this read.
	if reading.End < c.end && s.from > max(reading.End-lookBackLength/2, 0) || len(replaced) > 0 && replaced[0] == s.from && s.from > 0 {
		c.include(s.from - lookBackLength)
	}
	if len(reading.Steps) >= lookBackLength/2 {
		c.stepTime = time.Since(s.began) / time.Duration(len(reading.Steps))
	}
	c.noteUnfinished(s, reading)
	c.noteSweeps(s)
	if reading.End != c.end || len(replaced) > 0 {
		c.movedAt = time.Now()
		for depth := range c.sweeps {
			c.sweeps[depth].halvings = 0
		}
	}
	if s.from <= c.unreadable || reading.Unreadable >= 0 {
		c.unreadable = reading.Unreadable
	}
	c.mark(s.from, reading)
	return replaced
}

func (c *cursor) noteUnfinished(s span, reading lsclient.Reading) {
	c.unfinished = slices.DeleteFunc(c.unfinished, func(index int) bool { return index >= s.from })
	if s.from > c.end {
		c.unfinished = append(c.unfinished, c.end) // The steps that were skipped are left to a sweep.
	}
	for _, step := range reading.Steps {
		if step.Progress != lsclient.Finished {
			c.unfinished = append(c.unfinished, step.Index)
		}
	}
}

func (c *cursor) mark(from int, reading lsclient.Reading) {
	total, steps := 0, reading.Steps
	// A server may name any index as unreadable, so a long gap is not marked.
	start := max(from, reading.End-len(steps)-uncountedLength)
	if from <= c.first() || from > c.end || start > from {
		c.marks = c.marks[:0]
	} else {
		c.marks = c.marks[:from-c.first()]
		total = c.marks[len(c.marks)-1].total
	}
	for len(steps) > 0 && steps[0].Index < start {
		steps = steps[1:]
	}
	for index := start; index < reading.End; index++ {
		var created int64
		switch {
		case len(steps) > 0 && steps[0].Index == index:
			total += max(steps[0].Size, minStepSize)
			if !steps[0].Created.IsZero() {
				created = steps[0].Created.UnixNano()
			}
			steps = steps[1:]
		case index == reading.Unreadable:
			total += unreadableSize
		}
		c.marks = append(c.marks, mark{created, total})
	}
	c.end = reading.End
}

// fail keeps what a failed read had to cover, but not its length, which may be too
// much for the server while the end can still be read.
func (c *cursor) fail(s span) {
	if s.needUntil > 0 {
		c.include(s.needFrom)
		c.include(s.needUntil - 1)
	}
	if s.isSweep {
		c.noteSweeps(s)
	} else {
		c.shortNext = s.from < s.starts[toTail] && time.Since(s.began) > time.Second
	}
}
