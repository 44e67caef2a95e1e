package hook

import (
	"fmt"
	"hash/fnv"
	"net/http"
	"strconv"
	"strings"
	"time"

	"yesman/internal/agent"
)

// Kind is what an event reports.
type Kind string

// The kinds of event.
const (
	Started    Kind = "started"     // a session, or a subagent
	Message    Kind = "message"     // to the agent
	Before     Kind = "before"      // a call waits for the hook's verdict
	Asks       Kind = "asks"        // the agent is about to ask the person about a call
	Replied    Kind = "replied"     // the person has answered that in the terminal
	After      Kind = "after"       // a call has returned
	NotStarted Kind = "not-started" // the agent has refused its latest command, or could not start it
	TurnEnded  Kind = "turn-ended"  // the agent has come to rest
	Ended      Kind = "ended"       // the session is over
	Unknown    Kind = "unknown"     // Text says what could not be understood
)

// Event is a hook's payload, in the terms that all agents share.
type Event struct {
	Kind    Kind   `json:"kind"`
	Session string `json:"session,omitempty"`
	Parent  string `json:"parent,omitempty"` // of a subagent
	Turn    string `json:"turn,omitempty"`
	// Workspace is where the agent was started, if this event tells.
	Workspace  string `json:"workspace,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	Caller     int    `json:"caller,omitempty"` // the process that started the hook

	Text string `json:"text,omitempty"`
	// Automatic is set for a message that the person did not write.
	Automatic bool `json:"automatic,omitempty"`
	// NewTurn is set for a message that cannot come while a turn lasts.
	NewTurn bool `json:"new_turn,omitempty"`
	// Call is what the event is about. Tasks are the background calls whose end a message reports.
	Call  Call   `json:"call,omitzero"`
	Tasks []Call `json:"tasks,omitempty"`

	// AsksItself is set if the agent's mode is one in which it asks the person.
	AsksItself bool `json:"asks_itself,omitempty"`
	// CanAsk is set if the verdict Ask would bring up a prompt in a terminal.
	CanAsk bool `json:"can_ask,omitempty"`
	// TakesAccept is set on Asks if an accept belongs here, and would beat no rule of the person's.
	TakesAccept bool `json:"takes_accept,omitempty"`
	// Listens is set at a turn's end if the hook can wait for a message without holding the agent up.
	Listens bool `json:"listens,omitempty"`

	// keepsMode is set if an accept must reach the agent as no opinion. Only the hook's process needs it.
	keepsMode bool

	// Ending is that of a turn, or the one that a turn gets if its session ends first. A call's end may bring one too.
	Ending *agent.Ending `json:"ending,omitempty"`
	// NoTasks is set if the agent says that nothing runs in the background.
	NoTasks bool `json:"no_tasks,omitempty"`
}

// Call is one use of a tool.
type Call struct {
	ID string `json:"id,omitempty"` // not every agent, nor every event, gives one
	// Replaces is the id of a call that has turned out to be this one.
	Replaces string     `json:"replaces,omitempty"`
	Kind     agent.Kind `json:"kind,omitempty"`
	Text     string     `json:"text,omitempty"` // the command, the files or the tool

	Cwd           string `json:"cwd,omitempty"`
	Shell         string `json:"shell,omitempty"`
	LeavesSandbox bool   `json:"leaves_sandbox,omitempty"`
	UnseenInput   bool   `json:"unseen_input,omitempty"`

	Paths []string         `json:"paths,omitempty"`
	Diff  []agent.DiffLine `json:"diff,omitempty"`
	// NewText is what an edit would write, or its patch.
	NewText string `json:"new_text,omitempty"`

	Result Result `json:"result,omitzero"`
}

// Result is what came of a call.
type Result struct {
	ExitCode *int `json:"exit_code,omitempty"`
	Failed   bool `json:"failed,omitempty"`
	NeverRan bool `json:"never_ran,omitempty"`
	// Background is set if the command goes on, and Process is then its id, if the agent tells.
	Background bool   `json:"background,omitempty"`
	Process    int    `json:"process,omitempty"`
	Output     uint64 `json:"output,omitempty"` // a hash
	LastLine   string `json:"last_line,omitempty"`
	// Took is how long it ran, without the wait for an answer, if the agent tells.
	Took time.Duration `json:"took,omitempty"`
}

// Decision is what a hook tells its agent. The zero value is no opinion.
type Decision string

// The decisions.
const (
	Allow    Decision = "allow"
	Ask      Decision = "ask"
	Deny     Decision = "deny"
	Continue Decision = "continue" // with Reason as the message
)

// Verdict is the answer to an event.
type Verdict struct {
	Decision Decision `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Halt     bool     `json:"halt,omitempty"`   // a denial also ends the turn, where the agent allows that
	Notice   string   `json:"notice,omitempty"` // for the person
}

