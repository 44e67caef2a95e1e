package agent

import (
	"strings"
	"time"

	"yesman/internal/platform/lazy"
)

// Outcome is how a conversation came to rest.
type Outcome int

// The outcomes.
const (
	Done      Outcome = iota
	Stopped           // by the person
	PlanWaits         // for review
	Failed            // on an error or a limit
	Lost              // its server ended, or let go of it, in mid-run
)

// Cause sorts the errors of a failed conversation by what a retry would do.
type Cause int

// The causes.
const (
	UnknownCause Cause = iota
	Passing            // such as a lack of capacity, or a brief rate limit
	QuotaUsedUp
	Limit   // the agent's own, on the length of a run
	Lasting // such as a sign-in or a bad request
)

var networkFault = lazy.Regexp(`(?i)network (issue|error|is )|\bEOF\b|connection (error|reset|refused|closed|abort)|forcibly closed|` +
	`dial tcp|no such host|no route to host|broken pipe|time(d )?out|deadline exceeded|(unable to|cannot) connect|fetch failed|` +
	`socket hang up|stream disconnected|\bE(CONNRESET|CONNREFUSED|NOTFOUND|AI_AGAIN|NETUNREACH|TIMEDOUT)\b`)

// IsNetworkFault reports whether an error that has no code passes once the network is back.
func IsNetworkFault(text string) bool {
	return networkFault().MatchString(text) && !strings.Contains(text, "waiting for user")
}

// Ending is why a conversation is idle.
type Ending struct {
	// Final is set if a Lost run cannot turn up again, as it may on another server.
	Final bool
	// Key names this exact ending, also across restarts.
	Key     string
	Outcome Outcome
	Said    string // the agent's last words

	Error  string
	Cause  Cause
	Resets time.Time // of a used-up quota, if known

	Plan string // the title of the plan that waits
}

// Message goes to an idle conversation in the person's name.
type Message struct {
	Conversation string
	Ending       string // the key of the ending that it replies to
	// Text is the message. Without one, it approves the plan that waits.
	Text string
}
