package run

import (
	"crypto/sha256"
	"fmt"
	"time"
)

const (
	// Files are in a rut once they have come back to one state minReturns times, each within maxDetour changes.
	minReturns = 3
	maxDetour  = 6
	// maxFollowed bounds the files whose contents make up a state.
	maxFollowed = 1000
)

type state [sha256.Size]byte

// rut finds a run whose files keep returning to an earlier state. It follows only
// the files that edits have named, since a test's logs and caches never return.
type rut struct {
	files   map[string]string // a digest of each one's content
	changes int
	recent  [3]state // the newest last
	visits  map[state]*visits
}

// visits are the times, by the awake clock, at which the files were in one state.
type visits struct {
	first, last time.Time
	longestLap  time.Duration
	returns     int
	change      int // the number of the change that last led here
}

func (r *rut) note(now time.Time, isEdit bool, files map[string]string) {
	if r.files == nil || len(r.files) > maxFollowed {
		*r = rut{files: map[string]string{}, visits: map[state]*visits{}}
	}
	for path, content := range files {
		if _, followed := r.files[path]; followed || isEdit {
			r.files[path] = content
		}
	}
	present := state(sha256.Sum256(fmt.Append(nil, r.files))) // A map is printed in the order of its keys.
	if len(r.files) == 0 || present == r.recent[2] {
		return
	}
	r.changes++
	v := r.visits[present]
	if v == nil {
		v = &visits{first: now, last: now}
		r.visits[present] = v
		if r.recent[0] == r.recent[2] { // Work was set aside, as by git stash, and has now been built on.
			delete(r.visits, r.recent[1])
		}
	} else {
		v.returns++
	}
	v.longestLap = max(v.longestLap, now.Sub(v.last))
	v.last = now
	v.change = r.changes
	r.recent = [3]state{r.recent[1], r.recent[2], present}
	for old, v := range r.visits {
		if r.changes-v.change >= maxDetour {
			delete(r.visits, old)
		}
	}
}

// deepest returns the state that the files have kept returning to for at least limit, and still do, or nil.
func (r *rut) deepest(v *review, limit time.Duration) (deepest *visits) {
	for _, one := range r.visits {
		if one.returns < minReturns || one.last.Sub(one.first) < limit || v.isDue(one.last.Add(2*one.longestLap)) {
			continue
		}
		if deepest == nil || one.first.Before(deepest.first) {
			deepest = one
		}
	}
	return deepest
}
