package agent

import "time"

// Kind is what a prompt asks leave for.
type Kind string

// The kinds of prompt, by their names in JSON.
const (
	KindCommand  Kind = "command"
	KindFileRead Kind = "file-read"
	KindFileEdit Kind = "file-edit"
	KindURL      Kind = "url"
	KindBrowser  Kind = "browser"
	KindMCP      Kind = "mcp"
	KindQuestion Kind = "question"
	KindPlan     Kind = "plan" // made from an Ending, as no step waits
	KindOther    Kind = "other"
)

// Trigger is why the agent asked, where that is more than its default.
type Trigger int

// The triggers.
const (
	ByDefault Trigger = iota
	ByAskRule
	ByHook
	BySecureMode
	ByIsolation
)

// Standing is how sure it is that a prompt waits.
type Standing int

// The standings.
const (
	// Likely may be a stale copy's. It can be answered, since a stale copy refuses
	// the answer, but the person should not be troubled with it yet.
	Likely Standing = iota
	Confirmed
	// OutOfReach was last seen waiting, but no server shows it now.
	OutOfReach
)

// Prompt is something that waits for an answer. The keys are those of "yesman pending --json".
type Prompt struct {
	// Key names this exact prompt, also across restarts. The index alone does not:
	// a revert reuses it, and each part of a chain may ask at the same one.
	Key          string   `json:"-"`
	Index        int      `json:"-"`
	Standing     Standing `json:"-"`
	Conversation string   `json:"conversation"`
	Kind         Kind     `json:"kind"`
	Text         string   `json:"text"` // the command, path, URL, tool, question or plan's title

	// Commands are the lines that an accept may let run: the step's whole line,
	// and the part asked about if that line does not contain it.
	Commands      []string `json:"-"`
	Cwd           string   `json:"cwd"`
	Shell         string   `json:"-"`
	Trigger       Trigger  `json:"-"`
	LeavesSandbox bool     `json:"leaves_sandbox"`
	// Grant is set if it asks for a standing permission, which only the person may give, in the agent.
	Grant bool `json:"-"`

	// Deadline is when the agent stops waiting for an answer, if that is known.
	Deadline time.Time `json:"-"`
	// Passable is set if the agent only announces the step, so that Answer.Pass can leave it to the agent's own mode.
	Passable bool `json:"-"`
	// AsksItself is set if that mode would ask the person before the step runs.
	AsksItself bool `json:"-"`
	// UnseenInput is set if the agent could later type into this command without a prompt.
	UnseenInput bool `json:"-"`

	// NewText is all that an edit writes, or its patch, where Diff may leave some of that out.
	NewText string `json:"-"`

	Paths     []string   `json:"-"` // every file that a read or an edit names
	URLs      []string   `json:"-"` // every address that a URL prompt names
	Diff      []DiffLine `json:"diff,omitempty"`
	Questions []Question `json:"questions,omitempty"` // set if Answer.Replies can settle it

	Answerable    bool `json:"answerable"`     // it can be accepted and rejected from outside the agent
	CarriesReason bool `json:"carries_reason"` // a rejection's reason reaches the agent
	// RejectOnly is set if it is not Answerable, yet takes a rejection, as a standing grant does.
	RejectOnly bool `json:"reject_only,omitempty"`
}

// Question is one question of a prompt.
type Question struct {
	Text     string   `json:"text"`
	Options  []string `json:"options"`
	Multiple bool     `json:"multiple"` // several options may be chosen
}

// Reply answers one question with options, counted from 1, or with text.
type Reply struct {
	Options []int  `json:"options,omitempty"`
	Text    string `json:"text,omitempty"`
}

// Answer is an accept, a rejection or a pass, for this once.
type Answer struct {
	Accept  bool
	Pass    bool    // gives no opinion on a Passable prompt
	Reason  string  // of a rejection
	Replies []Reply // one for each question, with Accept
}

// Change is what a line of a diff stands for.
type Change string

// The kinds of line in a diff.
const (
	Unchanged Change = "same"
	Added     Change = "added"
	Removed   Change = "removed"
	Remark    Change = "remark" // not the file's text: a gap, or a word about the edit
)

// DiffLine is one line of a proposed edit.
type DiffLine struct {
	Change Change `json:"change"`
	Text   string `json:"text"`
	// Added and Removed count the lines that a remark stands for, where a long diff is cut.
	Added   int `json:"added,omitempty"`
	Removed int `json:"removed,omitempty"`
}
