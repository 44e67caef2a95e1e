package disk

import (
	"io"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	// Without FILE_SHARE_DELETE, reading a file would make the agent's delete fail.
	shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	// These open a link itself, and leave a placeholder in the cloud.
	asItIs = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT | windows.FILE_FLAG_OPEN_NO_RECALL

	inCloud = windows.FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS | windows.FILE_ATTRIBUTE_RECALL_ON_OPEN | windows.FILE_ATTRIBUTE_OFFLINE

	nameSurrogate = 0x20000000 // the bit of a reparse tag that marks a link of any kind
	socketTag     = 0x80000023
	ticksTo1970   = 116444736000000000
)

// Dir is a folder, known by its path in the form that allows any length and any name.
type Dir struct{ path string }

// OpenDir opens a folder by its path, which must not end in a link.
func OpenDir(path string) (Dir, error) { return checked(Dir{extended(path)}) }

// Sub opens a folder in d.
func (d Dir) Sub(name string) (Dir, error) { return checked(Dir{d.join(name)}) }

func checked(d Dir) (Dir, error) {
	info, err := d.Info()
	if err == nil && info.Type != Folder && info.Type != Placeholder {
		err = ErrReplaced
	}
	return d, err
}

func extended(path string) string {
	switch {
	case strings.HasPrefix(path, `\\?\`):
		return path
	case strings.HasPrefix(path, `\\`):
		return `\\?\UNC` + path[1:]
	}
	return `\\?\` + path
}

func (d Dir) join(name string) string { return strings.TrimSuffix(d.path, `\`) + `\` + name }

// Close does nothing: an open folder could not be renamed by the agent.
func (Dir) Close() {}

// Info describes the folder itself.
func (d Dir) Info() (Info, error) { return stat(d.path) }

// StampsFolders is false, since Windows moves a folder's times late.
func (Dir) StampsFolders() bool { return false }

// Names lists the folder.
func (d Dir) Names() ([]string, error) {
	handle, err := open(d.path, windows.GENERIC_READ, windows.FILE_FLAG_BACKUP_SEMANTICS)
	if err != nil {
		return nil, err
	}
	folder := os.NewFile(uintptr(handle), d.path)
	defer folder.Close()
	return folder.Readdirnames(0)
}

// Stat describes a name in d. It asks by handle, because a listing's sizes and times can be stale.
func (d Dir) Stat(name string) (Info, error) { return stat(d.join(name)) }

func stat(path string) (Info, error) {
	handle, err := open(path, windows.FILE_READ_ATTRIBUTES, asItIs)
	if err != nil {
		return Info{}, err
	}
	file := Reader{handle}
	defer file.Close()
	return file.Info()
}

func open(path string, access, flags uint32) (windows.Handle, error) {
	wide, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	return windows.CreateFile(wide, access, shareAll, nil, windows.OPEN_EXISTING, flags, 0)
}

// Readlink returns where a link or a junction in d points.
func (d Dir) Readlink(name string) (string, error) { return os.Readlink(d.join(name)) }

// Reader is an open file.
type Reader struct{ handle windows.Handle }

// Open opens a file in d for reading. Reparse points stay in force, since compressed and deduplicated files need them.
func (d Dir) Open(name string) (Reader, error) {
	if info, err := d.Stat(name); err == nil && info.Type != File {
		return Reader{}, ErrReplaced
	}
	handle, err := open(d.join(name), windows.GENERIC_READ, windows.FILE_FLAG_SEQUENTIAL_SCAN|windows.FILE_FLAG_OPEN_NO_RECALL)
	return Reader{handle}, err
}

// Close releases the file.
func (r Reader) Close() { _ = windows.CloseHandle(r.handle) }

// SkipTo makes the next read begin at an offset.
func (r Reader) SkipTo(offset int64) error {
	_, err := windows.Seek(r.handle, offset, io.SeekStart)
	return err
}

func (r Reader) Read(p []byte) (int, error) {
	n, err := windows.Read(r.handle, p)
	if err == nil && n == 0 {
		err = io.EOF
	}
	return n, err
}

// Info describes the file as it is now.
func (r Reader) Info() (Info, error) {
	var file windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(r.handle, &file); err != nil {
		return Info{}, err
	}
	info := Info{
		Type: r.typeOf(file.FileAttributes), Mode: 0o666, Modified: file.LastWriteTime.Nanoseconds(),
		Size:  int64(file.FileSizeHigh)<<32 | int64(file.FileSizeLow),
		Inode: uint64(file.FileIndexHigh)<<32 | uint64(file.FileIndexLow),
	}
	switch {
	case info.Type == Folder:
		info.Mode = 0o777
	case file.FileAttributes&windows.FILE_ATTRIBUTE_READONLY != 0:
		info.Mode = 0o444
	}
	var basic struct{ created, accessed, written, changed, attributes int64 }
	err := windows.GetFileInformationByHandleEx(r.handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	if err == nil && basic.changed != 0 { // FAT keeps no change time.
		info.Changed = (basic.changed - ticksTo1970) * 100
	}
	return info, nil
}

func (r Reader) typeOf(attributes uint32) Type {
	var reparse struct{ attributes, tag uint32 }
	if attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 {
		err := windows.GetFileInformationByHandleEx(r.handle, windows.FileAttributeTagInfo, (*byte)(unsafe.Pointer(&reparse)), uint32(unsafe.Sizeof(reparse)))
		if err != nil {
			return Link
		}
	}
	switch {
	case reparse.tag == windows.IO_REPARSE_TAG_MOUNT_POINT:
		return Junction
	case reparse.tag&nameSurrogate != 0:
		return Link
	case reparse.tag == socketTag:
		return Special
	case attributes&inCloud != 0:
		return Placeholder
	case attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0:
		return Folder
	}
	return File
}
