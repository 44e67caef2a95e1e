// Package effect works out what each simple command does to files and to a
// repository. It judges nothing: the rules and the checkpoints read its results.
package effect

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

type word = shell.Word

// Tracker follows the commands of one request, in the order in which they run.
type Tracker struct {
	moves []shell.Change // kept so that a later delete at the new place counts at the old one
	repository
}

// changes is one command's effect being worked out.
type changes struct {
	*shell.Command
	tracker *Tracker
	scope   *shell.Scope
}

var changers = wordlist.Index(func() map[wordlist.List]func(changes) {
	return map[wordlist.List]func(changes){
		"rm grm unlink srm shred":                changes.rm,
		"rimraf del-cli trash trash-put sdelete": changes.rimraf,
		"rd rmdir del erase":                     changes.del,
		"remove-item":                            changes.removeItem,
		"rsync":                                  changes.rsync,
		"scp":                                    func(c changes) { c.copy(copying{files: shell.Parse(c.Args, "-i -P -o -F -J").Operands}) },
		"rclone":                                 changes.rclone,
		"robocopy":                               changes.robocopy,
		"cp mv install":                          changes.cp,
		"ln":                                     changes.ln,
		"mklink":                                 changes.mklink,
		"mkdir md":                               changes.mkdir,
		"touch":                                  func(c changes) { c.create(disk.File, shell.Parse(c.Args, "-d -t -r").Operands...) },
		"copy move xcopy ren rename":             changes.windowsCopy,
		"copy-item move-item rename-item":        changes.copyItem,
		"set-content add-content clear-content":  changes.setContent,
		"out-file tee-object":                    changes.setContent,
		"export-csv export-clixml":               changes.setContent,
		"compress-archive":                       changes.compressArchive,
		"new-item":                               changes.newItem,
		"tee truncate":                           changes.tee,
		"dd":                                     changes.dd,
		"sed gsed":                               changes.sed,
		"ssh-keygen openssl":                     changes.keygen,
		"chmod chown chattr attrib icacls":       func(c changes) { c.add(shell.Edits, c.Args...) },
		"git":                                    changes.git,
		"git-filter-repo git_filter_repo bfg":    changes.rewriteHistory,
		"sqlite3 perl tar sort pg_dump ffmpeg yq": changes.other,
	}
})

// quiet are the programs, beyond those that only read, that make no file but through a redirection.
const quiet wordlist.List = `set export unset shift read trap exit return break continue getopts wait umask alias kill pkill taskkill stop-process
	source . eval call setlocal endlocal title pause cls set-strictmode set-variable foreach-object write-error write-warning start-sleep
	find xargs sudo command curl invoke-webrequest`

// Apply sets c's changes, and notes what they leave on the disk for the commands after it.
func (t *Tracker) Apply(c *shell.Command, scope *shell.Scope) {
	found := changes{c, t, scope}
	found.enterNamedDirs()
	found.write(c.Saves...)
	for _, write := range c.Writes {
		if write.Append {
			found.create(disk.File, write.Target)
		} else {
			found.write(write.Target)
		}
	}
	switch changer := changers()[c.Name]; {
	case c.Name != "rm" && c.Rehearses(): // The rm of macOS takes a flag that follows a file for another file.
	case changer != nil:
		changer(found)
	case c.Name != "" && !quiet.Has(c.Name) && !ReadsOnly(c):
		found.scaffold()
		found.unknown()
	}
}

// enterNamedDirs notes the folders that a program's options tell it to work in.
func (c changes) enterNamedDirs() {
	flags := wordlist.List("--cwd --chdir -chdir --directory --project-directory --project-dir --work-tree --git-dir")
	if wordlist.List("git go tar ninja cargo poetry").Has(c.Name) {
		flags += " -C"
	}
	if !slices.ContainsFunc(c.Args, func(w word) bool { return flags.Has(w.Text) || strings.Contains(w.Text, "=") }) {
		return
	}
	o := shell.Parse(c.Args, flags)
	if c.Name == "git" { // After the subcommand, -C means something else.
		o = shell.ParseLeading(c.Args, shell.GitValued)
	}
	dir := c.Dir
	for _, flag := range o.Flags {
		if !flags.Has(flag.Name) || len(dir)+len(flag.Value.Text) > shell.MaxDir {
			continue
		}
		path := c.Machine.Resolve(dir, flag.Value.Text, c.Syntax == shell.Posix)
		c.Machine.Enter(path)
		if flag.Name == "-C" {
			dir = path.Text
		}
	}
}

// unknown notes that the command may change any file.
func (c changes) unknown() {
	c.Opaque = true
	c.Machine.Unsettle()
	c.touch()
}

// touch notes that the working tree may have changed. What a script makes and then throws away itself is nobody's work.
func (c changes) touch() {
	if !c.InScript {
		c.tracker.touch()
	}
}

// add notes an action on each target, and looks at what it would hit.
func (c changes) add(action shell.Action, targets ...word) {
	for _, target := range targets {
		if change, ok := c.look(action, target); ok {
			c.record(change)
		}
	}
}

