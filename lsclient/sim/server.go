// Package sim simulates an Antigravity language server, for tests,
// benchmarks and the demo. Like the real one it is built on connect-go, and it
// is strict about the token, the ids, the kind of an answer and stale copies.
//
// [New] gives a server in this process and [Spawn] one in a process of its own,
// under the real name and flags. It shares nothing with the client but lspb, so
// that a wrong idea in the client is not repeated here.
package sim

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"yesman/lsclient/lspb"
)

// Generation is a family of Antigravity releases.
type Generation int

// The generations.
const (
	App      Generation = iota // 2.x: one server for every project, its token in the environment
	LaterIDE                   // asks by permission, and lacks the quota summary
	EarlyIDE                   // asks by run_command, and lacks the summary stream as well
	Hub                        // agy --hub, behind one window of VS Code or of the newest IDE
	Terminal                   // agy in a terminal, given a token in its environment
)

// isRecent is true of the builds that name a run's ending, keep a message's tags and have generic steps.
func (g Generation) isRecent() bool { return g != LaterIDE && g != EarlyIDE }

// Options describe a server.
type Options struct {
	Generation Generation
	Home       string
	Folders    []string // those that are open
	// Shared makes an IDE's server the one without a window of its own.
	Shared bool
	// Product replaces the generation's name in the flags, as Windsurf's would.
	Product string
}

// Server is a simulated language server. Its methods are safe for concurrent use.
type Server struct {
	token     string
	bytesSent atomic.Int64

	mu              sync.Mutex
	options         Options
	conversations   map[string]*conversation
	subscribers     map[*subscriber]bool
	faults          Faults
	faultsChanged   chan struct{}
	answers         []Answer
	messages        []Sent
	answered        chan struct{} // closed and replaced at each answer and message
	onAccept        func(Answer)
	onMessage       func(Sent)
	awaitsHook      bool           // an accepted step runs until proceed
	runningChildren map[string]int // by parent
	calls           map[Method]int
	quota           *lspb.QuotaSummary
	models          []*lspb.ClientModelConfig
}

// New returns a server with a random token. It is not yet listening.
func New(options Options) *Server {
	return &Server{
		token:           rand.Text(),
		options:         options,
		conversations:   map[string]*conversation{},
		subscribers:     map[*subscriber]bool{},
		faultsChanged:   make(chan struct{}),
		answered:        make(chan struct{}),
		runningChildren: map[string]int{},
		calls:           map[Method]int{},
	}
}

// Answer is an answer that reached the server, taken or not.
type Answer struct {
	Conversation string
	Index        int
	Text         string // the command of the step, or of the part that was asked about
	Accept       bool
	Runs         bool     // it was the last accept that its step needed
	Replies      []string // to questions: the texts of the options chosen, or what was written in
	Reason       string
	Refusal      string        // why it was not taken; "" if it was
	Waited       time.Duration // since the step turned waiting
	Interaction  []byte        // the encoded CascadeUserInteraction
}

// Answers returns the answers from the nth on. If there is none yet, it waits
// for one for up to patience.
func (s *Server) Answers(n int, patience time.Duration) []Answer {
	return awaitFrom(s, &s.answers, n, patience)
}

func awaitFrom[Event any](s *Server, all *[]Event, n int, patience time.Duration) []Event {
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for {
		s.mu.Lock()
		events, answered := slices.Clone((*all)[min(n, len(*all)):]), s.answered
		s.mu.Unlock()
		if len(events) > 0 {
			return events
		}
		select {
		case <-answered:
		case <-timeout.C:
			return nil
		}
	}
}

func (s *Server) announce() {
	close(s.answered)
	s.answered = make(chan struct{})
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// BytesSent is the size of all replies and frames so far.
func (s *Server) BytesSent() int { return int(s.bytesSent.Load()) }

// Calls counts the requests that have arrived, by method.
func (s *Server) Calls() map[Method]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.calls)
}

// Open sets the folders that are open.
func (s *Server) Open(folders ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options.Folders = folders
}

// SetQuota sets what the app reports of its limits.
func (s *Server) SetQuota(summary *lspb.QuotaSummary) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quota = summary
}

// SetModels sets the models in the user's status.
func (s *Server) SetModels(models ...*lspb.ClientModelConfig) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models = models
}
