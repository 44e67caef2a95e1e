package lsclient

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"yesman/internal/folder"
	"yesman/lsclient/lspb"
)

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
	KindOther    Kind = "other"
)

// Trigger is why Antigravity asked, where that is more than its default.
type Trigger int

// The triggers.
const (
	ByDefault Trigger = iota
	ByAskRule
	ByHook
	BySecureMode
	ByIsolation
)

var triggers = map[lspb.PermissionInteractionSpec_TriggerSource_Type]Trigger{
	lspb.PermissionInteractionSpec_TriggerSource_TYPE_EFFECTIVE_GRANT:         ByAskRule,
	lspb.PermissionInteractionSpec_TriggerSource_TYPE_FORCE_ASK_HOOK:          ByHook,
	lspb.PermissionInteractionSpec_TriggerSource_TYPE_SECURE_MODE:             BySecureMode,
	lspb.PermissionInteractionSpec_TriggerSource_TYPE_CROSS_PROJECT_ISOLATION: ByIsolation,
}

// The interactions whose answers are more than a confirm flag, by field name.
const (
	askedPermission     protoreflect.Name = "permission"
	askedRunCommand     protoreflect.Name = "run_command"
	askedFilePermission protoreflect.Name = "file_permission"
)

var permissionKinds = map[string]Kind{
	"command": KindCommand, "unsandboxed": KindCommand,
	"read_file": KindFileRead, "write_file": KindFileEdit,
	"read_url": KindURL, "execute_url": KindBrowser, "mcp": KindMCP,
}

// Prompt is a step that waits for an answer.
type Prompt struct {
	// Key names this exact prompt. The index alone does not: a revert reuses it,
	// and each part of a chain may ask at the same one.
	Key   string
	Index int
	Kind  Kind
	Text  string // the command, path, URL, tool or question

	// Commands are the lines that an accept may let run: the step's whole line,
	// and the part asked about if that line does not contain it.
	Commands      []string
	Cwd, Shell    string
	Trigger       Trigger
	LeavesSandbox bool

	Paths []string // every file that a read or an edit names
	URLs  []string // every address that a URL prompt names
	Diff  []DiffLine

	conversationID, trajectoryID string
	asked                        protoreflect.Name // "" if only the IDE can answer
	fileURI                      string
}

// Answerable reports whether the prompt can be answered from outside the IDE.
func (p *Prompt) Answerable() bool {
	return p.asked != "" && (p.Kind != KindCommand || len(p.Commands) > 0)
}

// CarriesReason reports whether the reason for a rejection reaches the agent.
func (p *Prompt) CarriesReason() bool { return p.asked == askedPermission }

func newPrompt(c Conversation, index int, step *lspb.Step) *Prompt {
	command, request := commandOf(step), step.GetRequestedInteraction()
	permission := request.GetPermission()
	p := &Prompt{
		Index:   index,
		Cwd:     folder.FromURI(command.Cwd),
		Shell:   cmp.Or(permission.GetShellName(), step.GetRunCommand().GetShellName()),
		Trigger: triggers[permission.GetTriggerSource().GetType()],
		LeavesSandbox: step.GetRunCommand().GetSandboxOverride() || permission.GetResource().GetAction() == "unsandboxed" ||
			strings.EqualFold(toolArgument(step, "BypassSandbox"), "true"),
		conversationID: c.ID,
		trajectoryID:   c.trajectoryID,
		fileURI:        request.GetFilePermission().GetAbsolutePathUri(),
	}
	p.Kind, p.asked = classifyPrompt(step)
	p.Commands = appendText(nil, command.Line)
	p.describe(step, permission.GetResource().GetTarget())

	identity := sha256.New()
	fmt.Fprintf(identity, "%d %d %d %t %v %q", index, timeOf(step.GetMetadata().GetCreatedAt()).UnixNano(),
		len(step.GetCompletedInteractions()), p.LeavesSandbox, p.Diff,
		slices.Concat([]string{c.ID, c.trajectoryID, string(p.Kind), string(p.asked), p.Text, p.Cwd,
			permission.GetResource().GetTarget()}, p.Commands))
	p.Key = hex.EncodeToString(identity.Sum(nil)[:16])
	return p
}