func (c changes) record(change shell.Change) {
	if c.Informed && change.Action == shell.Overwrites {
		c.add(shell.Edits, word{Text: change.Path.Text})
		change.Action = shell.Discards
	}
	c.Changes = append(c.Changes, change)
	if change.Action < shell.RemovesFile && change.Action != shell.Discards && change.Path.Inside() {
		c.touch()
	}
	if change.Action == shell.Overwrites {
		c.overwriteMoved(change.Path)
	}
	if change.Action < shell.RemovesFile {
		return
	}
	whole, _ := change.Path.Whole()
	for _, move := range c.tracker.moves {
		if whole.Holds(move.To) {
			move.Action = change.Action
			c.Changes = append(c.Changes, move)
		}
	}
	if change.Action != shell.Mirrors && !change.Perhaps {
		vanish(change)
	}
}

// overwriteMoved notes that what the line has moved to path is lost at its old place.
func (c changes) overwriteMoved(path machine.Path) {
	for _, move := range c.tracker.moves {
		if move.To.Key() == path.Key() && !strings.ContainsAny(path.Text, "*?"+machine.Some) {
			move.Action = shell.Discards
			c.Changes = append(c.Changes, move)
		}
	}
}

// maxNoted is how many of a wildcard's matches are remembered to be gone.
const maxNoted = 32

func vanish(change shell.Change) {
	for _, gone := range change.Found[:min(len(change.Found), maxNoted)] {
		gone.Note(machine.State{Entry: disk.Entry{Kind: disk.Missing}})
	}
}

// look finds what an action on target would hit. It reports false if target names no file, or none that is known.
func (c changes) look(action shell.Action, target word) (shell.Change, bool) {
	if target.Text == "" || c.isNull(target.Text) && action != shell.RemovesTree || c.Params != nil && shell.OnOtherDrive(target.Text) || c.Vague(target) {
		return shell.Change{}, false
	}
	change := shell.Change{Action: action, Text: target.Text}
	switch {
	case action == shell.Edits:
		change.Path = c.Path(target.Text)
		return change, true
	case action == shell.RemovesFile && target.Deep:
		change.Action = shell.RemovesTree
	}
	if c.InScript { // A file that is not there yet can only be the script's own.
		defer c.Machine.Settle()()
	}
	change.Path = c.locate(target.Text, action == shell.Overwrites || action == shell.Mirrors)
	if search := target.Search; search != nil && search.Text == target.Text {
		change.Found, change.Sure = c.search(search, action)
	} else {
		change.Found, change.Sure = c.matches(change.Path, target, action)
	}
	if dir, pattern := change.Path.Fixed(); pattern == machine.Some && target.Picked && change.Found == nil && !change.Sure && dir.Outside() {
		// Which entries the filter picks is not known, so any of the folder's may be hit.
		change.Found, change.Sure = c.matches(dir.Join("*"), target, action)
		change.Perhaps = true
	}
	c.scope.Spend(len(change.Found) * foundWork)
	change.Sure = change.Sure && !target.Doubtful && !target.Rough && (len(change.Found) > 0 || !c.splitByMistake(change))
	return change, true
}

// isNull reports whether a path is the shell's null device. To Git Bash, nul is a file like any other.
func (c changes) isNull(path string) bool {
	return path == "/dev/null" || c.Syntax == shell.Batch && strings.EqualFold(path, "nul")
}

// foundWork is what the rules spend on a file that was found.
const foundWork = 100

// endsInFolder reports whether a path is spelt so that a link at its end is followed.
func (c changes) endsInFolder(text string) bool {
	return c.Syntax == shell.Posix && strings.HasSuffix(text, "/") || wordlist.List(". ..").Has(shell.Base(text))
}

// locate returns the real path that the command acts on.
func (c changes) locate(text string, follows bool) machine.Path {
	switch {
	case follows || c.endsInFolder(text):
		return c.Real(text)
	case strings.Contains(text, "..") && !c.Machine.Windows && !strings.Contains(text, machine.Some) && len(text) < shell.MaxDir:
		return c.Real(shell.Parent(text)).Join(shell.Base(text))
	}
	return c.Path(text).Located()
}

func (c changes) matches(path machine.Path, target word, action shell.Action) ([]machine.Found, bool) {
	all, sure := path.Matches(machine.Glob{Hidden: c.Syntax != shell.Posix || target.Deep, Deep: target.Deep})
	var found []machine.Found
	for _, entry := range all {
		if isLink(entry.State) && (c.endsInFolder(target.Text) || action == shell.Overwrites) {
			entry.Path = entry.Real()
			entry.State = entry.Path.State()
		}
		isFolder := entry.State.Kind == disk.Folder
		if isFolder && !target.Deep && (action == shell.RemovesFile || action == shell.Overwrites) || !isFolder && c.endsInFolder(target.Text) {
			continue // The command fails on it.
		}
		found = append(found, entry)
	}
	return found, sure
}

func isLink(state machine.State) bool { return state.Kind == disk.Link || state.Kind == disk.Junction }

// splitByMistake reports whether a path that does not exist is a piece of one that broken quoting cut apart.
func (c changes) splitByMistake(change shell.Change) bool {
	if strings.ContainsAny(change.Text, `"'%$`) {
		return true
	}
	if len(c.Args) < 2 || !change.Path.Outside() {
		return false
	}
	siblings, _ := change.Path.Join("..").Entries()
	for _, sibling := range siblings {
		if strings.HasPrefix(sibling.Key(), change.Path.Key()+" ") {
			return true
		}
	}
	return false
}
