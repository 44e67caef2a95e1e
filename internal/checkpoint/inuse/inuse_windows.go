package inuse

import (
	"context"
	"errors"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	restartManager    = windows.NewLazySystemDLL("rstrtmgr.dll")
	startSession      = restartManager.NewProc("RmStartSession")
	registerResources = restartManager.NewProc("RmRegisterResources")
	getList           = restartManager.NewProc("RmGetList")
	endSession        = restartManager.NewProc("RmEndSession")
)

// processInfo is RM_PROCESS_INFO.
type processInfo struct {
	pid uint32
	_   windows.Filetime
	app [256]uint16
	_   [64]uint16 // the service's name
	_   [4]uint32  // the type, the status, the session, and whether it can be restarted
}

// Writers takes real paths. The Restart Manager names the program, and is asked only about a file that is open.
func Writers(ctx context.Context, paths []string) map[string]string {
	writers := map[string]string{}
	for _, path := range paths {
		if ctx.Err() == nil && isOpenForWriting(path) {
			writers[path] = userOf(path)
		}
	}
	return writers
}

// isOpenForWriting opens a file without sharing it with writers, which fails if there is one.
func isOpenForWriting(path string) bool {
	if rest, isRemote := strings.CutPrefix(path, `\\`); isRemote {
		path = `UNC\` + rest
	}
	name, err := windows.UTF16PtrFromString(`\\?\` + path)
	if err != nil {
		return false
	}
	file, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_OPEN_REPARSE_POINT|windows.FILE_FLAG_OPEN_NO_RECALL, 0)
	if err == nil {
		_ = windows.CloseHandle(file)
	}
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}

func userOf(path string) string {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil || restartManager.Load() != nil {
		return unknown
	}
	var session uint32
	var key [33]uint16
	if failed, _, _ := startSession.Call(uintptr(unsafe.Pointer(&session)), 0, uintptr(unsafe.Pointer(&key[0]))); failed != 0 {
		return unknown
	}
	defer func() { _, _, _ = endSession.Call(uintptr(session)) }()
	if failed, _, _ := registerResources.Call(uintptr(session), 1, uintptr(unsafe.Pointer(&name)), 0, 0, 0, 0); failed != 0 {
		return unknown
	}
	var users [32]processInfo
	var needed, reasons uint32
	count := uint32(len(users))
	failed, _, _ := getList.Call(uintptr(session), uintptr(unsafe.Pointer(&needed)), uintptr(unsafe.Pointer(&count)),
		uintptr(unsafe.Pointer(&users[0])), uintptr(unsafe.Pointer(&reasons)))
	if failed != 0 || count == 0 {
		return unknown
	}
	return program(windows.UTF16ToString(users[0].app[:]), int(users[0].pid))
}
