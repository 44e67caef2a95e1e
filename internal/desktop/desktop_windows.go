package desktop

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	findWindow       = windows.NewLazySystemDLL("user32.dll").NewProc("FindWindowW")
	assocQueryString = windows.NewLazySystemDLL("shlwapi.dll").NewProc("AssocQueryStringW")
)

// Check returns nil if there is a desktop session to put a tray in.
func Check() error {
	var session uint32
	if err := windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session); err == nil && session == 0 {
		return errors.New("this session has no desktop, as in a service or over SSH; start YesMan from the desktop")
	}
	return nil
}

// WaitForPanel waits until there is a taskbar, which at login may come after
// YesMan. An icon made before it never appears.
func WaitForPanel(ctx context.Context) error {
	taskbar := windows.StringToUTF16Ptr("Shell_TrayWnd")
	for {
		if window, _, _ := findWindow.Call(uintptr(unsafe.Pointer(taskbar)), 0); window != 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the taskbar did not appear: %w", ctx.Err())
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// HideWindow keeps cmd from opening a console. Windows of its own still show.
func HideWindow(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NO_WINDOW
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
	return launch(exec.Command(filepath.Join(system, "notepad.exe"), path))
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
	// The shell may hand the work to an extension, which needs COM on this thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = windows.CoInitializeEx(0, windows.COINIT_APARTMENTTHREADED|windows.COINIT_DISABLE_OLE1DDE)
	if err == nil || errors.Is(err, syscall.Errno(windows.S_FALSE)) {
		defer windows.CoUninitialize()
	}
	return windows.ShellExecute(0, nil, file, nil, nil, windows.SW_SHOWNORMAL)
}