func deny(reason string) Verdict { return Verdict{Decision: Deny, Reason: reason} }

// prompt is the call as the policy sees it.
func (c Call) prompt() agent.Prompt {
	p := agent.Prompt{
		Kind: c.Kind, Text: c.Text, Cwd: c.Cwd, Shell: c.Shell, Paths: c.Paths, Diff: c.Diff, NewText: c.NewText,
		LeavesSandbox: c.LeavesSandbox, UnseenInput: c.UnseenInput,
		Standing: agent.Confirmed, Answerable: true, CarriesReason: true,
	}
	if c.Kind == agent.KindCommand {
		p.Commands = []string{c.Text}
	}
	return p
}

func commandCall(line, cwd, shell string) Call {
	return Call{Kind: agent.KindCommand, Text: line, Cwd: cwd, Shell: shell}
}

// otherCall is the use of a tool that YesMan does not judge.
func otherCall(tool string) Call { return Call{Kind: agent.KindOther, Text: cut(tool, maxName)} }

// resultOf sums up a command's output. The exit code may be nil.
func resultOf(output string, exitCode *int) Result {
	output = strings.TrimSpace(output)
	return Result{
		ExitCode: exitCode, Failed: exitCode != nil && *exitCode != 0,
		Output: hash(output), LastLine: cut(output[strings.LastIndexByte(output, '\n')+1:], maxLine),
	}
}

// numberAfter returns the number that follows the last label in text, or nil.
func numberAfter(text, label string) *int {
	at := strings.LastIndex(text, label)
	if at < 0 {
		return nil
	}
	var n int
	if _, err := fmt.Sscanf(text[at+len(label):], "%d", &n); err != nil {
		return nil
	}
	return &n
}

func hash(texts ...string) uint64 {
	sum := fnv.New64a()
	for _, text := range texts {
		_, _ = sum.Write([]byte(text + "\x00"))
	}
	return sum.Sum64()
}

// The most bytes that an event keeps of an agent's text. A command is never cut.
const (
	maxName = 80
	maxLine = 2000
	maxText = 16 << 10
)

func cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

func unknown(what, name string) error {
	return fmt.Errorf("unknown %s %s", what, strconv.Quote(cut(name, maxName)))
}

func done(said string) *agent.Ending {
	return &agent.Ending{Outcome: agent.Done, Said: cut(said, maxText)}
}

func stopped() *agent.Ending { return &agent.Ending{Outcome: agent.Stopped} }

func failed(message string, cause agent.Cause, resets time.Time) *agent.Ending {
	return &agent.Ending{Outcome: agent.Failed, Error: cut(message, maxLine), Cause: cause, Resets: resets}
}

// causeOf sorts the status with which a model's service has refused a request.
func causeOf(status int) agent.Cause {
	switch {
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return agent.Passing
	case status >= http.StatusBadRequest:
		return agent.Lasting
	}
	return agent.UnknownCause
}
