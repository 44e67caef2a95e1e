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
		s.CommandID, s.ReportedExit = status.GetCommandId(), optionalInt(status.ExitCode)
		return
	}
	// A command is RUNNING for a moment before it asks, and can be cancelled while it waits.
	started := hasOutput || s.Background || s.Progress == Finished && !s.Abandoned
	if wasRejected(raw) || s.Progress == Upcoming || s.Abandoned && !started ||
		raw.GetStatus() == lspb.CortexStepStatus_CORTEX_STEP_STATUS_GENERATING {
		return
	}
	if s.Command.Line = call.typed(); call.runsCommand() {
		s.Command = call.command()
	}
	if s.Command.Line == "" {
		return
	}
	s.Unasked = started && !wasAsked(raw)
	s.Daemon = raw.GetTaskDetails().GetIsDaemon() || call.isTrue("IsDaemon")
	if run := raw.GetRunCommand(); run != nil {
		s.CommandID, s.ExitCode = run.GetCommandId(), optionalInt(run.ExitCode)
	} else if terminal := terminalOf(raw); terminal != nil && call.runsCommand() {
		s.ExitCode = optionalInt(terminal.ExitCode)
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