// classifyPrompt returns the prompt's kind and the field in which to answer it.
func classifyPrompt(step *lspb.Step) (Kind, protoreflect.Name) {
	request := step.GetRequestedInteraction().ProtoReflect()
	field := request.WhichOneof(request.Descriptor().Oneofs().Get(0))
	if field == nil {
		switch {
		case len(request.GetUnknown()) > 0: // a kind newer than this program
		case isCommandStep(step):
			return KindCommand, askedRunCommand
		case len(editedPaths(step)) > 0:
			return KindFileEdit, ""
		}
		return KindOther, ""
	}
	switch asked := field.Name(); asked {
	case askedPermission:
		action := step.GetRequestedInteraction().GetPermission().GetResource().GetAction()
		if kind, known := permissionKinds[action]; known {
			return kind, asked
		}
	case askedRunCommand:
		return KindCommand, asked
	case askedFilePermission:
		return fileAccessOf(step), asked
	case "read_url_content":
		return KindURL, asked
	case "mcp":
		return KindMCP, asked
	case "open_browser_url", "execute_browser_javascript", "capture_browser_screenshot", "click_browser_pixel",
		"browser_action", "open_browser_setup", "confirm_browser_setup":
		return KindBrowser, asked
	case "ask_question", "elicitation":
		return KindQuestion, ""
	}
	return KindOther, ""
}

func isCommandStep(step *lspb.Step) bool {
	tool := step.GetMetadata().GetToolCall().GetName()
	return step.GetRunCommand() != nil || commandOf(step).Line != "" && (tool == "" || tool == "run_command")
}

// fileAccessOf tells a read from an edit by the step, since file_permission does not say.
func fileAccessOf(step *lspb.Step) Kind {
	switch step.GetType() {
	case lspb.CortexStepType_CORTEX_STEP_TYPE_VIEW_FILE, lspb.CortexStepType_CORTEX_STEP_TYPE_LIST_DIRECTORY,
		lspb.CortexStepType_CORTEX_STEP_TYPE_GREP_SEARCH:
		return KindFileRead
	case lspb.CortexStepType_CORTEX_STEP_TYPE_CODE_ACTION, lspb.CortexStepType_CORTEX_STEP_TYPE_FILE_CHANGE:
		return KindFileEdit
	}
	switch step.GetMetadata().GetToolCall().GetName() {
	case "view_file", "list_dir", "grep_search", "find_by_name":
		return KindFileRead
	case "write_to_file", "replace_file_content", "multi_replace_file_content":
		return KindFileEdit
	}
	return KindOther
}

// describe fills in what the prompt is about. target is its permission's, if it has one.
func (p *Prompt) describe(step *lspb.Step, target string) {
	var subjects []string
	switch p.Kind {
	case KindCommand:
		if len(p.Commands) == 0 || !strings.Contains(p.Commands[0], target) {
			p.Commands = appendText(p.Commands, target)
		}
		p.Text = strings.Join(p.Commands, "\n")
		return
	case KindFileRead, KindFileEdit:
		p.Paths = appendFolder(appendFolder(editedPaths(step), p.fileURI), target)
		p.Diff, subjects = diffOf(step), p.Paths
	case KindURL:
		p.URLs = appendText(nil, step.GetReadUrlContent().GetUrl(), toolArgument(step, "Url"), target)
		subjects = p.URLs
	case KindQuestion:
		for _, entry := range step.GetRequestedInteraction().GetAskQuestion().GetQuestions() {
			subjects = appendText(subjects, entry.GetQuestion())
		}
		subjects = appendText(subjects, step.GetRequestedInteraction().GetElicitation().GetMessage())
	default:
		tool := step.GetMcpTool()
		subjects = appendText(nil, target, step.GetOpenBrowserUrl().GetUrl(), folder.FromURI(p.fileURI),
			step.GetSendCommandInput().GetInput(),
			strings.TrimSpace(tool.GetServerName()+" "+tool.GetToolCall().GetName()+" "+tool.GetToolCall().GetArgumentsJson()))
	}
	call := step.GetMetadata().GetToolCall()
	p.Text = cmp.Or(strings.Join(appendText(slices.Clone(subjects), p.Commands...), "\n"),
		strings.TrimSpace(call.GetName()+" "+call.GetArgumentsJson()), step.GetMetadata().GetToolSummary(),
		fmt.Sprintf("step %d", p.Index))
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
