package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

// Tool is a finished call of any tool, as recent builds store it. Each argument's
// name is followed by its value. Append it many times for an agent that repeats itself.
func Tool(name string, arguments ...string) *lspb.Step {
	args := map[string]string{}
	for pair := range slices.Chunk(arguments, 2) {
		args[pair[0]] = pair[1]
	}
	encoded, _ := json.Marshal(args)
	return &lspb.Step{
		Type: lspb.CortexStepType_CORTEX_STEP_TYPE_GENERIC, Status: done,
		Metadata: &lspb.CortexStepMetadata{ToolCall: &lspb.ChatToolCall{Name: name, ArgumentsJson: string(encoded)}},
		Step:     &lspb.Step_Generic{Generic: &lspb.CortexStepGeneric{Args: args}},
	}
}

func asking(step *lspb.Step, action, target string) *lspb.Step {
	step.Status, step.RequestedInteraction = waiting, Permission(action, target).GetRequestedInteraction()
	return step
}

// MCP is a waiting call of an MCP tool on recent builds.
func MCP(server, tool, arguments string) *lspb.Step {
	return asking(Tool("call_mcp_tool", "ServerName", server, "ToolName", tool, "Arguments", arguments), "mcp", server+"/"+tool)
}

// Grant is a waiting request for a standing permission, such as "command" for "git".
func Grant(action, target string) *lspb.Step {
	return asking(Tool("ask_permission", "Action", action, "Target", target, "Reason", "To work faster"), action, target)
}

// Typed is input that the agent has typed into a task, which asks nothing.
func Typed(input string) *lspb.Step {
	return Tool("manage_task", "Action", "send_input", "TaskId", "task-1", "Input", input)
}

// Status is the older IDE's look at a command from [Generation.Run]. exit is nil while that runs.
func Status(line, output string, exit *int32) *lspb.Step {
	step := Tool("command_status", "CommandId", commandID(line))
	step.Type = lspb.CortexStepType_CORTEX_STEP_TYPE_COMMAND_STATUS
	step.Step = &lspb.Step_CommandStatus{CommandStatus: &lspb.CortexStepCommandStatus{CommandId: commandID(line), Combined: output, ExitCode: exit}}
	return step
}

// Choice is a waiting question with options.
func Choice(text string, multiple bool, options ...string) *lspb.Step {
	step := Question(text)
	entry := step.GetRequestedInteraction().GetAskQuestion().GetQuestions()[0]
	entry.IsMultiSelect = multiple
	for i, option := range options {
		entry.Options = append(entry.Options, &lspb.AskQuestionOption{Id: "option-" + strconv.Itoa(i), Text: option})
	}
	return step
}

// Reply is the agent's words to the person.
func Reply(text string) *lspb.Step {
	step := Thoughts(1)[0]
	step.Step = &lspb.Step_PlannerResponse{PlannerResponse: &lspb.CortexStepPlannerResponse{Response: text}}
	return step
}

// settingsField stands for all that a real config has and lspb leaves out.
var settingsField = protowire.AppendString(protowire.AppendTag(nil, 13, protowire.BytesType), "permission settings")

// Request is a message from the person, with the model and the settings of that moment.
func Request(text string) *lspb.Step {
	planner := &lspb.CascadePlannerConfig{PlanModel: lspb.Model_MODEL_PLACEHOLDER_M20}
	planner.ProtoReflect().SetUnknown(settingsField)
	return userInput(&lspb.CortexStepUserInput{UserResponse: text, UserConfig: &lspb.CascadeConfig{PlannerConfig: planner}})
}

func userInput(input *lspb.CortexStepUserInput) *lspb.Step {
	return &lspb.Step{Type: lspb.CortexStepType_CORTEX_STEP_TYPE_USER_INPUT, Status: done, Step: &lspb.Step_UserInput{UserInput: input}}
}

