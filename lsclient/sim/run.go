package sim

import (
	"cmp"
	"encoding/json"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

// Run describes a command, and what it does once it may run.
type Run struct {
	Line, Cwd, Shell string
	Output           string
	Exit             int
	// Lasts keeps it running until [Server.Finish]. Background and Daemon imply that.
	Lasts, Background, Daemon bool
	Unasked                   bool // it runs without a prompt
	Strict                    bool // it is asked about by strict mode's rule for every command
	// LateExit leaves the exit code to a later [Status], as the older IDE may.
	LateExit bool
}

// Run is a command as the generation shows it. On recent builds it is a generic
// step with no directory until it runs, and it changes its type when it ends.
func (g Generation) Run(run Run) *lspb.Step {
	step := g.Command(run.Line, run.Cwd)
	if g.isRecent() {
		step = asking(Tool("run_command", "CommandLine", run.Line, "WaitMsBeforeAsync", "5000"), "command", run.Line)
	}
	if permission := step.GetRequestedInteraction().GetPermission(); permission != nil {
		permission.ShellName = run.Shell
		if run.Strict {
			permission.TriggerSource = askRule("command(*)")
		}
	}
	step.Metadata.InternalMetadata = nil
	setStatus(step, pending)
	if run.Unasked {
		step.RequestedInteraction = nil
		run.start(step)
	} else {
		setStatus(step, waiting)
	}
	// The script travels with the step, and the server takes it out before anyone sees it.
	script, _ := json.Marshal(run)
	step.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, scriptField, protowire.BytesType), script))
	return step
}

const scriptField = 9999

func takeScript(step *lspb.Step) (run *Run) {
	unknown := step.ProtoReflect().GetUnknown()
	if number, _, length := protowire.ConsumeTag(unknown); number == scriptField {
		script, _ := protowire.ConsumeBytes(unknown[length:])
		_ = json.Unmarshal(script, &run) // Generation.Run wrote it.
		step.ProtoReflect().SetUnknown(nil)
	}
	return run
}

func askRule(rule string) *lspb.PermissionInteractionSpec_TriggerSource {
	return &lspb.PermissionInteractionSpec_TriggerSource{Type: lspb.PermissionInteractionSpec_TriggerSource_TYPE_EFFECTIVE_GRANT, Detail: &rule}
}

func setStatus(step *lspb.Step, status lspb.CortexStepStatus) {
	step.Status, step.Metadata = status, cmp.Or(step.GetMetadata(), &lspb.CortexStepMetadata{})
	step.Metadata.InternalMetadata = cmp.Or(step.GetMetadata().GetInternalMetadata(), &lspb.CortexStepInternalMetadata{})
	history := step.Metadata.InternalMetadata
	history.StatusTransitions = append(history.StatusTransitions, &lspb.StatusTransition{UpdatedStatus: status})
}

func (r *Run) start(step *lspb.Step) {
	setStatus(step, running)
	if r.Background || r.Daemon {
		step.TaskDetails = &lspb.TaskDetails{Id: "task-of-" + r.Line, IsDaemon: r.Daemon}
	}
	r.show(step)
	if !r.Lasts && step.GetTaskDetails() == nil {
		r.finish(step)
	}
}

// show puts the output so far where a running command has it.
func (r *Run) show(step *lspb.Step) {
	if task := step.GetTaskDetails(); task != nil {
		task.Progress = r.Output
	}
	if command := step.GetRunCommand(); command != nil {
		command.CommandId, command.CombinedOutputSnapshot = commandID(r.Line), &lspb.RunCommandOutput{Full: r.Output}
	} else if generic := step.GetGeneric(); generic != nil {
		terminal := &lspb.StepRenderInfo_TerminalBlock{Command: r.Line, Cwd: r.Cwd, Output: r.Output}
		generic.Result = &lspb.GenericStepResult{StepRenderInfo: &lspb.StepRenderInfo{
			ContentBlocks: []*lspb.StepRenderInfo_ContentBlock{{Block: &lspb.StepRenderInfo_ContentBlock_Terminal{Terminal: terminal}}},
		}}
	}
}

func (r *Run) finish(step *lspb.Step) {
	setStatus(step, done)
	command := &lspb.CortexStepRunCommand{
		CommandLine: r.Line, ProposedCommandLine: r.Line, Cwd: r.Cwd, ShellName: r.Shell, CommandId: commandID(r.Line),
		CombinedOutput: &lspb.RunCommandOutput{Full: r.Output},
	}
	if !r.LateExit {
		command.ExitCode = new(int32(r.Exit))
	}
	step.Type, step.Step = lspb.CortexStepType_CORTEX_STEP_TYPE_RUN_COMMAND, &lspb.Step_RunCommand{RunCommand: command}
}

func commandID(line string) string { return "id-of-" + line }

// Print adds to the output of a running command from [Generation.Run].
func (s *Server) Print(id string, index int, output string) {
	s.edit(id, index, func(_ *conversation, step *lspb.Step, run *Run) {
		run.Output += output
		run.show(step)
	})
}

// Finish ends a running command from [Generation.Run]. The end of a background
// task wakes an idle agent.
func (s *Server) Finish(id string, index, exit int) {
	s.edit(id, index, func(c *conversation, step *lspb.Step, run *Run) {
		run.Exit = exit
		run.finish(step)
		if step.GetTaskDetails() != nil && c.Idle {
			s.setIdle(c, false)
			s.add(c, &lspb.Step{Type: lspb.CortexStepType_CORTEX_STEP_TYPE_SYSTEM_MESSAGE, Status: done})
		}
	})
}

// edit changes a command that still runs.
func (s *Server) edit(id string, index int, change func(*conversation, *lspb.Step, *Run)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[id]
	if index >= len(c.steps) || c.steps[index].GetStatus() != running || c.scripts[index] == nil {
		return
	}
	step := proto.CloneOf(c.steps[index])
	change(c, step, c.scripts[index])
	s.store(c, index, step)
	s.touch(c)
}
