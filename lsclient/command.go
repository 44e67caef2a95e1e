package lsclient

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
	"yesman/lsclient/lspb"
)

// command returns the command line that the step names, whatever its tool.
func (c toolCall) command() agent.Command {
	run := c.raw.GetRunCommand()
	command := agent.Command{
		Line:  cmp.Or(run.GetProposedCommandLine(), run.GetCommandLine(), c.arguments["CommandLine"]),
		Cwd:   paths.FromURI(cmp.Or(run.GetCwd(), c.arguments["Cwd"], terminalOf(c.raw).GetCwd())),
		Shell: cmp.Or(c.raw.GetRequestedInteraction().GetPermission().GetShellName(), run.GetShellName()),
	}
	for _, answered := range c.raw.GetCompletedInteractions() {
		command.Shell = cmp.Or(command.Shell, answered.GetRequest().GetPermission().GetShellName())
	}
	return command
}

// hasCommand reports whether the step is a command's, even an empty one's.
func (c toolCall) hasCommand() bool { return c.raw.GetRunCommand() != nil || c.command().Line != "" }

func (c toolCall) runsCommand() bool {
	return c.raw.GetRunCommand() != nil || c.arguments["CommandLine"] != "" && (c.name == "" || c.name == "run_command")
}

// typed returns what the agent types into a running command, which may be a shell.
func (c toolCall) typed() string {
	if c.name == "manage_task" && c.arguments["Action"] == "send_input" || c.name == "send_command_input" {
		return strings.TrimSpace(cmp.Or(c.arguments["Input"], c.raw.GetSendCommandInput().GetInput()))
	}
	return strings.TrimSpace(c.raw.GetSendCommandInput().GetInput())
}

func terminalOf(raw *lspb.Step) *lspb.StepRenderInfo_TerminalBlock {
	for _, block := range raw.GetGeneric().GetResult().GetStepRenderInfo().GetContentBlocks() {
		if block.GetTerminal() != nil {
			return block.GetTerminal()
		}
	}
	return nil
}

// describeCommand fills in the command that a step runs or ran, and how that went.
func (s *Step) describeCommand(call toolCall, hasOutput bool) {
	raw := call.raw
	if status := raw.GetCommandStatus(); status != nil {
		s.CommandID = status.GetCommandId()
		s.ReportedExit = optionalInt(status.ExitCode)
		return
	}
	// A command is RUNNING for a moment before it asks, and can be cancelled while it waits.
	started := hasOutput || s.Background || s.Progress == Finished && !s.Abandoned
	if wasKeptBack(raw) || failedToStart(raw) || s.Progress == Upcoming || s.Abandoned && !started ||
		raw.GetStatus() == lspb.CortexStepStatus_CORTEX_STEP_STATUS_GENERATING {
		return
	}
	s.Command.Line = call.typed()
	if call.runsCommand() {
		s.Command = call.command()
	}
	if s.Command.Line == "" {
		return
	}
	s.Unasked = started && !wasAsked(raw)
	s.Daemon = raw.GetTaskDetails().GetIsDaemon() || call.isTrue("IsDaemon")
	if call.runsCommand() {
		s.CommandID = raw.GetRunCommand().GetCommandId()
		s.ExitCode = exitCodeOf(raw)
	}
	s.Failed = s.Failed || s.ExitCode != nil && *s.ExitCode != 0
}

func optionalInt(value *int32) *int {
	if value == nil {
		return nil
	}
	return new(int(*value))
}

func wasRejected(raw *lspb.Step) bool {
	return raw.GetRunCommand().GetUserRejected() || strings.Contains(raw.GetError().GetShortError(), "permission check failed")
}

// timedOut reports whether the server gave up waiting for an answer.
func timedOut(raw *lspb.Step) bool {
	answers := raw.GetCompletedInteractions()
	return strings.Contains(raw.GetError().GetShortError(), "timed out waiting for user response") ||
		len(answers) > 0 && answers[len(answers)-1].GetResponse().GetTimedOut()
}

// wasKeptBack reports whether an answer, the lack of one, a rule or a hook has kept a step from running.
func wasKeptBack(raw *lspb.Step) bool {
	return wasRejected(raw) || strings.Contains(raw.GetError().GetShortError(), "denied by pre-tool hook") ||
		progressOf(raw.GetStatus()) == Finished && timedOut(raw)
}

// failedToStart reports whether a step is an error with no sign that a process ran.
// A generic step's result is no such sign, as it may only repeat the error.
func failedToStart(raw *lspb.Step) bool {
	return raw.GetStatus() == lspb.CortexStepStatus_CORTEX_STEP_STATUS_ERROR &&
		exitCodeOf(raw) == nil && raw.GetTaskDetails() == nil && commandOutputOf(raw) == ""
}

func exitCodeOf(raw *lspb.Step) *int {
	if run := raw.GetRunCommand(); run != nil {
		return optionalInt(run.ExitCode)
	}
	if terminal := terminalOf(raw); terminal != nil {
		return optionalInt(terminal.ExitCode)
	}
	return nil
}

func commandOutputOf(raw *lspb.Step) string {
	run := raw.GetRunCommand()
	return cmp.Or(run.GetCombinedOutput().GetFull(), run.GetCombinedOutput().GetTruncated(),
		run.GetCombinedOutputSnapshot().GetFull(), run.GetCombinedOutputSnapshot().GetTruncated(),
		raw.GetTaskDetails().GetProgress(), terminalOf(raw).GetOutput())
}

var decisionsToAsk = []lspb.AutoRunDecision{
	lspb.AutoRunDecision_AUTO_RUN_DECISION_USER_DENY, lspb.AutoRunDecision_AUTO_RUN_DECISION_SYSTEM_DENY,
	lspb.AutoRunDecision_AUTO_RUN_DECISION_MODEL_DENY, lspb.AutoRunDecision_AUTO_RUN_DECISION_DEFAULT_DENY,
}

func wasAsked(raw *lspb.Step) bool {
	return raw.GetRequestedInteraction() != nil || len(raw.GetCompletedInteractions()) > 0 ||
		slices.Contains(decisionsToAsk, raw.GetRunCommand().GetAutoRunDecision()) ||
		slices.ContainsFunc(raw.GetMetadata().GetInternalMetadata().GetStatusTransitions(), func(t *lspb.StatusTransition) bool {
			return progressOf(t.GetUpdatedStatus()) == Waiting
		})
}
