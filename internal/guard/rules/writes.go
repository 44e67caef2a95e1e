package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
)

func (c *changes) rsync() {
	o := simple.Parse(c.Args, simple.RsyncValued)
	deletes := slices.ContainsFunc(o.Flags, func(f simple.Flag) bool { return strings.HasPrefix(f.Name, "--del") })
	if len(o.Operands) < 2 || o.Has("-n --list-only") {
		return
	}
	if !deletes {
		c.copyInto(o.Operands)
		return
	}
	target := o.Last()[0]
	if source := o.Operand(0); !strings.HasSuffix(source, "/") && !strings.HasSuffix(source, ".") {
		target.Text = strings.TrimSuffix(target.Text, "/") + "/" + simple.Narrow(simple.Words(simple.Base(source)))[0].Text
	}
	c.mirror(target)
}

func (c *changes) mirror(target word) {
	if _, path, remote := simple.CutHost(target.Text); remote {
		far := site.Remote()
		resolved := far.Resolve(far.Home, path, true)
		resolved.Text = target.Text
		c.list = append(c.list, change{mirrors, target.Text, resolved})
		return
	}
	c.add(mirrors, target)
}

func (c *changes) rclone() {
	if o := simple.Parse(c.Args, simple.RsyncValued); o.Operand(0) == "sync" && len(o.Operands) > 2 && !o.Has("-n") {
		c.mirror(o.Operands[2])
	}
}

func (c *changes) robocopy() {
	if o := simple.ParseSlashed(c.Args); o.Has("/mir /purge") && !o.Has("/l") && len(o.Operands) > 1 {
		c.add(mirrors, o.Operands[1])
	}
}

func (c *changes) cp() {
	o := simple.Parse(c.Args, "-m -o -g -t --target-directory")
	files := slices.Concat(o.Operands, o.Values("-t --target-directory"))
	if c.Name == "mv" && len(files) > 1 {
		moved := edits
		if files[len(files)-1].Text == "/dev/null" {
			moved = removesTree
		}
		c.add(moved, files[:len(files)-1]...)
	}
	if !o.Has("-n --no-clobber") && (c.Name != "ln" || o.Has("-f")) && (c.Name != "install" || !o.Has("-d")) {
		c.copyInto(files)
	}
}

// copyInto notes a copy to the last of files, which may be a file or a folder.
func (c *changes) copyInto(files []word) {
	if len(files) < 2 {
		return
	}
	target := files[len(files)-1]
	if _, _, remote := simple.CutHost(target.Text); remote {
		return
	}
	c.add(overwrites, target)
	if intoFolder := strings.HasSuffix(target.Text, "/") || c.Path(target.Text).KnownFolder(); intoFolder && len(target.Text) < simple.MaxDir {
		c.add(overwrites, simple.Map(files[:len(files)-1], func(source string) string { return target.Text + "/" + simple.Base(source) })...)
	}
}

func (c *changes) windowsCopy() {
	files := simple.ParseSlashed(c.Args).Operands
	if c.Name != "copy" && c.Name != "xcopy" && len(files) > 0 {
		c.add(edits, files[0])
	}
	c.copyInto(files)
}

func (c *changes) copyItem() {
	if c.Name != "copy-item" {
		c.add(edits, c.Paths()...)
	}
	if destination := c.Param("destination"); destination != nil {
		c.copyInto(slices.Concat(c.Paths(), destination))
	}
}

func (c *changes) setContent() {
	keeps := c.Name == "add-content" || c.Switch("append") || c.Switch("noclobber")
	if c.Name == "new-item" {
		kind := strings.ToLower(simple.Join(c.Param("itemtype", "type"), "").Text)
		keeps = !c.Switch("force") || c.Switch("name") || strings.HasPrefix(kind, "d")
	}
	c.add(overwritesUnless(keeps), c.Param("path", "literalpath", "filepath")...)
}

func (c *changes) tee() {
	o := simple.Parse(c.Args, "-s --size")
	c.add(overwritesUnless(o.Has("-a --append")), o.Operands...)
}

func (c *changes) dd() {
	for _, arg := range c.Args {
		if file, ok := strings.CutPrefix(arg.Text, "of="); ok {
			if rest, atHome := strings.CutPrefix(file, "~/"); atHome {
				file = c.Site.Home + "/" + rest
			}
			c.add(overwrites, word{Text: file})
		}
	}
}

func (c *changes) sed() {
	if o := simple.Parse(c.Args, "-e"); o.Has("-i --in-place") {
		c.add(edits, o.Operands...)
	}
}

// keygen follows the makers of keys. ssh-keygen asks before it overwrites, so only an answer piped in counts.
func (c *changes) keygen() {
	o := simple.Parse(c.Args, "-f -t -C -N -b -out -keyout")
	switch {
	case c.Name == "openssl":
		c.add(overwrites, o.Values("-out -keyout")...)
	case len(c.Stdin) > 0 && !o.Has("-l -y -R -F"):
		c.add(overwrites, o.Values("-f")...)
	}
}
