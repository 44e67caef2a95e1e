// Package hook serves the coding agents that run in a terminal, through the hooks
// that they call before and after each command and edit.
//
// Each agent has one file, which holds its [dialect]. [Run] is the short-lived
// process that an agent starts: it turns the payload into an [Event], asks the
// app, and words the [Verdict]. In the app, a [Hub] passes each event to that
// agent's [Source], which owns the state of its sessions, under one lock.
// [Setup] registers the hooks. A fault is never answered with a yes.
package hook

import (
	"fmt"
	"strings"
	"time"

	"yesman/internal/agent"
)

const (
	// patience is how long a call may wait for the person before it is denied.
	patience = 24 * time.Hour
	// timeout is what the agents are told. It is longer, because they run the command once it has passed.
	timeout = patience + 10*time.Minute
	// briefTimeout is for the hooks that only bring news.
	briefTimeout = 20 * time.Second
)

// overlap says what a new call means for an earlier one whose end was not reported.
type overlap int

const (
	together overlap = iota // both may run
	inTurn                  // the earlier one is over
	goesOn                  // an earlier command runs in the background, and an earlier edit is over
)

// dialect is all that is particular to one agent.
type dialect struct {
	agent.Identity
	overlap overlap

	// decode reads a payload. An event of no kind is one that YesMan knows and does not need.
	decode func(payload []byte, s Setup) (Event, error)
	encode func(Event, Verdict) output
	// readTranscript finds in a line of the agent's transcript what no hook reports. It may be nil.
	readTranscript func(line []byte) Event

	// folder holds the user's settings for the agent.
	folder func(Setup) string
	// traces are the files in that folder which show that the agent has been used.
	traces       []string
	registration func(Setup) registration
	// next is what is left for the person to do after connecting.
	next string
	// check finds what keeps a registered hook from working in a workspace.
	check func(s Setup, workspace string) []Finding
}

func dialects() []dialect { return []dialect{claude(), codex(), gemini(), opencode()} }

// Agents returns the names of the agents that can be connected.
func Agents() []string {
	var names []string
	for _, d := range dialects() {
		names = append(names, string(d.Agent))
	}
	return names
}

func dialectOf(name agent.Name) (dialect, error) {
	for _, d := range dialects() {
		if d.Agent == name {
			return d, nil
		}
	}
	return dialect{}, fmt.Errorf("unknown agent %q; use one of %s", name, strings.Join(Agents(), ", "))
}

// CheckName returns an error that lists the agents, unless name is one of them.
func CheckName(name agent.Name) error {
	_, err := dialectOf(name)
	return err
}
