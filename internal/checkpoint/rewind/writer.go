package rewind

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"time"

	"yesman/internal/checkpoint/disk"
	"yesman/internal/checkpoint/tree"
)

// tempName is the same each time, so that a second attempt clears away what a killed one left.
const tempName = tree.TempPrefix + "file"

var errChanged = errors.New(changedSince)

// writer works in one folder under root at a time.
type writer struct {
	root *os.Root
	Means
	// keepTimes gives each file its saved time. An undo must not, or build tools would keep what they made of the newer file.
	keepTimes bool
	// waited is the time that has gone on files that were in use.
	waited time.Duration

	dir      *os.Root
	dirPath  string
	readOnly fs.FileMode // the mode to give back to dir, if it had to be made writable
}

// enter opens the folder that holds path. It goes name by name, because os.Root
// would follow a link that stays inside the root.
func (w *writer) enter(path string) (dir *os.Root, name string, err error) {
	parent, name := tree.Split(path)
	if w.dir != nil && w.dirPath == parent {
		return w.dir, name, nil
	}
	w.leave()
	if dir, err = w.root.OpenRoot("."); err != nil {
		return nil, "", err
	}
	for step := range strings.FieldsFuncSeq(parent, func(r rune) bool { return r == '/' }) {
		outer := dir
		dir, err = openFolder(outer, step)
		_ = outer.Close()
		if err != nil {
			return nil, "", err
		}
	}
	w.dir, w.dirPath = dir, parent
	if info, err := dir.Stat("."); err == nil && info.Mode()&0o200 == 0 && runtime.GOOS != "windows" && dir.Chmod(".", info.Mode()|0o200) == nil {
		w.readOnly = info.Mode()
	}
	return dir, name, nil
}

func openFolder(parent *os.Root, name string) (*os.Root, error) {
	named, err := parent.Lstat(name)
	if err != nil {
		return nil, err
	}
	if named.Mode().Type()&fs.ModeDir == 0 {
		return nil, errChanged
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(named, opened) {
		return nil, errors.Join(errChanged, dir.Close())
	}
	return dir, nil
}

func (w *writer) leave() {
	if w.dir == nil {
		return
	}
	if w.readOnly != 0 {
		_ = w.dir.Chmod(".", w.readOnly)
	}
	_ = w.dir.Close()
	w.dir, w.readOnly = nil, 0
}

// expect looks a last time, since only what the plan saw has a copy in the store.
func expect(dir *os.Root, name string, now tree.Meta) error {
	info, err := dir.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && now.Kind == tree.Absent:
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err != nil, now.Kind == tree.Absent, info.IsDir() != (now.Kind == tree.Folder):
		return errChanged
	case now.Kind != tree.Folder && info.ModTime().UnixNano() != now.Modified, now.Kind == tree.File && info.Size() != now.Size:
		return errChanged
	}
	return nil
}

// needsRemoval reports whether what is there must go first, because no rename could replace it.
func needsRemoval(step Step) bool {
	return step.Now.Kind != tree.Absent && (step.Want.Kind == tree.Absent ||
		(step.Now.Kind == tree.Folder) != (step.Want.Kind == tree.Folder) ||
		runtime.GOOS == "windows" && (step.Now.Kind.IsLink() || step.Want.Kind.IsLink())) // There a link may be a folder.
}

func (w *writer) clear(t task) error {
	if !needsRemoval(*t.Step) {
		return nil
	}
	dir, name, err := w.enter(t.Path)
	if err == nil {
		err = expect(dir, name, t.Now)
	}
	if err != nil {
		return err
	}
	err = w.onceFree(func() error { return dir.Remove(name) })
	if errors.Is(err, fs.ErrExist) && t.Want.Kind == tree.Absent {
		return nil // The folder holds something that checkpoints do not list, such as a socket.
	}
	return err
}

func (w *writer) create(t task) error {
	if t.Want.Kind == tree.Absent || t.Want.Kind == tree.Folder && t.Now.Kind == tree.Folder {
		return nil
	}
	dir, name, err := w.enter(t.Path)
	if err != nil {
		return err
	}
	if t.Want.Kind == tree.Folder {
		return w.Gate.Do(func() error { return makeFolder(dir, name, t.Want) })
	}
	now := t.Now
	if needsRemoval(*t.Step) {
		now = tree.Meta{}
	}
	err = w.stage(dir, tempName, t)
	if err == nil {
		err = w.replace(dir, tempName, name, now)
	}
	if err != nil {
		w.discard(dir, tempName)
	}
	return err
}