// PlanURI is where the plans of [Generation.Plan] are kept.
const PlanURI = "file:///home/dev/.gemini/antigravity/brain/implementation_plan.md"

// Plan asks for a plan's review. It waits once the conversation has ended after it.
func (g Generation) Plan(title string) *lspb.Step {
	if g == EarlyIDE {
		return &lspb.Step{Type: lspb.CortexStepType_CORTEX_STEP_TYPE_NOTIFY_USER, Status: done, Step: &lspb.Step_NotifyUser{
			NotifyUser: &lspb.CortexStepNotifyUser{NotificationContent: title, IsBlocking: true, ReviewAbsoluteUris: []string{PlanURI}},
		}}
	}
	return &lspb.Step{Type: lspb.CortexStepType_CORTEX_STEP_TYPE_CODE_ACTION, Status: done, Step: &lspb.Step_CodeAction{
		CodeAction: &lspb.CortexStepCodeAction{
			IsArtifactFile: true, ArtifactMetadata: &lspb.ArtifactMetadata{Summary: title, RequestFeedback: true},
			ActionResult: &lspb.ActionResult{Result: &lspb.ActionResult_Edit{Edit: &lspb.ActionResultEdit{AbsoluteUri: PlanURI}}},
		},
	}}
}

// ModelError is an error of the model's service, which gives its code only in the text.
func ModelError(status string, code int, text string) *lspb.Step {
	step := Failure("")
	step.GetErrorMessage().GetError().ShortError = fmt.Sprintf("%s (code %d): %s", status, code, text)
	return step
}

// NoCapacity is the error that passes in seconds or minutes.
func NoCapacity() *lspb.Step {
	return ModelError("UNAVAILABLE", 503, "No capacity available for model gemini on the server")
}

// QuotaReached is the error of a used-up quota.
func QuotaReached(resetsIn time.Duration) *lspb.Step {
	return ModelError("RESOURCE_EXHAUSTED", 429, "Individual quota reached. Resets in "+resetsIn.String()+".")
}

// SignedOut is an error that no retry mends.
func SignedOut() *lspb.Step {
	return ModelError("UNAUTHENTICATED", 401, "Request had invalid authentication credentials.")
}

// NetworkError is a failure to reach the model's service, which has no code.
func NetworkError(text string) *lspb.Step {
	step := Failure("")
	step.GetErrorMessage().GetError().ShortError = text
	return step
}

// NetworkDown is the error that passes when the network is back.
func NetworkDown() *lspb.Step {
	return NetworkError("There was a network issue connecting to the server, please try again.")
}

// NeverRan is a step that failed with this error before it asked or started.
func NeverRan(step *lspb.Step, text string) *lspb.Step {
	step = proto.CloneOf(step)
	step.RequestedInteraction, step.Error = nil, &lspb.CortexErrorDetails{ShortError: text}
	step.Status = lspb.CortexStepStatus_CORTEX_STEP_STATUS_ERROR
	if step.GetMetadata() != nil {
		step.Metadata.InternalMetadata = nil
	}
	return step
}

// DeniedByHook is a step that a hook of the person's has refused.
func DeniedByHook(step *lspb.Step) *lspb.Step {
	return NeverRan(step, "tool call denied by pre-tool hook")
}

// Editing is an edit that asked nothing and is under way, as the generation shows it. [Done] ends it.
func (g Generation) Editing(path, before, after string) *lspb.Step {
	step := Edit(path, before, after)
	if g.isRecent() {
		step = Tool("edit_file", "Path", path, "Target", before, "Replacement", after)
	}
	step.Status, step.RequestedInteraction = running, nil
	return step
}

// AskedByRule is a waiting permission that an Ask rule such as "command(helm)" has raised.
func AskedByRule(step *lspb.Step, rule string) *lspb.Step {
	step = proto.CloneOf(step)
	step.GetRequestedInteraction().GetPermission().TriggerSource = askRule(rule)
	return step
}
