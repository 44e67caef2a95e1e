package effect

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// write notes that files get new content.
func (c changes) write(files ...word) {
	for _, file := range files {
		if change, ok := c.look(shell.Overwrites, file); ok {
			c.record(change)
			if state := change.Path.State(); state.Kind == disk.File || state.Kind == disk.Missing {
				change.Path.Note(machine.State{Entry: disk.Entry{Kind: disk.File}, Fresh: true})
			}
		}
	}
}

// create notes that files or folders are made if they are missing, and otherwise kept.
func (c changes) create(kind disk.Kind, names ...word) {
	for _, name := range names {
		if change, ok := c.look(shell.Edits, name); ok {
			if kind == disk.Folder {
				c.Changes = append(c.Changes, change) // An empty folder is no work for git.
			} else {
				c.record(change)
			}
			makeMissing(c.Real(name.Text), kind)
		} else if !c.isNull(name.Text) {
			c.Machine.Unsettle()
		}
	}
}

func makeMissing(path machine.Path, kind disk.Kind) {
	if strings.Contains(path.Text, machine.Some) {
		path.Note(machine.State{})
	} else if path.State().Kind == disk.Missing {
		if parent := path.Join(".."); parent.Key() != path.Key() {
			makeMissing(parent, disk.Folder)
		}
		path.Note(machine.State{Entry: disk.Entry{Kind: kind}, Fresh: true})
	}
}

func (c changes) writeUnless(keeps bool, files ...word) {
	if keeps {
		c.create(disk.File, files...)
	} else {
		c.write(files...)
	}
}

func (c changes) mkdir() { c.create(disk.Folder, shell.Parse(c.Args, "-m").Operands...) }

func (c changes) setContent() {
	c.writeUnless(c.Name == "add-content" || c.Switch("append") || c.Switch("noclobber"), c.Param("path", "literalpath", "filepath")...)
}

func (c changes) compressArchive() { c.writeUnless(!c.Switch("force"), c.Param("destinationpath")...) }

func (c changes) newItem() {
	paths := c.Param("path")
	if name := c.Param("name"); name != nil {
		paths = []word{shell.Join(slices.Concat(paths, name), "/")}
	}
	switch kind := strings.ToLower(shell.Join(c.Param("itemtype", "type"), "").Text); {
	case strings.HasPrefix(kind, "d") || strings.HasPrefix(strings.ToLower(c.Program.Text), "m"): // also mkdir and md
		c.create(disk.Folder, paths...)
	case kind != "" && kind[0] != 'f' && len(paths) == 1:
		c.link(paths[0], c.Path(shell.Join(c.Param("target", "value"), "").Text))
	default:
		c.writeUnless(!c.Switch("force"), paths...)
	}
}

func (c changes) tee() {
	o := shell.Parse(c.Args, "-s --size")
	grows := strings.HasPrefix(shell.Join(o.Values("-s --size"), "").Text, "+")
	c.writeUnless(o.Has("-a --append") || grows, o.Operands...)
}

func (c changes) dd() {
	for _, arg := range c.Args {
		if file, ok := strings.CutPrefix(arg.Text, "of="); ok {
			if rest, atHome := strings.CutPrefix(file, "~/"); atHome {
				file = c.Machine.Home + "/" + rest
			}
			c.write(arg.As(file))
		}
	}
}

// sed follows an edit in place, which is no loss outside but is worth saving inside.
func (c changes) sed() {
	o := shell.Parse(c.Args, "-e --expression -f")
	if !o.Has("-i --in-place") {
		return
	}
	files := slices.DeleteFunc(o.Operands, func(w word) bool { return w.Text == "" })
	if !o.Has("-e --expression -f") {
		files = files[min(1, len(files)):]
	}
	c.add(shell.Edits, files...)
	c.add(shell.Discards, files...)
}

// keygen follows the makers of keys. ssh-keygen asks before it overwrites, so only an answer piped in counts.
func (c changes) keygen() {
	o := shell.Parse(c.Args, "-f -t -C -N -b -out -keyout")
	switch {
	case c.Name == "openssl":
		c.write(o.Values("-out -keyout")...)
	case len(c.Stdin) > 0 && !o.Has("-l -y -R -F"):
		c.write(o.Values("-f")...)
	}
	c.unknown()
}

// other follows the programs that do much else, of which one output file is known.
func (c changes) other() {
	switch c.Name {
	case "sort":
		c.write(shell.Parse(c.Args, "-o --output -k -t").Values("-o --output")...)
		return
	case "sqlite3":
		c.add(shell.Edits, c.Args...)
	case "perl", "yq":
		c.sed()
	case "pg_dump":
		c.write(shell.Parse(c.Args, "-f --file -F -h -U -d -p -t -n").Values("-f --file")...)
	case "ffmpeg":
		c.writeUnless(!c.HasArg("-y"), c.Args[max(len(c.Args)-1, 0):]...)
	case "tar":
		c.tar()
	}
	c.unknown()
}

func (c changes) tar() {
	args := slices.Clone(c.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") { // the old style, as in tar czf
		args[0].Text = "-" + args[0].Text
	}
	o := shell.Parse(args, "-f --file -C --directory --exclude -T -X")
	if !o.Has("-c --create") {
		return
	}
	c.write(slices.DeleteFunc(o.Values("-f --file"), func(w word) bool { return w.Text == "-" })...)
	if o.Has("--remove-files") && !o.Has("-C --directory") {
		c.add(shell.RemovesTree, o.Operands...)
	}
}
