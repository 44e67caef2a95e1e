package lsclient

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/lsclient/lspb"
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

// Step is what YesMan needs of one step of a conversation.
type Step struct {
	Index     int
	Created   time.Time
	Progress  Progress
	Abandoned bool    // it is Finished, and was neither done nor failed
	Answers   int     // how many of its prompts have been answered
	Prompt    *Prompt // set only while it is Waiting

	Ran        Command // the command that it ran to its end, if any
	Failed     bool    // whether that command failed
	Edited     string  // the file that it changed, if any
	FromPerson bool    // whether it is a message from the person
	Error      string  // set if it is or has an error
}

// Command is a command line in its working directory.
type Command struct{ Line, Cwd string }

func newStep(c Conversation, index int, raw *lspb.Step) Step {
	step := Step{
		Index:      index,
		Created:    timeOf(raw.GetMetadata().GetCreatedAt()),
		Progress:   progressOf(raw.GetStatus()),
		Answers:    len(raw.GetCompletedInteractions()),
		FromPerson: raw.GetType() == lspb.CortexStepType_CORTEX_STEP_TYPE_USER_INPUT,
		Error:      errorText(raw),
	}
	switch raw.GetStatus() {
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING:
		step.Prompt = newPrompt(c, index, raw)
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_ERROR:
		step.Ran, step.Failed = commandOf(raw), true
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_DONE:
		step.Ran, step.Failed = commandOf(raw), raw.GetRunCommand().GetExitCode() != 0
		// Artifacts are the agent's own plans and notes, not the project's files.
		if paths := editedPaths(raw); len(paths) > 0 && !raw.GetCodeAction().GetIsArtifactFile() {
			step.Edited = paths[0]
		}
	default:
		step.Abandoned = step.Progress == Finished
	}
	return step
}

// isWaiting goes by the status alone: requested_interaction stays set after a step is done.
func isWaiting(step *lspb.Step) bool {
	return step.GetStatus() == lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING
}

func progressOf(status lspb.CortexStepStatus) Progress {
	switch status {
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING:
		return Waiting
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_RUNNING:
		return Underway
	case lspb.CortexStepStatus_CORTEX_STEP_STATUS_DONE, lspb.CortexStepStatus_CORTEX_STEP_STATUS_ERROR,
		lspb.CortexStepStatus_CORTEX_STEP_STATUS_INVALID, lspb.CortexStepStatus_CORTEX_STEP_STATUS_CLEARED,
		lspb.CortexStepStatus_CORTEX_STEP_STATUS_CANCELED, lspb.CortexStepStatus_CORTEX_STEP_STATUS_INTERRUPTED:
		return Finished
	}
	return Upcoming
}

func errorText(step *lspb.Step) string {
	details := cmp.Or(step.GetErrorMessage().GetError(), step.GetError())
	if details == nil && step.GetType() != lspb.CortexStepType_CORTEX_STEP_TYPE_ERROR_MESSAGE {
		return ""
	}
	return cmp.Or(details.GetUserErrorMessage(), details.GetShortError(), "Antigravity reported an error without a text")
}

func commandOf(step *lspb.Step) Command {
	run := step.GetRunCommand()
	command := Command{Line: cmp.Or(run.GetProposedCommandLine(), run.GetCommandLine()), Cwd: run.GetCwd()}
	if step.GetType() == lspb.CortexStepType_CORTEX_STEP_TYPE_GENERIC || step.GetGeneric() != nil {
		return Command{Line: toolArgument(step, "CommandLine"), Cwd: toolArgument(step, "Cwd")}
	}
	return command
}

// toolArgument returns one argument of the step's tool call, as text.
func toolArgument(step *lspb.Step, name string) string {
	if value := step.GetGeneric().GetArgs()[name]; value != "" {
		return value
	}
	encoded := step.GetMetadata().GetToolCall().GetArgumentsJson()
	var arguments map[string]json.RawMessage
	if !strings.Contains(encoded, name) || json.Unmarshal([]byte(encoded), &arguments) != nil {
		return ""
	}
	var text string
	if json.Unmarshal(arguments[name], &text) != nil {
		return string(arguments[name])
	}
	return text
}

func timeOf(timestamp *timestamppb.Timestamp) time.Time {
	if timestamp == nil {
		return time.Time{}
	}
	return timestamp.AsTime()
}
