package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/paths"
)

var diskWipes = newPhrases(func() rows {
	return rows{
		"format-volume clear-disk initialize-disk remove-partition new-partition resize-partition": {""},
		"remove-virtualdisk remove-storagepool reset-physicaldisk lvremove vgremove pvremove":      {""},

		"diskutil":  {"erase*|reformat|partitiondisk|zerodisk|randomdisk|secureerase", "apfs delete*|erase*"},
		"zpool zfs": {"destroy !-n*", "create ... /dev/*"},
		"nvme":      {"format|sanitize"},
		"vssadmin":  {"delete"},
	}
})

// onDisk are the programs that destroy a disk when they are given one.
var onDisk = newPhrases(func() rows {
	return rows{
		"mkfs mke2fs mkswap mkdosfs mkntfs newfs shred blkdiscard pvcreate cfdisk": {""},

		"fdisk gdisk sfdisk": {"!-l|--list|-d|--dump|-j|--json"},
		"sgdisk":             {"-z|--zap*|-o|--clear|-n*|--new*|-d*|--delete*"},
		"parted":             {"... mklabel*|mktable*|mkpart*|rm|resizepart"},
		"wipefs":             {"-a*|-fa|--all|-o|--offset !-n|-an|--no-act"},
		"cryptsetup":         {"luksformat|erase|lukserase"},
		"mdadm":              {"--create|--zero-superblock"},
		"badblocks":          {"-w*|-sw*|-svw"},
		"hdparm":             {"--security-erase*"},
	}
})

// DiskWipe holds what formats, repartitions or writes raw to a device.
func DiskWipe(c *command) string {
	const reason = "erases or repartitions a disk"
	switch c.Name {
	case "format":
		return reasonIf(slices.ContainsFunc(c.Args, func(w word) bool { return paths.IsWindows(w.Text) && len(w.Text) <= len(`C:\`) }), reason, c)
	case "diskpart":
		return reasonIf(diskpartDestroys(c), reason, c)
	}
	// A program that writes images takes the disk last.
	flashes := c.Opaque && !c.Rehearses() && c.HasArg("copy write flash burn restore --cli") && isDisk(c.Args[len(c.Args)-1])
	if flashes || diskWipes.match(c) || slices.ContainsFunc(c.Args, isDisk) && onDisk.match(withoutFileSystem(c)) {
		return about(reason, c)
	}
	return firstReason(c, func(each change) string {
		if (each.Action == shell.Overwrites || each.Action == shell.Edits && c.Writes != nil) && machine.IsDisk(each.Text) {
			return "writes raw to the disk " + each.Text
		}
		return ""
	})
}

func isDisk(w word) bool { return strings.HasPrefix(w.Text, "/dev/") && machine.IsDisk(w.Text) }

// withoutFileSystem makes mkfs of mkfs.ext4, and newfs of newfs_apfs.
func withoutFileSystem(c *command) *command {
	generic := *c
	generic.Name = c.Name[:strings.IndexAny(c.Name+".", "._")]
	return &generic
}

// diskpartDestroys is true unless the script is known and only looks.
func diskpartDestroys(c *command) bool {
	script := strings.ToLower(shell.Join(c.Stdin, "\n").Text)
	if script == "" {
		return c.HasArg("/s -s")
	}
	return strings.Contains(script, machine.Some) || slices.ContainsFunc(strings.Fields(script), wordlist.List("cle* for* del* cre* conv* shr*").Matches)
}

var powerOffs = newPhrases(func() rows {
	return rows{
		"reboot poweroff halt restart-computer stop-computer psshutdown": {""},

		"shutdown":           {"* !-c|-a|/a|-k|--show", "-r|-s|-h|-p !-k"},
		"systemctl loginctl": {"reboot|poweroff|halt|kexec|soft-reboot|suspend|hibernate"},
		"init telinit":       {"0|6"},
		"launchctl":          {"reboot"},
		"wmic":               {"os ... reboot|shutdown|win32shutdown"},
		"osascript":          {"*\"system*to*shut*down*|*\"system*to*restart*|*\"finder*to*shut*down*|*\"finder*to*restart*"},
		"rundll32":           {"*exitwindows*|*setsuspendstate*"},

		"invoke-cimmethod invoke-wmimethod": {"... reboot|shutdown|win32shutdown"},
	}
})

// Power holds a shutdown or a reboot.
func Power(c *command) string {
	bare := c.Name == "shutdown" && len(c.Args) == 0 && !c.Machine.Windows
	return reasonIf(bare || powerOffs.match(c), "shuts down or restarts the machine", c)
}
