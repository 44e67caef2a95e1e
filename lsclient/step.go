package lsclient

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
)

const (
	maxWords    = 4000 // bytes of a message or a reply that are kept
	maxLastLine = 300
)

// Progress is how far a step has come. The values are in order.
type Progress int

// The stages of a step.
const (
	Upcoming Progress = iota
	Waiting
	Underway
	Finished
)

// Step is one step as one server shows it.
type Step struct {
	agent.Step
	Created  time.Time
	Size     int // in bytes, as it was read
	Progress Progress
	// Abandoned is set if it is Finished, and was neither done nor failed.
	Abandoned bool
	// Incidental is set if Antigravity added it for its own books, as it may after a run.
	Incidental bool
	Answers    int           // how many of its prompts have been answered
	Prompt     *agent.Prompt // set only while it is Waiting
	AskedAt    time.Time     // when that prompt began to wait, if known
	// TimedOut is set if the server gave up waiting for an answer, and Cut if the step was ended before it ran.
	TimedOut, Cut bool

	// CommandID links a command to the later steps that ask after it. Such a step
	// has the exit code that it learned in ReportedExit.
	CommandID    string
	ReportedExit *int

	Said  string // the agent's words to the person
	Input *Input // set if it is a message
	Error *Error // set if it is or has an error
	Plan  *Plan  // set if it asks for a plan's review

	request *request // how to answer Prompt
}

func newStep(s Summary, index int, raw *lspb.Step) Step {
	call := toolCallOf(raw)
	step := Step{
		Step:     agent.Step{Index: index, FromPerson: raw.GetType() == lspb.CortexStepType_CORTEX_STEP_TYPE_USER_INPUT},
		Created:  timeOf(raw.GetMetadata().GetCreatedAt()),
		Progress: progressOf(raw.GetStatus()),
		Incidental: raw.GetType() == lspb.CortexStepType_CORTEX_STEP_TYPE_CHECKPOINT ||
			raw.GetType() == lspb.CortexStepType_CORTEX_STEP_TYPE_CONVERSATION_HISTORY,
		Answers: len(raw.GetCompletedInteractions()),
		Error:   errorOf(raw),
	}
	step.Call, step.Summary = call.identity()
	step.Polls = call.polls()
	step.Background = raw.GetTaskDetails() != nil
	switch raw.GetStatus() {
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING:
		step.Prompt, step.request = newPrompt(s, index, call)
		step.AskedAt = askedAt(raw)
		return step
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_DONE:
		step.Said = saidIn(raw)
		step.Input = inputOf(raw)
		step.Plan = planOf(call)
		if paths := editedPaths(call); len(paths) > 0 && !isArtifact(call) {
			step.Edited = paths[0]
		}
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_ERROR:
		step.Failed = !wasRejected(raw)
	default:
		step.Abandoned = step.Progress == Finished
	}
	output := outputOf(raw)
	step.Output = digestOf(output)
	step.LastLine = lastLine(output)
	step.describeCommand(call, output != "")
	step.TimedOut = step.Progress == Finished && timedOut(raw)
	step.Cut = step.Abandoned && output == "" && !step.Background && !wasRejected(raw)
	if step.Progress == Upcoming || wasKeptBack(raw) {
		return step
	}
	step.Edits = editedPaths(call)
	step.OwnNotes = isArtifact(call)
	step.Started = startOf(raw)
	return step
}

// askedAt returns when a step last began to wait. Only its first prompt can be dated by its creation.
func askedAt(raw *lspb.Step) time.Time {
	if at := lastChangeTo(raw, lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING); !at.IsZero() || len(raw.GetCompletedInteractions()) > 0 {
		return at
	}
	return timeOf(raw.GetMetadata().GetCreatedAt())
}

// startOf returns when a step began to run. Only one that asked nothing began at its creation.
func startOf(raw *lspb.Step) time.Time {
	if at := lastChangeTo(raw, lspb.CortexStepStatus_CORTEX_STEP_STATUS_RUNNING); !at.IsZero() || wasAsked(raw) {
		return at
	}
	return timeOf(raw.GetMetadata().GetCreatedAt())
}

func lastChangeTo(raw *lspb.Step, status lspb.CortexStepStatus) time.Time {
	for _, change := range slices.Backward(raw.GetMetadata().GetInternalMetadata().GetStatusTransitions()) {
		if change.GetUpdatedStatus() == status {
			return timeOf(change.GetTimestamp())
		}
	}
	return time.Time{}
}

// progressOf goes by the status alone: requested_interaction stays set after a step is done.
func progressOf(status lspb.CortexStepStatus) Progress {
	switch status {
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING:
		return Waiting
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_RUNNING, lspb.CortexStepStatus_CORTEX_STEP_STATUS_GENERATING:
		return Underway
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_DONE, lspb.CortexStepStatus_CORTEX_STEP_STATUS_ERROR,
		lspb.CortexStepStatus_CORTEX_STEP_STATUS_INVALID, lspb.CortexStepStatus_CORTEX_STEP_STATUS_CLEARED,
		lspb.CortexStepStatus_CORTEX_STEP_STATUS_CANCELED, lspb.CortexStepStatus_CORTEX_STEP_STATUS_INTERRUPTED:
		return Finished
	}
	return Upcoming
}

func outputOf(raw *lspb.Step) string {
	reply := raw.GetPlannerResponse()
	return cmp.Or(commandOutputOf(raw), raw.GetCommandStatus().GetCombined(),
		withoutTimes(raw.GetGeneric().GetResult().GetResult()), reply.GetModifiedResponse(), reply.GetResponse())
}

// withoutTimes drops the opening lines that make two equal results differ.
func withoutTimes(result string) string {
	for strings.HasPrefix(result, "Created At:") || strings.HasPrefix(result, "Completed At:") {
		_, result, _ = strings.Cut(result, "\n")
	}
	return result
}

var seed = maphash.MakeSeed()

func digestOf(text string) uint64 {
	if text == "" {
		return 0
	}
	return maphash.String(seed, text)
}

// lastLine returns a copy, so that a step does not keep its whole output in memory.
func lastLine(output string) string {
	output = strings.TrimRightFunc(output, unicode.IsSpace)
	output = output[max(len(output)-maxLastLine, 0):]
	return strings.Clone(strings.ToValidUTF8(strings.TrimSpace(output[strings.LastIndexAny(output, "\r\n")+1:]), ""))
}

// shortened trims a text, and cuts it after limit bytes.
func shortened(text string, limit int) string {
	text = strings.TrimSpace(text)
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

func saidIn(raw *lspb.Step) string {
	reply := raw.GetPlannerResponse()
	return cmp.Or(shortened(reply.GetModifiedResponse(), maxWords), shortened(reply.GetResponse(), maxWords),
		shortened(raw.GetNotifyUser().GetNotificationContent(), maxWords))
}

// appendText appends the texts that are neither blank nor there already.
func appendText(list []string, texts ...string) []string {
	for _, text := range texts {
		if strings.TrimSpace(text) != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

func timeOf(timestamp *timestamppb.Timestamp) time.Time {
	if timestamp == nil {
		return time.Time{}
	}
	return timestamp.AsTime()
}
