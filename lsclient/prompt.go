package lsclient

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
	"yesman/lsclient/lspb"
)

// The interactions whose answers are more than a confirm flag, by field name.
const (
	askedPermission     protoreflect.Name = "permission"
	askedRunCommand     protoreflect.Name = "run_command"
	askedFilePermission protoreflect.Name = "file_permission"
	askedQuestion       protoreflect.Name = "ask_question"
)

// request is what an answer must repeat of its prompt.
type request struct {
	trajectory string
	asked      protoreflect.Name // "" if only Antigravity can answer
	fileURI    string
	questions  []*lspb.AskQuestionEntry
}

func newPrompt(s Summary, index int, call toolCall) (*agent.Prompt, *request) {
	raw, command := call.raw, call.command()
	permission := raw.GetRequestedInteraction().GetPermission()
	target := permission.GetResource().GetTarget()
	p := &agent.Prompt{
		Index: index, Conversation: s.ID, Commands: appendText(nil, command.Line), Cwd: command.Cwd, Shell: command.Shell,
		Trigger: triggerOf(permission.GetTriggerSource()),
		LeavesSandbox: raw.GetRunCommand().GetSandboxOverride() || permission.GetResource().GetAction() == "unsandboxed" ||
			call.isTrue("BypassSandbox"),
		Grant: asksForGrant(call),
	}
	r := &request{
		trajectory: s.Trajectory,
		fileURI:    raw.GetRequestedInteraction().GetFilePermission().GetAbsolutePathUri(),
		questions:  raw.GetRequestedInteraction().GetAskQuestion().GetQuestions(),
	}
	p.Kind, r.asked = classifyPrompt(call)
	if p.Grant {
		p.Kind = agent.KindOther
	}
	describe(p, r, call, target)
	// The older kind of answer repeats the command line, and so needs one.
	p.Answerable = !p.Grant && r.asked != "" && r.asked != askedQuestion && (r.asked != askedRunCommand || len(p.Commands) > 0)
	p.CarriesReason = r.asked == askedPermission
	p.RejectOnly = p.Grant && r.asked == askedPermission

	identity := sha256.New()
	fmt.Fprintf(identity, "%d %d %d %t %v %v %q", index, timeOf(raw.GetMetadata().GetCreatedAt()).UnixNano(),
		len(raw.GetCompletedInteractions()), p.LeavesSandbox, p.Diff, p.Questions,
		slices.Concat([]string{s.ID, s.Trajectory, string(p.Kind), string(r.asked), p.Text, p.Cwd, target}, p.Commands))
	p.Key = hex.EncodeToString(identity.Sum(nil)[:16])
	return p, r
}

// asksForGrant reports whether an accept may store a standing permission. A step
// that asks about commands, with no line and no tool's name, has to be taken for such.
func asksForGrant(call toolCall) bool {
	if call.name == "" {
		return actionKind(call.raw.GetRequestedInteraction().GetPermission().GetResource().GetAction()) == agent.KindCommand && !call.hasCommand()
	}
	return call.name == "ask_permission" || call.name == "ask_custom_permission"
}

// actionKind sorts a permission's action. One that no setting describes is of the kind that only the person accepts.
func actionKind(action string) agent.Kind {
	switch action {
	case "command", "unsandboxed":
		return agent.KindCommand
	case "read_file":
		return agent.KindFileRead
	case "write_file":
		return agent.KindFileEdit
	case "read_url":
		return agent.KindURL
	case "execute_url":
		return agent.KindBrowser
	case "mcp":
		return agent.KindMCP
	}
	return agent.KindOther
}

func triggerOf(source *lspb.PermissionInteractionSpec_TriggerSource) agent.Trigger {
	switch source.GetType() {
	case lspb.PermissionInteractionSpec_TriggerSource_TYPE_EFFECTIVE_GRANT:
		if singlesOut(source.GetDetail()) {
			return agent.ByAskRule
		}
	case lspb.PermissionInteractionSpec_TriggerSource_TYPE_FORCE_ASK_HOOK:
		return agent.ByHook
	case lspb.PermissionInteractionSpec_TriggerSource_TYPE_SECURE_MODE:
		return agent.BySecureMode
	case lspb.PermissionInteractionSpec_TriggerSource_TYPE_CROSS_PROJECT_ISOLATION:
		return agent.ByIsolation
	}
	return agent.ByDefault
}

// singlesOut is false of the Ask rules for every command or file, which strict mode and [UnaskedAdvice] set.
func singlesOut(rule string) bool {
	switch strings.TrimSpace(rule) {
	case "command(*)", "write_file(/)", "write_file(*)", "read_file(/)", "read_file(*)":
		return false
	}
	return true
}

