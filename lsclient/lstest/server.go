// Package lstest simulates an Antigravity language server, for tests,
// benchmarks and the demo. Like the real one it is built on connect-go, and it
// is strict about the token, the ids, the kind of an answer and stale copies.
//
// [New] gives a server in this process and [Spawn] one in a process of its own,
// under the real name and flags. It shares nothing with the client but lspb, so
// that a wrong idea in the client is not repeated here.
package lstest

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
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
)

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
	token string

	mu            sync.Mutex
	options       Options
	conversations map[string]*conversation
	subscribers   map[*subscriber]bool
	faults        Faults
	faultsChanged chan struct{}
	answers       []Answer
	answered      chan struct{}
	calls         map[Method]int
	quota         *lspb.QuotaSummary
	models        []*lspb.ClientModelConfig
}

// New returns a server with a random token. It is not yet listening.
func New(options Options) *Server {
	return &Server{
		token:         rand.Text(),
		options:       options,
		conversations: map[string]*conversation{},
		subscribers:   map[*subscriber]bool{},
		faultsChanged: make(chan struct{}),
		answered:      make(chan struct{}),
		calls:         map[Method]int{},
	}
}

// Answer is an answer that reached the server, taken or not.
type Answer struct {
	Conversation string
	Index        int
	Text         string // the command of the step, or of the part that was asked about
	Accept       bool
	Reason       string
	Refusal      string        // why it was not taken; "" if it was
	Waited       time.Duration // since the step turned waiting
	Interaction  []byte        // the encoded CascadeUserInteraction
}

// Answers returns the answers from the nth on. If there is none yet, it waits
// for one for up to patience.
func (s *Server) Answers(n int, patience time.Duration) []Answer {
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for {
		s.mu.Lock()
		answers, answered := slices.Clone(s.answers[min(n, len(s.answers)):]), s.answered
		s.mu.Unlock()
		if len(answers) > 0 {
			return answers
		}
		select {
		case <-answered:
		case <-timeout.C:
			return nil
		}
	}
}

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
