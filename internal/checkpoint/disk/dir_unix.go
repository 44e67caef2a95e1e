//go:build unix

package disk

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Dir is an open folder. Names are looked up in it directly, which is faster
// than by path and cannot be led astray by a link.
type Dir struct{ fd int }

// OpenDir opens a folder by its path, which must not end in a link.
func OpenDir(path string) (Dir, error) { return Dir{unix.AT_FDCWD}.Sub(path) }

// Sub opens a folder in d.
func (d Dir) Sub(name string) (Dir, error) {
	fd, err := d.open(name, unix.O_DIRECTORY)
	return Dir{fd}, err
}

func (d Dir) open(name string, flags int) (int, error) {
	fd, err := uninterrupted(func() (int, error) {
		return unix.Openat(d.fd, name, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	})
	if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR) {
		err = ErrReplaced
	}
	return fd, err
}

// Close releases the folder.
func (d Dir) Close() { _ = unix.Close(d.fd) }

// Info describes the folder itself.
func (d Dir) Info() (Info, error) { return Reader(d).Info() }

var direntBuffers = sync.Pool{New: func() any { return new([16 << 10]byte) }}

// Names lists the folder, once.
func (d Dir) Names() (names []string, err error) {
	buffer := direntBuffers.Get().(*[16 << 10]byte)
	defer direntBuffers.Put(buffer)
	for {
		n, err := uninterrupted(func() (int, error) { return unix.ReadDirent(d.fd, buffer[:]) })
		if err != nil || n <= 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}

// Stat describes a name in d.
func (d Dir) Stat(name string) (Info, error) {
	var stat unix.Stat_t
	_, err := uninterrupted(func() (int, error) { return 0, unix.Fstatat(d.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
	return infoOf(&stat), err
}

// Readlink returns where a link in d points.
func (d Dir) Readlink(name string) (string, error) {
	var target [unix.PathMax]byte
	n, err := uninterrupted(func() (int, error) { return unix.Readlinkat(d.fd, name, target[:]) })
	return string(target[:max(n, 0)]), err
}

// Reader is an open file.
type Reader struct{ fd int }

// Open opens a file in d for reading.
func (d Dir) Open(name string) (Reader, error) {
	fd, err := d.open(name, 0)
	return Reader{fd}, err
}

// Close releases the file.
func (r Reader) Close() { _ = unix.Close(r.fd) }

// Info describes the file as it is now.
func (r Reader) Info() (Info, error) {
	var stat unix.Stat_t
	_, err := uninterrupted(func() (int, error) { return 0, unix.Fstat(r.fd, &stat) })
	return infoOf(&stat), err
}

// SkipTo makes the next read begin at an offset.
func (r Reader) SkipTo(offset int64) error {
	_, err := unix.Seek(r.fd, offset, io.SeekStart)
	return err
}

func (r Reader) Read(p []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return unix.Read(r.fd, p) })
	if err == nil && n == 0 {
		err = io.EOF
	}
	return max(n, 0), err
}

// uninterrupted repeats a call that a signal cut short, as happens on network and FUSE disks.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err != syscall.EINTR { //nolint:errorlint // System calls return bare numbers.
			return n, err
		}
	}
}

func infoOf(stat *unix.Stat_t) Info {
	//nolint:unconvert,nolintlint // Some fields are narrower on macOS.
	info := Info{
		Mode: uint32(stat.Mode & 0o7777), Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(),
		Inode: stat.Ino, Device: uint64(stat.Dev),
	}
	switch format := stat.Mode & unix.S_IFMT; {
	case isPlaceholder(stat):
		info.Type = Placeholder
	case format == unix.S_IFREG:
		info.Type = File
	case format == unix.S_IFDIR:
		info.Type = Folder
	case format == unix.S_IFLNK:
		info.Type = Link
	}
	return info
}

// SetLinkTime sets the modification time of a link itself.
func SetLinkTime(parent *os.Root, name string, modified int64) error {
	dir, err := parent.Open(".")
	if err != nil {
		return err
	}
	defer dir.Close()
	moment := unix.NsecToTimespec(modified)
	return unix.UtimesNanoAt(int(dir.Fd()), name, []unix.Timespec{moment, moment}, unix.AT_SYMLINK_NOFOLLOW)
}

// MakeJunction makes a link, the nearest thing to a junction on this system.
func MakeJunction(parent *os.Root, name, target string) error { return parent.Symlink(target, name) }

// Free returns how many more bytes the user may write to the disk that holds path.
func Free(path string) (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(path, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), err //nolint:unconvert,nolintlint // The size is narrower on macOS.
}
