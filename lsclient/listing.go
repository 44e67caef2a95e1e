package lsclient

import (
	"cmp"
	"context"
	"hash/maphash"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/lsclient/lspb"
)

// Listing is news of a server's conversations.
type Listing struct {
	Updated []Conversation // new, or perhaps changed
	Removed []string       // ids
	// Polled is set once a poll interval, even if the poll failed. A step can turn
	// waiting with no change in its summary, so this is the time to read.
	Polled bool
}

func (s *Server) readSummaries(ctx context.Context) (entries [][]byte, err error) {
	var reply lspb.EncodedSummaries
	err = s.call(ctx, func(ctx context.Context, l *link) error {
		return l.calls.Invoke(ctx, lspb.LanguageServerService_GetAllCascadeTrajectories_FullMethodName,
			&lspb.GetAllCascadeTrajectoriesRequest{}, &reply)
	})
	return reply.GetEntries(), err
}

func decodeSummary(encoded []byte) (Conversation, error) {
	var entry lspb.SummaryEntry
	err := proto.Unmarshal(encoded, &entry)
	return newConversation(entry.GetKey(), entry.GetValue()), err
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
}

type listed struct {
	digest   uint64        // of its entry in the last poll, unless the stream has sent it since
	lastPoll int           // the last one that had it
	streamed time.Time     // when the stream last sent it
	last     *Conversation // as last reported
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
func (l *lister) polled(start time.Time, entries [][]byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.polls++
	listing := Listing{Polled: true}
	var damage error
	damaged := 0
	for _, encoded := range entries {
		digest := maphash.Bytes(l.seed, encoded)
		if unchanged := l.byDigest[digest]; unchanged != nil {
			unchanged.lastPoll = l.polls
			continue
		}
		conversation, err := decodeSummary(encoded)
		known := l.renew(conversation.ID)
		if known.lastPoll = l.polls; err != nil {
			damage, damaged = err, damaged+1
		} else if known.streamed.Before(start) {
			known.digest, known.last, l.byDigest[digest] = digest, &conversation, known
			listing.Updated = append(listing.Updated, conversation)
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
	for id, summary := range frame.GetUpdates() {
		known := l.byID[id]
		isNew := known == nil || known.last == nil
		if !isNew {
			fillIn(summary, known.last)
		}
		conversation := newConversation(id, summary)
		if isNew && conversation.ParentID == "" && len(conversation.Folders) == 0 {
			continue // The poll may know where it belongs, and that it is paused.
		}
		known = l.renew(id)
		known.streamed, known.last = now, &conversation
		listing.Updated = append(listing.Updated, conversation)
	}
	l.report(listing)
}

// fillIn gives a streamed summary the fields that it leaves unset, as last known.
func fillIn(summary *lspb.CascadeTrajectorySummary, last *Conversation) {
	summary.TrajectoryId = cmp.Or(summary.GetTrajectoryId(), last.trajectoryID)
	summary.StepCount = cmp.Or(summary.GetStepCount(), uint32(last.StepCount))
	if summary.GetLastModifiedTime() == nil {
		summary.LastModifiedTime = timestamppb.New(last.Modified)
	}
	if !last.Running {
		summary.Status = cmp.Or(summary.GetStatus(), lspb.CascadeRunStatus_CASCADE_RUN_STATUS_IDLE)
	}
}
