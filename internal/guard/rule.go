package guard

// Rule names a reason for a hold.
type Rule string

// The rules for commands. docs/guard.md describes each.
const (
	DeleteOutside        Rule = "delete-outside"
	DeleteWorkspace      Rule = "delete-workspace"
	OverwriteOutside     Rule = "overwrite-outside"
	DiskWipe             Rule = "disk-wipe"
	GitDiscard           Rule = "git-discard"
	GitRemoteHistory     Rule = "git-remote-history"
	DropDatabase         Rule = "drop-database"
	DestroyCloud         Rule = "destroy-cloud"
	DownloadExec         Rule = "download-exec"
	SendCredentials      Rule = "send-credentials"
	Power                Rule = "power"
	RecursivePermissions Rule = "recursive-permissions"
	Publish              Rule = "publish"
	Self                 Rule = "self"
	Unreadable           Rule = "unreadable"
	IDEForced            Rule = "ide-forced"
	IDEAskRule           Rule = "ide-ask-rule"
	SandboxExit          Rule = "sandbox-exit"
)

// Reasons for a hold that a Policy cannot enable or disable.
const (
	UserHold        Rule = "hold"
	ReadCredentials Rule = "read-credentials"
	EditOutside     Rule = "edit-outside"
)

// Rules returns the rules that a Policy may enable or disable.
func Rules() []Rule {
	return []Rule{
		DeleteOutside, DeleteWorkspace, OverwriteOutside, DiskWipe, GitDiscard, GitRemoteHistory,
		DropDatabase, DestroyCloud, DownloadExec, SendCredentials, Power, RecursivePermissions,
		Publish, Self, Unreadable, IDEForced, IDEAskRule, SandboxExit,
	}
}
