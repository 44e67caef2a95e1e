package lsclient

import (
	"cmp"
	"context"
	"hash/maphash"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

// With a live stream, a server is polled each streamedPollInterval, and less often
// still if nothing runs or its reply has largeListing bytes.
const (
	streamedPollInterval = time.Second
	restfulPollInterval  = 4 * time.Second
	largeListing         = 100 << 10
)

// Listing is news of a server's conversations.
type Listing struct {
	Updated []Summary // new, or perhaps changed
	Removed []string  // ids
	// Beat is set once a poll interval, even if the poll failed or was not needed. A
	// step can turn waiting with no change in its summary, so this is the time to read.
	Beat bool
}

// Refresh polls the server now. The observer has the result when it returns.
func (s *Server) Refresh(ctx context.Context) error { return s.poll(ctx, false) }

// poll waits for a poll that is under way, so that an older reply never follows a newer one.
func (s *Server) poll(ctx context.Context, beat bool) error {
	begun := s.pollsBegun.Load()
	select {
	case s.polling <- struct{}{}:
		defer func() { <-s.polling }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !beat && s.lastGoodPoll > begun {
		return nil // One poll serves all who were waiting when it began.
	}
	start, number := time.Now(), s.pollsBegun.Add(1)
	entries, err := s.readSummaries(ctx)
	if err == nil {
		err = s.lister.polled(start, entries, beat)
	}
	if err == nil {
		s.lastGoodPoll = number
	}
	return err
}

func (s *Server) readSummaries(ctx context.Context) (entries [][]byte, err error) {
	var reply lspb.EncodedSummaries
	err = s.call(ctx, func(ctx context.Context, l *link) error {
		return l.calls.Invoke(ctx, lspb.LanguageServerService_GetAllCascadeTrajectories_FullMethodName,
			&lspb.GetAllCascadeTrajectoriesRequest{}, &reply)
	})
	return reply.GetEntries(), err
}

func decodeSummary(encoded []byte) (Summary, error) {
	var entry lspb.SummaryEntry
	err := proto.Unmarshal(encoded, &entry)
	return newSummary(entry.GetKey(), entry.GetValue()), err
}

// lister merges a server's polls and its stream of summaries into listings, and
// reports them one at a time.
type lister struct {
	report func(Listing)
	faults *faultLog

	mu       sync.Mutex
	seed     maphash.Seed
	byID     map[string]*listed
	byDigest map[uint64]*listed
	polls    int

	frames     int // that the present stream has sent
	frameAt    time.Time
	missed     bool // a poll has had news first, and no frame has come since
	pollWanted bool
	anyRunning bool // at the last poll
	size       int  // of the last poll
}

type listed struct {
	digest   uint64    // of its entry in the last poll, unless the stream has sent it since
	lastPoll int       // the last one that had it
	streamed time.Time // when the stream last sent it
	last     *Summary  // as last reported
}

func newLister(report func(Listing), faults *faultLog) *lister {
	return &lister{report: report, faults: faults, seed: maphash.MakeSeed(), byID: map[string]*listed{}, byDigest: map[uint64]*listed{}}
}

// renew returns a conversation's record, without the digest that it had.
func (l *lister) renew(id string) *listed {
	if l.byID[id] == nil {
		l.byID[id] = &listed{}
	}
	delete(l.byDigest, l.byID[id].digest)
	return l.byID[id]
}

// polled takes the reply to a poll that began at start. What the stream has
// sent since is newer. It fails, and reports nothing, if no entry can be decoded.
func (l *lister) polled(start time.Time, entries [][]byte, beat bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.polls++
	l.pollWanted = false
	l.anyRunning = false
	l.size = 0
	listing := Listing{Beat: beat}
	var damage error
	damaged := 0
	for _, encoded := range entries {
		l.size += len(encoded)
		digest := maphash.Bytes(l.seed, encoded)
		if unchanged := l.byDigest[digest]; unchanged != nil {
			unchanged.lastPoll = l.polls
			continue
		}
		summary, err := decodeSummary(encoded)
		known := l.renew(summary.ID)
		known.lastPoll = l.polls
		if err != nil {
			damage = err
			damaged++
		} else if known.streamed.Before(start) {
			l.missed = l.missed || l.polls > 1 && (known.last == nil || known.last.Activity != summary.Activity)
			known.digest = digest
			known.last = &summary
			l.byDigest[digest] = known
			listing.Updated = append(listing.Updated, summary)
		}
	}
	if damaged > 0 && damaged == len(entries) {
		return callError{ErrUnreadable, damage.Error()}
	}
	l.faults.note("", damage)
	for id, known := range l.byID {
		if known.lastPoll != l.polls && known.streamed.Before(start) {
			delete(l.byDigest, known.digest)
			delete(l.byID, id)
			listing.Removed = append(listing.Removed, id)
		} else if known.last != nil && known.last.Running {
			l.anyRunning = true
		}
	}
	l.report(listing)
	return nil
}

// streamed takes a frame of the stream. Deletions are left to the next poll.
func (l *lister) streamed(frame *lspb.JetboxSubscribeToSummariesResponse) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var listing Listing
	now := time.Now()
	for id, raw := range frame.GetUpdates() {
		summary := newSummary(id, raw)
		if known := l.byID[id]; known != nil && known.last != nil {
			summary.fillIn(known.last, raw.GetStatus() == lspb.CascadeRunStatus_CASCADE_RUN_STATUS_UNSPECIFIED)
		} else if summary.ParentID == "" && len(summary.Folders) == 0 {
			l.pollWanted = true
			continue // The poll may know where it belongs, and that it is paused.
		}
		known := l.renew(id)
		known.streamed = now
		known.last = &summary
		listing.Updated = append(listing.Updated, summary)
	}
	l.frames++
	l.frameAt = now
	l.missed = false
	l.report(listing)
}

// fillIn gives a streamed summary the fields that it leaves unset, as last known.
func (s *Summary) fillIn(last *Summary, lacksStatus bool) {
	trajectory, count := cmp.Or(s.Trajectory, last.Trajectory), cmp.Or(s.StepCount, last.StepCount)
	if lacksStatus {
		s.Activity = last.Activity
	}
	s.Trajectory = trajectory
	s.StepCount = count
	s.Modified = cmp.Or(s.Modified, last.Modified)
}

// streamEnded makes the next stream prove itself afresh.
func (l *lister) streamEnded() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frames = 0
}

// rests reports whether the stream is open, and for some time nothing has run or changed.
func (l *lister) rests() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.frames > 0 && !l.anyRunning && time.Since(l.frameAt) > restfulPollInterval
}

// maySkipPoll reports whether the stream has shown that the last poll is recent
// enough. Its opening snapshot is proof of that only while no conversation runs.
func (l *lister) maySkipPoll(last time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	interval := restfulPollInterval
	if l.anyRunning && l.size < largeListing {
		interval = streamedPollInterval
	}
	return !l.missed && !l.pollWanted && (l.frames > 1 || l.frames == 1 && !l.anyRunning) && onSameBeat(last, interval)
}
