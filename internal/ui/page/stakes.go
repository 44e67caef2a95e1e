package page

import (
	"yesman/internal/guard"
	"yesman/internal/policy"
)

// stakes is what a prompt that a rule holds would do.
type stakes struct {
	// Danger labels a prompt whose safe answer is Reject. Warning explains it, where the rule's own reason does not.
	Danger  string `json:"danger,omitempty"`
	Warning string `json:"warning,omitempty"`

	Destructive bool `json:"destructive"`
	// Inside is set if what it destroys lies in the workspace, where a checkpoint can cover it.
	Inside bool `json:"inside"`
}

func stakesOf(rule guard.Rule) stakes {
	switch {
	case rule == guard.ReadCredentials:
		return stakes{Danger: "Reads secrets", Warning: "What the agent reads is sent to its model's provider, and cannot be taken back."}
	case rule == guard.EditOutside:
		return stakes{Danger: "Outside the workspace", Warning: "A change to this file can affect other projects and programs."}
	case rule == guard.Self:
		return stakes{Danger: "Controls YesMan", Warning: "This could switch off the guard or undo."}
	case rule == policy.RulePaused: // The pause takes the place of a rule that would have warned.
		return stakes{Danger: "In a paused folder"}
	case rule.Destructive():
		inside := rule == guard.DeleteWorkspace || rule == guard.GitDiscard || rule == guard.Unsaved
		return stakes{Danger: "Destructive", Destructive: true, Inside: inside}
	}
	return stakes{}
}
