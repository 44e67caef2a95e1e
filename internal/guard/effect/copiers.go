package effect

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
)

func (c changes) cp() {
	o := simple.Parse(c.Args, "-m -o -g -S -t --target-directory")
	if c.Name == "install" && o.Has("-d") {
		c.create(disk.Folder, o.Operands...)
		return
	}
	folder := simple.Map(o.Values("-t --target-directory"), func(dir string) string { return dir + "/" })
	c.copy(copying{
		files: slices.Concat(o.Operands, folder), moves: c.Name == "mv", unlinks: c.Name == "install",
		keeps: o.Has("-n --no-clobber -b --backup"), exact: o.Has("-T --no-target-directory"),
	})
}

func (c changes) ln() {
	o := simple.Parse(c.Args, "")
	if len(o.Operands) != 2 {
		c.unknown()
		return
	}
	name := o.Operands[1]
	if path := c.Path(name.Text); c.endsInFolder(name.Text) || path.KnownFolder() || path.Located().State().Kind == disk.Folder {
		name.Text += "/" + simple.Base(o.Operand(0))
	}
	if change, known := c.look(simple.Moves, name); known && o.Has("-f --force") && !o.Has("-b --backup") {
		change.Action = simple.Overwrites
		c.record(change)
	}
	target := c.Site.Resolve(c.Path(name.Text).Join("..").Text, o.Operand(0), true)
	if o.Has("-f --force") || !c.Path(name.Text).Located().State().Exists() {
		c.link(name, target)
	}
}

func (c changes) mklink() {
	if o := simple.ParseSlashed(c.Args); len(o.Operands) == 2 {
		c.link(o.Operands[0], c.Path(o.Operand(1)))
	}
}

func (c changes) link(name word, target site.Path) {
	c.add(simple.Edits, name)
	c.Path(name.Text).Located().Note(site.State{Entry: disk.Entry{Kind: disk.Link}, Fresh: true, From: target.Text})
}

func (c changes) rsync() {
	o := simple.Parse(c.Args, simple.RsyncValued)
	deletes := slices.ContainsFunc(o.Flags, func(f simple.Flag) bool { return strings.HasPrefix(f.Name, "--del") })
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
		name := simple.Narrow(simple.Words(simple.Base(source)))[0]
		target.Text = strings.TrimSuffix(target.Text, "/") + "/" + name.Text
		target.Picked = name.Picked
	}
	c.mirror(target)
}

func (c changes) mirror(target word) {
	defer c.unknown()
	_, path, remote := simple.CutHost(target.Text)
	if !remote {
		c.add(simple.Mirrors, target)
	} else if !c.InScript || !strings.Contains(path, site.Some) {
		far := site.Remote()
		resolved := far.Resolve(far.Home, path, true)
		resolved.Text = target.Text
		c.record(simple.Change{Action: simple.Mirrors, Text: target.Text, Path: resolved})
	}
}

func (c changes) rclone() {
	if o := simple.Parse(c.Args, simple.RsyncValued); o.Operand(0) == "sync" && len(o.Operands) > 2 && !o.Has("-n") {
		c.mirror(o.Operands[2])
	}
	c.unknown()
}

func (c changes) robocopy() {
	switch o := simple.ParseSlashed(c.Args); {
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
	files := simple.ParseSlashed(c.Args).Operands
	if c.Name == "ren" || c.Name == "rename" {
		c.rename(files)
	} else {
		c.copy(copying{files: files, moves: c.Name == "move", contents: c.Name != "move"})
	}
}

// rename gives the first of files the second as its name, which must be free.
func (c changes) rename(files []word) {
	if len(files) == 2 && (c.Syntax != simple.Posix || c.Site.Windows) {
		name := files[0].As(simple.Parent(files[0].Text) + "/" + simple.Base(files[1].Text))
		c.copy(copying{files: []word{files[0], name}, moves: true, keeps: true, exact: true})
	}
}

func (c changes) copyItem() {
	if c.Name == "rename-item" {
		c.add(simple.Edits, c.Paths()...)
		c.rename(slices.Concat(c.Paths(), c.Param("newname")))
		return
	}
	moves := c.Name == "move-item"
	if destination := c.Param("destination"); len(destination) > 0 {
		c.copy(copying{files: slices.Concat(c.Paths(), destination[:1]), moves: moves, keeps: moves && !c.Switch("force")})
	}
}
