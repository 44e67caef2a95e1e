package rules

import (
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

// firstReason returns the first reason that judge gives for one of c's changes.
func firstReason(c *command, judge func(change) string) string {
	for _, each := range changesOf(c) {
		if reason := judge(each); reason != "" {
			return reason
		}
	}
	return ""
}

// DeleteOutside holds a recursive delete outside the workspace and the temp folders.
func DeleteOutside(c *command) string {
	if key := deletedRegistryTree(c); key != "" {
		return "deletes the registry key " + key + " and all under it"
	}
	if c.Name == "wsl" && c.HasArg("--unregister") {
		return about("deletes a Linux distribution with all its files", c)
	}
	return firstReason(c, func(each change) string {
		path := each.path
		whole, all := path.Whole()
		switch {
		case each.action == removesTree && path.DeviceName():
			return "deletes " + path.Text + " recursively, and Windows takes that name for a device"
		case each.action == removesTree && path.Outside():
			return "deletes " + path.Text + ", which is outside the workspace"
		case each.action == removesFile && all && whole.Major():
			return "deletes every file in " + whole.Text + ", which is outside the workspace"
		}
		return ""
	})
}

func isRegistryKey(path string) bool {
	return words.List("hklm* hkcu* hkcr* hkey_* registry::*").Matches(strings.ToLower(path))
}

// deletedRegistryTree returns a deleted key that is the machine's, or too near the top to be one program's.
func deletedRegistryTree(c *command) string {
	var keys []word
	switch {
	case c.Name == "remove-item" && c.Switch("recurse") && !rehearses(c):
		keys = c.Paths()
	case c.Name == "reg" && c.HasArg("delete") && !c.HasArg("/v /ve"):
		keys = simple.ParseSlashed(c.Args).After(1)
	}
	for _, key := range keys {
		name := strings.ToLower(key.Text)
		if isRegistryKey(name) && (!words.List("hkcu* *hkey_current_user*").Matches(name) || strings.Count(name, `\`) < 2) {
			return key.Text
		}
	}
	return ""
}

// DeleteWorkspace holds the deletion of a root, of all that is in it, or of its .git.
func DeleteWorkspace(c *command) string {
	return firstReason(c, func(each change) string {
		whole, all := each.path.Whole()
		switch {
		case each.action < removesFile, each.action == removesFile && !all, each.path.Outside():
		case each.path.TakesRoot():
			return "deletes all that is in the workspace: " + whole.Text
		case each.path.TakesGit():
			return "deletes the repository's history: " + each.path.Text
		}
		return ""
	})
}

// OverwriteOutside holds a mirror over a folder outside, and the loss of a system file or a private key.
func OverwriteOutside(c *command) string {
	return firstReason(c, func(each change) string {
		path := each.path
		switch {
		case each.action == edits || each.action == removesTree || !path.Outside():
		case each.action == mirrors:
			return "mirrors over " + path.Text + ", which is outside the workspace"
		case path.Backup():
		case path.PrivateKey():
			return "destroys the private key " + path.Text
		case each.action == overwrites && path.SystemFile(), path.Vital():
			return "destroys the system file " + path.Text
		}
		return ""
	})
}

// RecursivePermissions holds a recursive change of owner or mode on system or home folders.
func RecursivePermissions(c *command) string {
	for _, target := range permissionTargets(c) {
		if path := c.Path(target.Text); target.Text != "" && path.SystemOrHome() && !rehearses(c) {
			return "changes the owner or permissions of everything in " + path.Text
		}
	}
	return ""
}

func permissionTargets(c *command) []word {
	var targets []word
	recursive := false
	switch c.Name {
	case "chmod", "chown", "chgrp", "setfacl", "chattr":
		o := simple.Parse(c.Args, "-m")
		targets, recursive = o.Operands, o.Has("-R --recursive")
		if len(targets) > 1 { // the first is the mode or the owner
			targets = targets[1:]
		}
	case "icacls", "cacls":
		o := simple.ParseSlashed(c.Args)
		if o.Has("/grant /deny /remove /reset /setowner /inheritance /restore /g /p /d /r") && len(c.Args) > 0 {
			targets, recursive = c.Args[:1], o.Has("/t")
		}
	case "takeown":
		recursive = simple.ParseSlashed(c.Args).Has("/r")
		for i := 1; i < len(c.Args); i++ {
			if strings.EqualFold(strings.TrimLeft(c.Args[i-1].Text, "/"), "f") {
				targets = c.Args[i : i+1]
			}
		}
	case "attrib":
		o := simple.ParseSlashed(c.Args)
		if len(o.Operands) > 1 {
			targets, recursive = o.Last(), o.Has("/s")
		}
	case "set-acl":
		targets = c.Paths()
	}
	if recursive || simple.Unknown(targets)[0].Deep {
		return targets
	}
	return nil
}
