package paths

import (
	"io/fs"
	"strings"

	"golang.org/x/sys/windows"
)

// Real returns where an existing path of this computer leads. Unlike
// filepath.EvalSymlinks, it also follows junctions and subst drives.
func Real(p string) (string, error) {
	final, err := finalPath(p)
	if err != nil {
		return "", &fs.PathError{Op: "resolve", Path: p, Err: err}
	}
	if share, isShare := strings.CutPrefix(final, `\\?\UNC\`); isShare {
		return `\\` + share, nil
	}
	return strings.TrimPrefix(final, `\\?\`), nil
}

func finalPath(p string) (string, error) {
	name, err := windows.UTF16PtrFromString(p)
	if err != nil {
		return "", err
	}
	// Asking for no access leaves a cloud placeholder where it is, and gets in nobody's way.
	handle, err := windows.CreateFile(name, 0, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE,
		nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	for size := uint32(windows.MAX_PATH); ; {
		buffer := make([]uint16, size)
		needed, err := windows.GetFinalPathNameByHandle(handle, &buffer[0], size, 0)
		if err != nil || needed < size {
			return windows.UTF16ToString(buffer), err
		}
		size = needed + 1
	}
}
