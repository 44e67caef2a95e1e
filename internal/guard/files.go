package guard

import (
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/rules"
	"yesman/internal/platform/paths"
)

// CheckRead judges a prompt to read the file or folder at path. It holds a key,
// a credential file, or a folder of them.
func CheckRead(path string, dirs Dirs) Verdict {
	if resolved := dirs.resolve(path); resolved.Credential() {
		return hold(ReadCredentials, "reads "+resolved.Text+", which holds keys or credentials", path)
	}
	return Verdict{}
}

// CheckEdit judges a prompt to change the file at path. It holds YesMan's own
// files, and anything that is not inside.
func CheckEdit(path string, dirs Dirs) Verdict {
	switch resolved := dirs.resolve(path); {
	case resolved.Own():
		return hold(Self, rules.ChangesOwn+resolved.Text, path)
	case !resolved.Inside() || path == "":
		return hold(EditOutside, "changes "+resolved.Text+", which is outside the workspace", path)
	}
	return Verdict{}
}

// CheckSelf judges an edit by the rule Self alone. The text is what the edit writes, or its patch.
func CheckSelf(path, text string, dirs Dirs) Verdict {
	resolved := dirs.resolve(path)
	if resolved.Own() {
		return hold(Self, rules.ChangesOwn+resolved.Text, path)
	}
	if reason := rules.SwitchesHooksOff(resolved, text); reason != "" {
		return hold(Self, reason, path)
	}
	return Verdict{}
}

// resolve takes a path or a file URI.
func (d Dirs) resolve(path string) machine.Path {
	local := d.machine()
	if strings.HasPrefix(path, "file://") {
		path = paths.FromURI(path)
	}
	if rest, atHome := paths.CutHome(path); atHome {
		path = local.Home + rest
	}
	return local.Resolve(local.Cwd, path, !local.Windows && !paths.IsWindows(path))
}
