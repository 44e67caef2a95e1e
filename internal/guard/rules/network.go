package rules

import "yesman/internal/guard/shell"

// DownloadExec holds a command that runs something downloaded as code.
func DownloadExec(c *command) string {
	if shell.Unknown(c.Code)[0].Downloaded {
		return "runs a download as code, unread"
	}
	return ""
}

// SendCredentials holds a command that sends a key or a file of secrets to another host.
func SendCredentials(c *command) string {
	if secret := shell.Unknown(c.Sent)[0].Secret; secret != "" && !c.Rehearses() {
		return "sends " + secret + " to another host"
	}
	return ""
}
