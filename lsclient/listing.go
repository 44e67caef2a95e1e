package lsclient

import (
	"context"
	"hash/maphash"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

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

func (s *Server) readSummaries(ctx context.Context) (map[string][]byte, error) {
	var reply lspb.EncodedSummaries
	err := s.call(ctx, func(ctx context.Context, l *link) error {
		return l.calls.Invoke(ctx, lspb.LanguageServerService_GetAllCascadeTrajectories_FullMethodName,
			&lspb.GetAllCascadeTrajectoriesRequest{}, &reply)
	})
	return reply.GetTrajectorySummaries(), err
}

func decodeSummary(id string, encoded []byte) (Conversation, error) {
	var summary lspb.CascadeTrajectorySummary
	err := proto.Unmarshal(encoded, &summary)
	return newConversation(id, &summary), err
}

// lister merges a server's polls and its stream of summaries into listings, and
// reports them one at a time.
type lister struct {
	report func(Listing)
	faults *faultLog

	mu     sync.Mutex
	seed   maphash.Seed
	listed map[string]listed
}

type listed struct {
	digest   uint64    // of the summary as last polled
	streamed time.Time // when the stream last sent it
}

// polled takes the reply to a poll that began at start. What the stream has sent since is newer.
func (l *lister) polled(start time.Time, summaries map[string][]byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	listing := Listing{Polled: true}
	for id, encoded := range summaries {
		known, digest := l.listed[id], maphash.Bytes(l.seed, encoded)
		if known.digest == digest || !known.streamed.Before(start) {
			continue
		}
		l.listed[id] = listed{digest: digest}
		conversation, err := decodeSummary(id, encoded)
		if l.faults.note(id, err); err == nil {
			listing.Updated = append(listing.Updated, conversation)
		}
	}
	for id, known := range l.listed {
		if _, present := summaries[id]; !present && known.streamed.Before(start) {
			delete(l.listed, id)
			listing.Removed = append(listing.Removed, id)
		}
	}
	l.report(listing)
}

// streamed takes a frame of the stream. Deletions are left to the next poll.
func (l *lister) streamed(frame *lspb.JetboxSubscribeToSummariesResponse) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var listing Listing
	now := time.Now()
	for id, summary := range frame.GetUpdates() {
		l.listed[id] = listed{streamed: now}
		listing.Updated = append(listing.Updated, newConversation(id, summary))
	}
	l.report(listing)
}
