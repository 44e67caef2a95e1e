package effect

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

func (c changes) cp() {
	o := shell.Parse(c.Args, "-m -o -g -S -t --target-directory")
	if c.Name == "install" && o.Has("-d") {
		c.create(disk.Folder, o.Operands...)
		return
	}
	folder := shell.Map(o.Values("-t --target-directory"), func(dir string) string { return dir + "/" })
	c.copy(copying{
		files: slices.Concat(o.Operands, folder), moves: c.Name == "mv", unlinks: c.Name == "install",
		keeps: o.Has("-n --no-clobber -b --backup"), exact: o.Has("-T --no-target-directory"),
	})
}

func (c changes) ln() {
	o := shell.Parse(c.Args, "")
	if len(o.Operands) != 2 {
		c.unknown()
		return
	}
	name := o.Operands[1]
	if path := c.Path(name.Text); c.endsInFolder(name.Text) || path.KnownFolder() || path.Located().State().Kind == disk.Folder {
		name.Text += "/" + shell.Base(o.Operand(0))
	}
	if change, known := c.look(shell.Moves, name); known && o.Has("-f --force") && !o.Has("-b --backup") {
		change.Action = shell.Overwrites
		c.record(change)
	}
	target := c.Machine.Resolve(c.Path(name.Text).Join("..").Text, o.Operand(0), true)
	if o.Has("-f --force") || !c.Path(name.Text).Located().State().Exists() {
		c.link(name, target)
	}
}

func (c changes) mklink() {
	if o := shell.ParseSlashed(c.Args); len(o.Operands) == 2 {
		c.link(o.Operands[0], c.Path(o.Operand(1)))
	}
}

func (c changes) link(name word, target machine.Path) {
	c.add(shell.Edits, name)
	c.Path(name.Text).Located().Note(machine.State{Entry: disk.Entry{Kind: disk.Link}, Fresh: true, From: target.Text})
}

func (c changes) rsync() {
	o := shell.Parse(c.Args, shell.RsyncValued)
	deletes := slices.ContainsFunc(o.Flags, func(f shell.Flag) bool { return strings.HasPrefix(f.Name, "--del") })
	if len(o.Operands) < 2 || o.Has("-n --list-only") {
		return
	}
	source, target := o.Operand(0), o.Last()[0]
	contents := strings.HasSuffix(source, "/") || strings.HasSuffix(source, ".")
	if !deletes {
		keeps := o.Has("--ignore-existing -b --backup")
		c.copy(copying{files: o.Operands, contents: contents, unlinks: !contents, moves: o.Has("--remove-source-files"), keeps: keeps})
		return
	}
	if !contents {
		name := shell.Narrow(shell.Words(shell.Base(source)))[0]
		target.Text = strings.TrimSuffix(target.Text, "/") + "/" + name.Text
		target.Picked = name.Picked
	}
	c.mirror(target)
}

func (c changes) mirror(target word) {
	defer c.unknown()
	_, path, remote := shell.CutHost(target.Text)
	if !remote {
		c.add(shell.Mirrors, target)
	} else if !c.InScript || !strings.Contains(path, machine.Some) {
		far := machine.Remote()
		resolved := far.Resolve(far.Home, path, true)
		resolved.Text = target.Text
		c.record(shell.Change{Action: shell.Mirrors, Text: target.Text, Path: resolved})
	}
}

func (c changes) rclone() {
	if o := shell.Parse(c.Args, shell.RsyncValued); o.Operand(0) == "sync" && len(o.Operands) > 2 && !o.Has("-n") {
		c.mirror(o.Operands[2])
	}
	c.unknown()
}

func (c changes) robocopy() {
	switch o := shell.ParseSlashed(c.Args); {
	case o.Has("/l") || len(o.Operands) < 2:
	case o.Has("/mir /purge"):
		c.mirror(o.Operands[1])
	case len(o.Operands) == 2:
		c.copy(copying{files: o.Operands, contents: true, exact: true, moves: o.Has("/move /mov")})
	default:
		c.unknown()
	}
}

func (c changes) windowsCopy() {
	files := shell.ParseSlashed(c.Args).Operands
	if c.Name == "ren" || c.Name == "rename" {
		c.rename(files)
	} else {
		c.copy(copying{files: files, moves: c.Name == "move", contents: c.Name != "move"})
	}
}

// rename gives the first of files the second as its name, which must be free.
func (c changes) rename(files []word) {
	if len(files) == 2 && (c.Syntax != shell.Posix || c.Machine.Windows) {
		name := files[0].As(shell.Parent(files[0].Text) + "/" + shell.Base(files[1].Text))
		c.copy(copying{files: []word{files[0], name}, moves: true, keeps: true, exact: true})
	}
}

func (c changes) copyItem() {
	if c.Name == "rename-item" {
		c.add(shell.Edits, c.Paths()...)
		c.rename(slices.Concat(c.Paths(), c.Param("newname")))
		return
	}
	moves := c.Name == "move-item"
	if destination := c.Param("destination"); len(destination) > 0 {
		c.copy(copying{files: slices.Concat(c.Paths(), destination[:1]), moves: moves, keeps: moves && !c.Switch("force")})
	}
}
