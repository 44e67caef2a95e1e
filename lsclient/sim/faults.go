package sim

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"connectrpc.com/connect"
)

// Method is the name of a call.
type Method string

// The calls that the server knows.
const (
	Workspaces    Method = "GetWorkspaceInfos"
	Summaries     Method = "GetAllCascadeTrajectories"
	Steps         Method = "GetCascadeTrajectorySteps"
	Interaction   Method = "HandleCascadeUserInteraction"
	SummaryStream Method = "JetboxSubscribeToSummaries"
	StateStream   Method = "StreamAgentStateUpdates"
	QuotaSummary  Method = "RetrieveUserQuotaSummary"
	UserStatus    Method = "GetUserStatus"
	SendMessage   Method = "SendUserCascadeMessage"
	CancelRun     Method = "CancelCascadeInvocation"
	CancelSteps   Method = "CancelCascadeSteps"
	StopTree      Method = "ForceStopCascadeTree"
	// AnyMethod gives a fault to each call that has none of its own.
	AnyMethod Method = "*"
)

// Fault is a way for a call to go wrong.
type Fault string

// The faults.
const (
	Hang        Fault = "hang"         // until the faults are set again; for a stream, silence
	Rubbish     Fault = "rubbish"      // a reply that is no message
	Refuse      Fault = "refuse"       // a handler's error, whose text varies
	Unavailable Fault = "unavailable"  // HTTP 503, before any handler runs
	Overloaded  Fault = "overloaded"   // the code Unavailable in the call's own protocol, with no effect
	Missing     Fault = "missing"      // HTTP 404
	RejectToken Fault = "reject token" // HTTP 401
	LoseReply   Fault = "lose reply"   // the call takes effect, and the reply is cut
	Ignore      Fault = "ignore"       // a message or a stop gets a good reply, and has no effect
)

// Faults are the ways in which the server now misbehaves.
type Faults struct {
	Calls            map[Method]Fault
	NoGRPC           bool   // only Connect works
	NoTLS            bool   // only the plain port answers
	HideWaiting      bool   // summaries leave out their waiting steps
	PageSize         int    // replies are cut short after this many steps
	StepByteLimit    int    // a larger step fails the read
	Unloadable       string // this conversation's steps cannot be read
	UnloadableError  string // the text of that failure
	NeedSubscription bool   // answers need an open stream on their conversation
	ClockSkew        time.Duration
	StepDelay        time.Duration // a read takes this long for each step in it
	StopDelay        time.Duration // from the reply to a stop until the stop; by default 300 ms
	MessageDelay     time.Duration // a message takes this long to land, also if its sender has given up
	SubagentTimeout  Timeout       // how a subagent's prompt ends after a minute; by default it waits on
	KeepWaiting      bool          // a step shows as waiting even after its answer is taken
	NoTimes          bool          // neither summaries nor new steps bear a time
	NoMessageTime    bool          // summaries leave out the time of the last message
	CountLag         int           // summaries leave this many steps out of their count
	SparseFrames     bool          // streamed summaries have only their time and waiting steps
	// StaleSaysNotRegistered makes a stale copy refuse an answer as if it came too early.
	StaleSaysNotRegistered bool
}

// NoStreams returns the faults of a server that can only be polled.
func NoStreams() Faults {
	return Faults{Calls: map[Method]Fault{SummaryStream: Missing, StateStream: Missing}}
}

// SetFaults replaces the faults. Calls that hang go on, and open streams are cut.
func (s *Server) SetFaults(faults Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.faults.Calls = faults, maps.Clone(faults.Calls)
	close(s.faultsChanged)
	s.faultsChanged = make(chan struct{})
}

func (s *Server) faultFor(request *http.Request) (Fault, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	method, generation := Method(path.Base(request.URL.Path)), s.options.Generation
	switch {
	case request.Header.Get("x-codeium-csrf-token") != s.token:
		return RejectToken, nil
	case (method == QuotaSummary || method == StopTree) && !generation.isRecent(), method == SummaryStream && generation == EarlyIDE:
		return Missing, nil
	case s.faults.NoTLS && request.TLS != nil,
		s.faults.NoGRPC && strings.HasPrefix(request.Header.Get("Content-Type"), "application/grpc"):
		return Rubbish, nil
	}
	if fault, own := s.faults.Calls[method]; own {
		return fault, s.faultsChanged
	}
	return s.faults.Calls[AnyMethod], s.faultsChanged
}

// withFaults counts each request, checks its token, and plays its fault.
func (s *Server) withFaults(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		s.mu.Lock()
		s.calls[Method(path.Base(request.URL.Path))]++
		s.mu.Unlock()
		fault, changed := s.faultFor(request)
		for fault == Hang {
			if !await(request.Context(), changed) {
				panic(http.ErrAbortHandler)
			}
			fault, changed = s.faultFor(request)
		}
		switch fault {
		case RejectToken:
			http.Error(w, "invalid CSRF token", http.StatusUnauthorized)
		case Unavailable:
			http.Error(w, "try again later", http.StatusServiceUnavailable)
		case Overloaded:
			_ = connect.NewErrorWriter().Write(w, request, connect.NewError(connect.CodeUnavailable, errors.New("try again later")))
		case Missing:
			http.NotFound(w, request)
		case Rubbish:
			w.Header().Set("Content-Type", request.Header.Get("Content-Type"))
			_, _ = w.Write(bytes.Repeat([]byte{0, 0, 0, 0, 7, 0xff, 0xff}, 9))
		case Refuse:
			// It echoes the token, which a client must not pass on.
			text := "failed at " + time.Now().Format(time.StampNano) + " for " + s.token
			_ = connect.NewErrorWriter().Write(w, request, connect.NewError(connect.CodeUnknown, errors.New(text)))
		case LoseReply:
			next.ServeHTTP(lostReply{http.Header{}}, request)
			panic(http.ErrAbortHandler)
		default:
			next.ServeHTTP(countedReply{w, &s.bytesSent}, request)
		}
	})
}

func await(ctx context.Context, signal <-chan struct{}) bool {
	select {
	case <-signal:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

type countedReply struct {
	http.ResponseWriter
	total *atomic.Int64
}

func (c countedReply) Write(p []byte) (int, error) {
	n, err := c.ResponseWriter.Write(p)
	c.total.Add(int64(n))
	return n, err
}

func (c countedReply) Flush() { _ = http.NewResponseController(c.ResponseWriter).Flush() }

type lostReply struct{ header http.Header }

func (l lostReply) Header() http.Header       { return l.header }
func (lostReply) Write(p []byte) (int, error) { return len(p), nil }
func (lostReply) WriteHeader(int)             {}
func (lostReply) Flush()                      {}
