package sim

import (
	"encoding/json"
	"net/url"
	"strings"

	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

const (
	waiting = lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING
	pending = lspb.CortexStepStatus_CORTEX_STEP_STATUS_PENDING
	running = lspb.CortexStepStatus_CORTEX_STEP_STATUS_RUNNING
	done    = lspb.CortexStepStatus_CORTEX_STEP_STATUS_DONE
)

// URI writes a path of either style as the editor does.
func URI(path string) string {
	if len(path) > 1 && path[1] == ':' {
		path = "/" + strings.ToLower(path[:1]) + strings.ReplaceAll(path[1:], `\`, "/")
	}
	return "file://" + strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A")
}

// Command is a waiting command, asked about as the generation does.
func (g Generation) Command(line, cwd string) *lspb.Step {
	step := Command(line, cwd)
	if g == EarlyIDE {
		step.RequestedInteraction.Interaction = &lspb.RequestedInteraction_RunCommand{RunCommand: &lspb.EmptySpec{}}
	}
	return step
}

// Command is a waiting command, shaped like the recorded one.
func Command(line, cwd string) *lspb.Step {
	arguments, _ := json.Marshal(map[string]string{"CommandLine": line, "Cwd": cwd})
	step := Permission("command", line)
	step.Type = lspb.CortexStepType_CORTEX_STEP_TYPE_RUN_COMMAND
	step.Metadata = &lspb.CortexStepMetadata{ToolCall: &lspb.ChatToolCall{Name: "run_command", ArgumentsJson: string(arguments)}}
	step.Step = &lspb.Step_RunCommand{RunCommand: &lspb.CortexStepRunCommand{CommandLine: line, ProposedCommandLine: line, Cwd: cwd}}
	return step
}

// FailingCommand is a waiting command that exits with status 1 once accepted.
func FailingCommand(line, cwd string) *lspb.Step {
	step := Command(line, cwd)
	step.GetRunCommand().ExitCode = proto.Int32(1)
	return step
}

// Chain is a waiting command whose parts, joined by "&&", are asked about one by one.
func Chain(cwd string, parts ...string) *lspb.Step {
	step := Command(strings.Join(parts, chainSeparator), cwd)
	step.GetRequestedInteraction().GetPermission().Resource.Target = parts[0]
	return step
}

// Permission is a waiting step that asks leave for an action such as "read_url".
func Permission(action, target string) *lspb.Step {
	step := Asking(&lspb.RequestedInteraction{Interaction: &lspb.RequestedInteraction_Permission{
		Permission: &lspb.PermissionInteractionSpec{Resource: &lspb.PermissionResource{Action: action, Target: target}},
	}})
	if action == "unsandboxed" {
		step.Step = &lspb.Step_Generic{Generic: &lspb.CortexStepGeneric{Args: map[string]string{"CommandLine": target}}}
	}
	return step
}

// Asking is a waiting step with any request.
func Asking(request *lspb.RequestedInteraction) *lspb.Step {
	return &lspb.Step{Type: lspb.CortexStepType_CORTEX_STEP_TYPE_GENERIC, Status: waiting, RequestedInteraction: request}
}

// Question is a waiting question.
func Question(text string) *lspb.Step {
	step := Asking(&lspb.RequestedInteraction{Interaction: &lspb.RequestedInteraction_AskQuestion{
		AskQuestion: &lspb.AskQuestionInteractionSpec{Questions: []*lspb.AskQuestionEntry{{Question: text}}},
	}})
	step.Type = lspb.CortexStepType_CORTEX_STEP_TYPE_ASK_QUESTION
	return step
}

// Read is a waiting read of a file.
func Read(path string) *lspb.Step {
	step := Asking(&lspb.RequestedInteraction{Interaction: &lspb.RequestedInteraction_FilePermission{
		FilePermission: &lspb.FilePermissionInteractionSpec{AbsolutePathUri: URI(path)},
	}})
	step.Type = lspb.CortexStepType_CORTEX_STEP_TYPE_VIEW_FILE
	return step
}

// Edit is a waiting change of one passage in a file.
func Edit(path, before, after string) *lspb.Step {
	step := Read(path)
	step.Type = lspb.CortexStepType_CORTEX_STEP_TYPE_CODE_ACTION
	step.Step = &lspb.Step_CodeAction{CodeAction: &lspb.CortexStepCodeAction{ActionSpec: &lspb.ActionSpec{
		Spec: &lspb.ActionSpec_Command{Command: &lspb.ActionSpecCommand{
			Target:            &lspb.ActionSpecCommand_File{File: &lspb.PathScopeItem{AbsoluteUri: URI(path)}},
			ReplacementChunks: []*lspb.ReplacementChunk{{TargetContent: before, ReplacementContent: after}},
		}},
	}}}
	return step
}

// Done is the step after it has ended. Its request stays set, as in the recordings.
func Done(step *lspb.Step) *lspb.Step {
	step = proto.CloneOf(step)
	step.Status = done
	return step
}

// Output is a finished command that printed size bytes.
func Output(size int) *lspb.Step {
	step := Command("cat build.log", "")
	step.Status = done
	step.GetRunCommand().CombinedOutput = &lspb.RunCommandOutput{Full: strings.Repeat("x", size)}
	return step
}

// Thoughts are count finished replies of the model.
func Thoughts(count int) []*lspb.Step {
	steps := make([]*lspb.Step, count)
	for i := range steps {
		steps[i] = &lspb.Step{Type: lspb.CortexStepType_CORTEX_STEP_TYPE_PLANNER_RESPONSE, Status: done}
	}
	return steps
}

// Message is a message from the person whose text does not matter.
func Message() *lspb.Step { return Request("") }

// Failure is the error on which a run ends.
func Failure(text string) *lspb.Step {
	return &lspb.Step{
		Type: lspb.CortexStepType_CORTEX_STEP_TYPE_ERROR_MESSAGE, Status: done,
		Step: &lspb.Step_ErrorMessage{ErrorMessage: &lspb.CortexStepErrorMessage{Error: &lspb.CortexErrorDetails{UserErrorMessage: text}}},
	}
}
