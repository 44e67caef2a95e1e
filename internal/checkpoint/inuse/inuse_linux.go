package inuse

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Writers takes real paths. It looks at processes only if the kernel says that a file is open, or cannot say.
func Writers(ctx context.Context, paths []string) map[string]string {
	return writersAmong(ctx, paths, everyProcess)
}

func everyProcess() (pids []int) {
	entries, _ := os.ReadDir("/proc") // Without it, a program goes unnamed.
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func writersAmong(ctx context.Context, paths []string, processes func() []int) map[string]string {
	suspects, writers := map[string]bool{}, map[string]string{}
	for _, path := range paths {
		if ctx.Err() == nil && lease(path) != nil {
			suspects[path] = true
		}
	}
	if len(suspects) == 0 {
		return writers
	}
	for _, pid := range processes() {
		dir := filepath.Join("/proc", strconv.Itoa(pid))
		descriptors, _ := os.ReadDir(filepath.Join(dir, "fd")) // It may have ended, or be another user's.
		for _, descriptor := range descriptors {
			link := filepath.Join(dir, "fd", descriptor.Name())
			if path, _ := os.Readlink(link); suspects[path] && writers[path] == "" && isForWriting(link) {
				name, _ := os.ReadFile(filepath.Join(dir, "comm"))
				writers[path] = program(strings.TrimSpace(string(name)), pid)
			}
		}
	}
	for path := range suspects {
		if writers[path] == "" && errors.Is(lease(path), unix.EAGAIN) && isLocal(path) {
			writers[path] = unknown
		}
	}
	return writers
}

// lease takes a read lease and gives it up. The kernel refuses with EAGAIN while anybody, also
// in a container, has the file open for writing, and with another error if the file is not ours.
func lease(path string) error {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // The undo will meet the same error, and tell of it.
	}
	defer unix.Close(fd)
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		return err
	}
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	return err
}

// isLocal is false on a network's disk, which refuses a lease whenever the server has granted none.
func isLocal(path string) bool {
	var disk unix.Statfs_t
	if unix.Statfs(path, &disk) != nil {
		return false
	}
	kind := uint32(disk.Type)
	return kind != unix.NFS_SUPER_MAGIC && kind != unix.CIFS_SUPER_MAGIC && kind != unix.SMB2_SUPER_MAGIC
}

// isForWriting reads the mode of a descriptor's link, which shows how the file was opened.
func isForWriting(link string) bool {
	const ownerWrites fs.FileMode = 0o200
	info, err := os.Lstat(link)
	return err == nil && info.Mode()&ownerWrites != 0
}