// classifyPrompt returns the prompt's kind and the field in which to answer it.
func classifyPrompt(call toolCall) (agent.Kind, protoreflect.Name) {
	request := call.raw.GetRequestedInteraction().ProtoReflect()
	field := request.WhichOneof(request.Descriptor().Oneofs().Get(0))
	if field == nil {
		switch {
		case len(request.GetUnknown()) > 0: // a kind newer than this program
		case call.runsCommand():
			return agent.KindCommand, askedRunCommand
		case len(editedPaths(call)) > 0:
			return agent.KindFileEdit, ""
		}
		return agent.KindOther, ""
	}
	switch asked := field.Name(); asked {
	case askedPermission:
		kind := actionKind(call.raw.GetRequestedInteraction().GetPermission().GetResource().GetAction())
		if kind == agent.KindCommand && !call.hasCommand() {
			return agent.KindOther, asked // A target alone makes no command.
		}
		return kind, asked
	case askedRunCommand:
		return agent.KindCommand, asked
	case askedFilePermission:
		return fileAccessOf(call), asked
	case "read_url_content":
		return agent.KindURL, asked
	case "mcp":
		return agent.KindMCP, asked
	case "open_browser_url", "execute_browser_javascript", "capture_browser_screenshot", "click_browser_pixel",
		"browser_action", "open_browser_setup", "confirm_browser_setup":
		return agent.KindBrowser, asked
	case askedQuestion:
		return agent.KindQuestion, asked
	case "elicitation":
		return agent.KindQuestion, ""
	}
	return agent.KindOther, ""
}

// fileAccessOf tells a read from an edit by the step, since file_permission does not say.
func fileAccessOf(call toolCall) agent.Kind {
	switch call.raw.GetType() {
	case lspb.CortexStepType_CORTEX_STEP_TYPE_VIEW_FILE, lspb.CortexStepType_CORTEX_STEP_TYPE_LIST_DIRECTORY,
		lspb.CortexStepType_CORTEX_STEP_TYPE_GREP_SEARCH:
		return agent.KindFileRead
	case lspb.CortexStepType_CORTEX_STEP_TYPE_CODE_ACTION, lspb.CortexStepType_CORTEX_STEP_TYPE_FILE_CHANGE:
		return agent.KindFileEdit
	}
	switch {
	case slices.Contains([]string{"read_file", "view_file", "list_dir", "grep_search", "find_by_name"}, call.name):
		return agent.KindFileRead
	case slices.Contains(editTools, call.name):
		return agent.KindFileEdit
	}
	return agent.KindOther
}

// describe fills in what the prompt is about. target is its permission's, if it has one.
func describe(p *agent.Prompt, r *request, call toolCall, target string) {
	var subjects []string
	switch raw := call.raw; {
	case p.Grant:
		subjects = []string{grantText(call)}
	case p.Kind == agent.KindCommand:
		if len(p.Commands) > 0 && !strings.Contains(p.Commands[0], target) {
			p.Commands = appendText(p.Commands, target)
		}
		p.Text = cmp.Or(strings.Join(p.Commands, "\n"), strings.TrimSpace(target))
		return
	case p.Kind == agent.KindFileRead, p.Kind == agent.KindFileEdit:
		p.Paths = appendFolder(appendFolder(editedPaths(call), r.fileURI), target)
		subjects = p.Paths
		if p.Kind == agent.KindFileEdit {
			p.Diff = diffOf(call)
		}
	case p.Kind == agent.KindURL:
		p.URLs = appendText(nil, raw.GetReadUrlContent().GetUrl(), call.arguments["Url"], target)
		subjects = p.URLs
	case p.Kind == agent.KindQuestion:
		p.Questions = questionsOf(r.questions)
		for _, question := range p.Questions {
			subjects = appendText(subjects, question.Text)
		}
		subjects = appendText(subjects, raw.GetRequestedInteraction().GetElicitation().GetMessage())
	default:
		tool := mcpText(call)
		if strings.HasPrefix(tool, target) {
			target = ""
		}
		if action := raw.GetRequestedInteraction().GetPermission().GetResource().GetAction(); p.Kind == agent.KindOther && action != "" {
			target = strings.TrimSpace(action + " " + target)
		}
		subjects = appendText(nil, target, raw.GetOpenBrowserUrl().GetUrl(), paths.FromURI(r.fileURI),
			raw.GetSendCommandInput().GetInput(), tool)
	}
	p.Text = cmp.Or(strings.Join(appendText(slices.Clone(subjects), p.Commands...), "\n"),
		strings.TrimSpace(call.name+" "+call.raw.GetMetadata().GetToolCall().GetArgumentsJson()),
		call.raw.GetMetadata().GetToolSummary(), fmt.Sprintf("step %d", p.Index))
}

func grantText(call toolCall) string {
	resource := call.raw.GetRequestedInteraction().GetPermission().GetResource()
	grant := fmt.Sprintf("A standing permission for %s(%s)",
		cmp.Or(call.arguments["Action"], resource.GetAction()), cmp.Or(call.arguments["Target"], resource.GetTarget()))
	return strings.Join(appendText([]string{grant}, call.arguments["Reason"]), ": ")
}

func mcpText(call toolCall) string {
	tool := call.raw.GetMcpTool()
	if tool != nil {
		return strings.TrimSpace(tool.GetServerName() + " " + tool.GetToolCall().GetName() + " " + tool.GetToolCall().GetArgumentsJson())
	}
	return strings.Trim(call.arguments["ServerName"]+"/"+call.arguments["ToolName"]+" "+call.arguments["Arguments"], "/ ")
}

func questionsOf(entries []*lspb.AskQuestionEntry) (questions []agent.Question) {
	for _, entry := range entries {
		question := agent.Question{Text: entry.GetQuestion(), Options: []string{}, Multiple: entry.GetIsMultiSelect()}
		for _, option := range entry.GetOptions() {
			question.Options = append(question.Options, option.GetText())
		}
		questions = append(questions, question)
	}
	return questions
}
