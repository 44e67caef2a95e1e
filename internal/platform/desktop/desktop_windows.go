package desktop

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"yesman/internal/platform/com"
)

var assocQueryString = windows.NewLazySystemDLL("shlwapi.dll").NewProc("AssocQueryStringW")

// Check returns nil if there is a desktop session to put a tray in.
func Check() error {
	var session uint32
	if err := windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session); err == nil && session == 0 {
		return errors.New("this session has no desktop, as in a service or over SSH; start YesMan from the desktop")
	}
	return nil
}

// HideWindow keeps cmd from opening a console. Windows of its own still show.
func HideWindow(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NO_WINDOW
}

// StartDetached starts a program that has no console and outlives this one.
func StartDetached(program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, _ = os.UserHomeDir() // A program's current folder cannot be deleted.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

func browse(address string) error { return shellOpen(address) }

func edit(path string) error {
	if isAssociated(filepath.Ext(path)) && shellOpen(path) == nil {
		return nil
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	return StartDetached(filepath.Join(system, "notepad.exe"), path)
}

// isAssociated reports whether a program claims the extension. Opening a file
// that none claims asks the person to pick one.
func isAssociated(extension string) bool {
	const ignoreUnknown, queryCommand = 0x400, 1 // ASSOCF_INIT_IGNOREUNKNOWN, ASSOCSTR_COMMAND
	name, err := windows.UTF16PtrFromString(extension)
	if err != nil {
		return false
	}
	var length uint32
	result, _, _ := assocQueryString.Call(ignoreUnknown, queryCommand,
		uintptr(unsafe.Pointer(name)), 0, 0, uintptr(unsafe.Pointer(&length)))
	return int32(result) >= 0
}

func shellOpen(target string) error {
	file, err := windows.UTF16PtrFromString(target)
	if err != nil {
		return err
	}
	// The shell may hand the work to an extension.
	return com.InApartment(func() error { return windows.ShellExecute(0, nil, file, nil, nil, windows.SW_SHOWNORMAL) })
}
