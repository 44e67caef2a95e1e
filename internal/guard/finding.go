package guard

import (
	"yesman/internal/guard/rules"
	"yesman/internal/guard/shell"
)

// finding is a rule that would hold a simple command, were it on and the command not allowed.
type finding struct {
	rule   Rule
	reason string
}

// findingsIn asks each rule, other than Self, about each command once. The order is that in which they count.
func findingsIn(commands []*shell.Command, request Request) map[*shell.Command][]finding {
	agent := rules.Agent{Name: request.Agent, PID: request.AgentPID, UnseenInput: request.UnseenInput}
	all := []struct {
		rule   Rule
		reason func(*shell.Command) string
	}{
		{DiskWipe, rules.DiskWipe},
		{DeleteOutside, rules.DeleteOutside},
		{DeleteWorkspace, rules.DeleteWorkspace},
		{SendCredentials, rules.SendCredentials},
		{OverwriteOutside, rules.OverwriteOutside},
		{GitDiscard, rules.GitDiscard},
		{GitRemoteHistory, rules.GitRemoteHistory},
		{DropDatabase, rules.DropDatabase},
		{DeleteVolumes, rules.DeleteVolumes},
		{WipeSettings, rules.WipeSettings},
		{DestroyCloud, rules.DestroyCloud},
		{DownloadExec, rules.DownloadExec},
		{Power, rules.Power},
		{KillHost, agent.KillHost},
		{KillByName, rules.KillByName},
		{RecursivePermissions, rules.RecursivePermissions},
		{Publish, rules.Publish},
		{Irreversible, rules.Irreversible},
		{UnseenInput, agent.OpensPrompt},
	}
	findings := make(map[*shell.Command][]finding)
	for _, c := range commands {
		for _, each := range all {
			if reason := each.reason(c); reason != "" {
				findings[c] = append(findings[c], finding{each.rule, reason})
			}
		}
	}
	return findings
}

// beyond returns a phrase for what c does that undo could not take back, or "".
// It is told also of a command that is held, since the person may accept it.
func beyond(c *shell.Command, findings []finding) string {
	for _, found := range findings {
		if phrase := found.rule.facts().beyond; phrase != "" {
			return phrase
		}
	}
	return rules.Beyond(c)
}
