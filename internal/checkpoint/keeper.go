package checkpoint

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// watchEvery is how often open losses and problems are looked at. With none, nothing is read.
	watchEvery = 30 * time.Second
	tidyTime   = 5 * time.Minute
)

// Listener hears what needs the person. Its functions are called from the store's goroutines, and must not block.
type Listener struct {
	// Loss is called for each new loss, and again if it gets worse or its copy has to go.
	Loss func(Loss)
	// Changed is called when OpenLosses or Problems has changed.
	Changed func()
}

// Problem is something that keeps the store from protecting files. It has the same Subject for as long as it lasts.
type Problem struct{ Subject, Text string }

// trouble is a problem, with the means to tell that it has ended by itself.
type trouble struct {
	text   string
	isOver func() bool // may be nil
}

// judgement is the search for a record's losses, waiting or under way.
type judgement struct {
	key, run string
	done     chan struct{}
}

// keeper is what the store knows in memory about losses, problems and pruning. Its zero value is ready.
type keeper struct {
	ledger ledger

	mu       sync.Mutex
	listener Listener
	limits   *Limits // nil until the settings have been read
	troubles map[string]trouble
	judging  []judgement
	watch    *time.Timer
	expiry   *time.Timer
	stopped  bool
}

// Listen sets who is told of losses and problems, and loads the open losses in the background.
func (s *Store) Listen(listener Listener) {
	s.keeper.mu.Lock()
	s.keeper.listener = listener
	s.keeper.mu.Unlock()
	s.working.start(func() {
		s.judgeLeftovers()
		s.lookAgain()
	})
}

// SetLimits hands in the settings in force, and prunes by them in the background. Nothing expires before the first call.
func (s *Store) SetLimits(limits Limits) {
	limits = limits.withDefaults()
	s.keeper.mu.Lock()
	earlier := s.keeper.limits
	s.keeper.limits = &limits
	s.keeper.mu.Unlock()
	if earlier == nil || earlier.Keep != limits.Keep || earlier.MaxSize != limits.MaxSize {
		s.working.start(s.pruneNow)
	}
}

// Problems lists what is wrong with the store and the workspaces' disks. It touches no disk.
func (s *Store) Problems() (problems []Problem) {
	s.keeper.mu.Lock()
	defer s.keeper.mu.Unlock()
	for subject, t := range s.keeper.troubles {
		problems = append(problems, Problem{subject, t.text})
	}
	slices.SortFunc(problems, func(a, b Problem) int { return strings.Compare(a.Subject, b.Subject) })
	return problems
}

// tidy checks a little of the archive and prunes the store, after a workspace's last run.
func (a archive) tidy() {
	ctx, cancel := context.WithTimeout(context.Background(), tidyTime)
	defer cancel()
	a.store.logFailure("checking the saved copies", a.checkSome(ctx))
	a.store.pruneNow()
}

func (s *Store) pruneNow() {
	ctx, cancel := context.WithTimeout(context.Background(), tidyTime)
	defer cancel()
	s.logFailure("dropping old checkpoints", s.Prune(ctx))
}

func (s *Store) logFailure(doing string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		s.log.Warn(doing+" failed", "error", err)
	}
}

// raise lists a problem. One that is listed already keeps its words, so that it is told once.
func (s *Store) raise(subject, text string, isOver func() bool) {
	k := &s.keeper
	k.mu.Lock()
	_, known := k.troubles[subject]
	if k.troubles == nil {
		k.troubles = map[string]trouble{}
	}
	if !known {
		k.troubles[subject] = trouble{text, isOver}
	}
	k.mu.Unlock()
	if !known {
		k.changed()
		s.watchOpen()
	}
}

func (s *Store) resolve(subject string) {
	s.keeper.mu.Lock()
	_, known := s.keeper.troubles[subject]
	delete(s.keeper.troubles, subject)
	s.keeper.mu.Unlock()
	if known {
		s.keeper.changed()
	}
}

// watchOpen plans the next look, if somebody listens and there is something to look at.
func (s *Store) watchOpen() {
	hasLosses := len(s.OpenLosses()) > 0
	k := &s.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.watch == nil && !k.stopped && k.listener.Changed != nil && (hasLosses || len(k.troubles) > 0) {
		k.watch = time.AfterFunc(watchEvery, func() { s.working.start(s.lookAtOpen) })
	}
}

// lookAtOpen ends the problems and the losses that have been mended behind the store's back.
func (s *Store) lookAtOpen() {
	s.keeper.mu.Lock()
	troubles := maps.Clone(s.keeper.troubles)
	s.keeper.watch = nil
	s.keeper.mu.Unlock()
	for subject, t := range troubles {
		if t.isOver != nil && t.isOver() {
			s.resolve(subject)
		}
	}
	// Whatever fails here failed, and was logged, when the loss was entered.
	_ = s.updateLosses(func(e *lossEntry) bool { return e.IsOpen() && e.mayBeBack() })
}

// pruneAt plans the next pruning, in the place of any other.
func (s *Store) pruneAt(due time.Time, soonest time.Duration) {
	k := &s.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.expiry != nil {
		k.expiry.Stop()
	}
	if !k.stopped && !due.IsZero() {
		k.expiry = time.AfterFunc(max(time.Until(due), soonest), func() { s.working.start(s.pruneNow) })
	}
}

// stop ends the timers.
func (k *keeper) stop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stopped = true
	for _, timer := range []*time.Timer{k.watch, k.expiry} {
		if timer != nil {
			timer.Stop()
		}
	}
}

// queue adds a judgement, and returns those of its archive that come before it.
func (k *keeper) queue(key, run string) (earlier []judgement, done func()) {
	own := judgement{key, run, make(chan struct{})}
	k.mu.Lock()
	defer k.mu.Unlock()
	earlier = slices.DeleteFunc(slices.Clone(k.judging), func(j judgement) bool { return j.key != key })
	k.judging = append(k.judging, own)
	return earlier, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.judging = slices.DeleteFunc(k.judging, func(j judgement) bool { return j == own })
		close(own.done)
	}
}

// awaitJudgements waits for those of a run, or for all if it is "".
func (k *keeper) awaitJudgements(ctx context.Context, run string) error {
	k.mu.Lock()
	waiting := slices.DeleteFunc(slices.Clone(k.judging), func(j judgement) bool { return run != "" && j.run != run })
	k.mu.Unlock()
	for _, j := range waiting {
		select {
		case <-j.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (k *keeper) limitsInForce() *Limits {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.limits
}

func (k *keeper) hearing() Listener {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.listener
}

func (k *keeper) changed() {
	if changed := k.hearing().Changed; changed != nil {
		changed()
	}
}

func (k *keeper) tell(l Loss) {
	if tell := k.hearing().Loss; tell != nil {
		tell(l)
	}
}