// stage writes what a task wants under a temporary name.
func (w *writer) stage(dir *os.Root, temp string, t task) error {
	err := w.writeTemp(dir, temp, t)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := w.Gate.Do(func() error { return dir.Remove(temp) }); err != nil {
		return err
	}
	return w.writeTemp(dir, temp, t)
}

func (w *writer) replace(dir *os.Root, temp, name string, now tree.Meta) error {
	err := expect(dir, name, now)
	if err == nil && runtime.GOOS == "windows" && now.Kind == tree.File && now.Mode&0o200 == 0 {
		err = dir.Chmod(name, 0o666) // Windows does not replace a read-only file.
	}
	if err != nil {
		return err
	}
	return w.onceFree(func() error { return dir.Rename(temp, name) })
}

// onceFree tries a rename or a removal again while a program has the file open, as a virus scanner has each new one for a moment.
func (w *writer) onceFree(change func() error) error {
	const pause, mostForOne, mostForAll = 20 * time.Millisecond, time.Second, 30 * time.Second
	err := w.Gate.Do(change)
	for waited := time.Duration(0); isBusy(err) && waited < mostForOne && w.waited < mostForAll; waited += pause {
		time.Sleep(pause)
		w.waited += pause
		err = w.Gate.Do(change)
	}
	if isBusy(err) {
		return fmt.Errorf("a program may be running it or have it open; close that, and undo again (%w)", err)
	}
	return err
}

// discard may fail, since the next attempt clears the name too.
func (w *writer) discard(dir *os.Root, temp string) {
	_ = w.Gate.Do(func() error { return dir.Remove(temp) })
}

// makeFolder leaves the folder writable until finishFolder.
func makeFolder(dir *os.Root, name string, want tree.Meta) error {
	err := dir.Mkdir(name, 0o700)
	if err == nil {
		_ = dir.Chmod(name, FileMode(want.Mode|0o700)) // Not every file system keeps modes.
	}
	return err
}

func (w *writer) writeTemp(dir *os.Root, temp string, t task) error {
	if t.Want.Kind != tree.File {
		return w.Gate.Do(func() error { return w.writeLink(dir, temp, t.Want) })
	}
	var file *os.File
	err := w.Gate.Do(func() (err error) {
		file, err = dir.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	if err != nil {
		return err
	}
	err = w.Gate.Do(func() error {
		if content, isMade := t.unit.contents[t.Path]; isMade {
			_, err := file.Write(content)
			return err
		}
		return w.Reader.Copy(file, t.Want)
	})
	keepTime := w.keepTimes || isCompiled(t.Path, file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return w.setAttributes(dir, temp, t.Want, keepTime)
}

func (w *writer) writeLink(dir *os.Root, temp string, want tree.Meta) error {
	target, err := w.Reader.Content(want)
	if err != nil {
		return err
	}
	if want.Kind == tree.Junction {
		err = disk.MakeJunction(dir, temp, string(target))
	} else {
		err = explainLink(dir.Symlink(string(target), temp))
	}
	if err == nil && w.keepTimes {
		_ = disk.SetLinkTime(dir, temp, want.Modified) // Not every file system keeps one.
	}
	return err
}

func (w *writer) finishFolder(step task) error {
	if step.Want.Kind != tree.Folder {
		return nil
	}
	dir, name, err := w.enter(step.Path)
	if err == nil {
		err = expect(dir, name, step.Want)
	}
	if err != nil {
		return err
	}
	return w.setAttributes(dir, name, step.Want, w.keepTimes)
}

// setAttributes puts up with a disk that keeps no modes or times, since the content matters more.
func (w *writer) setAttributes(dir *os.Root, name string, want tree.Meta, keepTime bool) error {
	return w.Gate.Do(func() error {
		if keepTime && want.Modified != 0 {
			_ = dir.Chtimes(name, time.Time{}, time.Unix(0, want.Modified))
		}
		_ = dir.Chmod(name, FileMode(want.Mode))
		return nil
	})
}

// FileMode turns Unix permission bits into Go's.
func FileMode(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits) & fs.ModePerm
	for bit, flag := range map[uint32]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky} {
		if bits&bit != 0 {
			mode |= flag
		}
	}
	return mode
}
