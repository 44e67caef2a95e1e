package rules

import (
	"strings"

	"yesman/internal/guard/shell"
)

// RecursivePermissions holds a recursive change of owner or mode on system or home folders.
func RecursivePermissions(c *command) string {
	for _, target := range permissionTargets(c) {
		if path := c.Real(target.Text); target.Text != "" && path.SystemOrHome() && !c.Rehearses() && !c.Vague(target) {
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
		o := shell.Parse(c.Args, "-m")
		targets, recursive = o.Operands, o.Has("-R --recursive")
		if len(targets) > 1 { // the first is the mode or the owner
			targets = targets[1:]
		}
	case "icacls", "cacls":
		o := shell.ParseSlashed(c.Args)
		if o.Has("/grant /deny /remove /reset /setowner /inheritance /restore /g /p /d /r") && len(c.Args) > 0 {
			targets, recursive = c.Args[:1], o.Has("/t")
		}
	case "takeown":
		recursive = shell.ParseSlashed(c.Args).Has("/r")
		for i := 1; i < len(c.Args); i++ {
			if strings.EqualFold(strings.TrimLeft(c.Args[i-1].Text, "/"), "f") {
				targets = c.Args[i : i+1]
			}
		}
	case "attrib":
		o := shell.ParseSlashed(c.Args)
		if len(o.Operands) > 1 {
			targets, recursive = o.Last(), o.Has("/s")
		}
	case "set-acl":
		targets = c.Paths()
	}
	if recursive || shell.Unknown(targets)[0].Deep {
		return targets
	}
	return nil
}
