package guard

import "slices"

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
	DeleteVolumes        Rule = "delete-volumes"
	DestroyCloud         Rule = "destroy-cloud"
	Irreversible         Rule = "irreversible"
	WipeSettings         Rule = "wipe-settings"
	DownloadExec         Rule = "download-exec"
	SendCredentials      Rule = "send-credentials"
	Power                Rule = "power"
	KillHost             Rule = "kill-host"
	KillByName           Rule = "kill-by-name"
	RecursivePermissions Rule = "recursive-permissions"
	Publish              Rule = "publish"
	Self                 Rule = "self"
	UnseenInput          Rule = "unseen-input"
	Unreadable           Rule = "unreadable"
	// Unsaved is raised by the caller, which knows what a checkpoint could not save.
	Unsaved     Rule = "unsaved"
	IDEForced   Rule = "ide-forced"
	IDEAskRule  Rule = "ide-ask-rule"
	SandboxExit Rule = "sandbox-exit"
)

// Reasons for a hold that a Policy cannot enable or disable.
const (
	UserHold        Rule = "hold"
	ReadCredentials Rule = "read-credentials"
	EditOutside     Rule = "edit-outside"
)

type ruleFacts struct {
	rule        Rule
	summary     string
	beyond      string // what undo cannot take back of a command that it holds
	destructive bool
	off         bool // it applies only when a Policy enables it
	fixed       bool // a Policy cannot enable or disable it
}

var ruleTable = []ruleFacts{
	{rule: DeleteOutside, summary: "Deleting files or folders outside the workspace", destructive: true},
	{rule: DeleteWorkspace, summary: "Deleting the whole workspace or its git history", destructive: true},
	{rule: OverwriteOutside, summary: "Replacing files outside the workspace", destructive: true},
	{
		rule: DiskWipe, summary: "Formatting, repartitioning or writing raw to a disk", destructive: true,
		beyond: "erases a disk",
	},
	{rule: GitDiscard, summary: "Throwing away all uncommitted work, every stash or the whole history", destructive: true},
	{rule: GitRemoteHistory, summary: "Forcing over or deleting a shared branch", destructive: true},
	{
		rule: DropDatabase, summary: "Dropping, emptying or overwriting a database or a table", destructive: true,
		beyond: "drops or empties a database",
	},
	{
		rule: DeleteVolumes, summary: "Deleting container volumes", destructive: true,
		beyond: "deletes container volumes",
	},
	{
		rule: DestroyCloud, summary: "Deleting cloud, cluster or hosted resources", destructive: true,
		beyond: "deletes cloud or cluster resources",
	},
	{
		rule: Irreversible, summary: "Destroying or replacing anything else that no checkpoint can bring back", destructive: true,
		beyond: "destroys or replaces something outside the workspace",
	},
	{
		rule: WipeSettings, summary: "Wiping all scheduled jobs or the saved PATH", destructive: true,
		beyond: "changes scheduled jobs or the saved PATH",
	},
	{rule: DownloadExec, summary: "Running a download without reading it"},
	{
		rule: SendCredentials, summary: "Sending a key or a file of secrets to another host", destructive: true,
		beyond: "sends credentials to another host",
	},
	{rule: Power, summary: "Shutting down or restarting the machine"},
	{rule: KillHost, summary: "Killing the agent or every process"},
	{rule: KillByName, summary: "Killing every process of a runtime, such as node or python", off: true},
	{rule: RecursivePermissions, summary: "Changing owner or permissions throughout a system or home folder", destructive: true},
	{
		rule: Publish, summary: "Releasing a package to a registry",
		beyond: "publishes a package",
	},
	{rule: Self, summary: "Controlling YesMan, or changing its files or its hook"},
	{rule: UnseenInput, summary: "Opening a shell into which the agent could type unchecked"},
	{rule: Unreadable, summary: "Text that cannot be read and names a destructive program"},
	{rule: Unsaved, summary: "Destroying files that no checkpoint could save", destructive: true},
	{rule: IDEForced, summary: "Prompts forced by a hook, secure mode or project isolation"},
	{rule: IDEAskRule, summary: "Prompts that one of Antigravity's stored rules asks for"},
	{rule: SandboxExit, summary: "Commands that ask to leave the sandbox", off: true},
	{rule: UserHold, summary: "Commands that match one of your hold patterns", fixed: true},
	{rule: ReadCredentials, summary: "Reading a key or a file of secrets", fixed: true},
	{rule: EditOutside, summary: "Editing a file outside the workspace", fixed: true},
}

// Rules returns the rules that a Policy may enable or disable.
func Rules() []Rule {
	var list []Rule
	for _, facts := range ruleTable {
		if !facts.fixed {
			list = append(list, facts.rule)
		}
	}
	return list
}

func (r Rule) facts() ruleFacts {
	if at := slices.IndexFunc(ruleTable, func(facts ruleFacts) bool { return facts.rule == r }); at >= 0 {
		return ruleTable[at]
	}
	return ruleFacts{}
}

// Summary says in one plain line what the rule holds. It is empty for a rule that is not the guard's.
func (r Rule) Summary() string { return r.facts().summary }

// Destructive reports whether what the rule holds would lose something for good.
func (r Rule) Destructive() bool { return r.facts().destructive }

// OffByDefault reports whether the rule applies only when a Policy enables it.
func (r Rule) OffByDefault() bool { return r.facts().off }
