package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// firstReason returns the first reason that judge gives for one of c's changes.
func firstReason(c *command, judge func(change) string) string {
	for _, each := range c.Changes {
		if reason := judge(each); reason != "" {
			return reason
		}
	}
	return ""
}

const outside = ", which is outside the workspace"

var emptiesTrash = newPhrases(func() rows {
	return rows{
		"clear-recyclebin": {""},
		"trash-empty":      {"!-h|--version"},
		"gio":              {"trash --empty"},
		"osascript":        {"*finder*empty*trash*"},
	}
})

// DeleteOutside holds a recursive delete outside the workspace and the temp
// folders, and the deletion or moving away of what the disk shows there.
func DeleteOutside(c *command) string {
	if key := deletedRegistryTree(c); key != "" {
		return "deletes the registry key " + key + " and all under it"
	}
	if c.Name == "wsl" && c.HasArg("--unregister") {
		return about("deletes a Linux distribution with all its files", c)
	}
	if emptiesTrash.match(c) {
		return about("empties the trash, whose files are then gone for good", c)
	}
	return firstReason(c, func(each change) string {
		switch each.Action {
		case shell.Moves:
			return movedAway(each)
		case shell.RemovesFile, shell.RemovesTree:
			return deletedOutside(c, each)
		}
		return ""
	})
}

func deletedOutside(c *command, each change) string {
	path, tree := each.Path, each.Action == shell.RemovesTree
	whole, all := path.Whole()
	if tree && path.DeviceName() {
		return "deletes " + path.Text + " recursively, and Windows takes that name for a device"
	}
	if lost := lostOutside(each); len(lost) > 0 {
		return "deletes " + describe(each, lost) + outside + byLink(c, each)
	}
	switch {
	case each.Sure || path.Cache():
	case tree && path.Outside():
		return "deletes " + path.Text + outside + byLink(c, each)
	case all && whole.Major():
		return "deletes every file in " + whole.Text + outside
	}
	return ""
}

func movedAway(each change) string {
	whole, _ := each.Path.Whole()
	lost := lostOutside(each)
	if each.To.Inside() { // Moving something into the workspace is fine, unless it is a folder of home.
		lost = slices.DeleteFunc(lost, func(f machine.Found) bool { return !f.HomeFolder() || f.State.Kind != disk.Folder })
	}
	switch {
	case len(lost) > 0:
		return "moves away " + describe(each, lost) + outside
	case !each.Sure && whole.HomeFolder() && whole.NamedLikeFolder() && !whole.Cache() && (whole.Key() == each.Path.Key() || !each.To.Inside()):
		return "moves away " + each.Path.Text + ", which is a folder of home"
	}
	return ""
}

// deletedRegistryTree returns a deleted key that is the machine's, or too near the top to be one program's.
func deletedRegistryTree(c *command) string {
	var keys []word
	switch {
	case c.Name == "remove-item" && c.Switch("recurse") && !c.Rehearses():
		keys = c.Paths()
	case c.Name == "reg" && c.HasArg("delete") && !c.HasArg("/v /ve"):
		keys = shell.ParseSlashed(c.Args).After(1)
	}
	for _, key := range keys {
		name := strings.ToLower(key.Text)
		if shell.IsRegistryKey(name) && (!wordlist.List("hkcu* *hkey_current_user*").Matches(name) || strings.Count(name, `\`) < 2) {
			return key.Text
		}
	}
	return ""
}

// DeleteWorkspace holds the deletion of a root, of all that is in it, or of its .git.
func DeleteWorkspace(c *command) string {
	return firstReason(c, func(each change) string {
		whole, all := each.Path.Whole()
		kept := slices.DeleteFunc(slices.Clone(each.Found), func(f machine.Found) bool { return f.State.Fresh || f.State.Kind == disk.Link })
		switch {
		case each.Action < shell.RemovesFile, each.Sure && len(kept) == 0:
		case slices.ContainsFunc(kept, machine.Found.TakesGit) && !each.Path.TakesRoot():
			return "deletes the repository's history: " + kept[slices.IndexFunc(kept, machine.Found.TakesGit)].Text
		case each.Action == shell.RemovesFile && !all, each.Path.Outside():
		case each.Path.TakesRoot():
			return "deletes all that is in the workspace: " + describe(change{Path: whole}, kept)
		case each.Path.TakesGit():
			return "deletes the repository's history: " + each.Path.Text
		}
		return ""
	})
}

// OverwriteOutside holds the replacing of a file that the disk shows outside. Without
// a look it holds a mirror over a folder there, and the loss of a system file or a private key.
func OverwriteOutside(c *command) string {
	return firstReason(c, func(each change) string {
		path := each.Path
		if each.Action != shell.Overwrites && each.Action != shell.Mirrors && each.Action != shell.RemovesFile {
			return ""
		}
		lost := slices.DeleteFunc(lostOutside(each), machine.Found.Backup)
		switch {
		case each.Action == shell.Mirrors && len(lost) > 0:
			return "mirrors over " + describe(each, lost) + outside + byLink(c, each)
		case each.Action == shell.Overwrites && len(lost) > 0:
			return "replaces " + describe(each, lost) + outside + byLink(c, each)
		case each.Sure || !path.Outside() || path.Cache():
		case each.Action == shell.Mirrors:
			return "mirrors over " + path.Text + outside
		case path.Backup():
		case path.PrivateKey():
			return "destroys the private key " + path.Text
		case each.Action == shell.Overwrites && path.SystemFile(), path.Vital():
			return "destroys the system file " + path.Text
		}
		return ""
	})
}
