package desktop

import (
	"context"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	createWindow    = windows.NewLazySystemDLL("user32.dll").NewProc("CreateWindowExW")
	destroyWindow   = windows.NewLazySystemDLL("user32.dll").NewProc("DestroyWindow")
	shellNotifyIcon = windows.NewLazySystemDLL("shell32.dll").NewProc("Shell_NotifyIconW")
)

// WaitForPanel waits until the taskbar takes icons, which at login may be some
// time after its window exists. systray gives up at the first refusal.
func WaitForPanel(ctx context.Context) error {
	for !panelTakesIcons() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("the taskbar did not appear: %w", ctx.Err())
		case <-time.After(250 * time.Millisecond):
		}
	}
	return nil
}

// notifyIconData is NOTIFYICONDATAW.
type notifyIconData struct {
	size             uint32
	window           uintptr
	id, flags, _     uint32
	_                uintptr
	_                [128]uint16
	state, stateMask uint32
	_                [256 + 2 + 64 + 2 + 8]uint16 // a balloon's text, time, title and flags, and a GUID
	_                uintptr
}

// panelTakesIcons adds a hidden icon, and takes it away again.
func panelTakesIcons() bool {
	const (
		add, remove      = 0, 2 // NIM_ADD, NIM_DELETE
		hasState, hidden = 8, 1 // NIF_STATE, NIS_HIDDEN
		// Windows lists icons in its settings by program and id, so this one has systray's id.
		systrayID = 100
	)
	runtime.LockOSThread() // A window belongs to its thread.
	defer runtime.UnlockOSThread()
	window, _, _ := createWindow.Call(0, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("STATIC"))), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	if window == 0 {
		return false
	}
	icon := notifyIconData{window: window, id: systrayID, flags: hasState, state: hidden, stateMask: hidden}
	icon.size = uint32(unsafe.Sizeof(icon))
	added, _, _ := shellNotifyIcon.Call(add, uintptr(unsafe.Pointer(&icon)))
	_, _, _ = shellNotifyIcon.Call(remove, uintptr(unsafe.Pointer(&icon))) // An add that timed out may still land.
	_, _, _ = destroyWindow.Call(window)
	return added != 0
}
