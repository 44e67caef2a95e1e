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
	createWindow  = windows.NewLazySystemDLL("user32.dll").NewProc("CreateWindowExW")
	destroyWindow = windows.NewLazySystemDLL("user32.dll").NewProc("DestroyWindow")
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

// panelTakesIcons adds a hidden icon, and takes it away again.
func panelTakesIcons() bool {
	const (
		add, remove      = 0, 2 // NIM_ADD, NIM_DELETE
		hasState, hidden = 8, 1 // NIF_STATE, NIS_HIDDEN
	)
	runtime.LockOSThread() // A window belongs to its thread.
	defer runtime.UnlockOSThread()
	window, _, _ := createWindow.Call(0, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("STATIC"))), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	if window == 0 {
		return false
	}
	// Windows lists icons in its settings by program and id, so this one has systray's id.
	icon := notifyIcon{window: window, id: systrayID, flags: hasState, state: hidden, stateMask: hidden}
	added := icon.send(add)
	icon.send(remove) // An add that timed out may still land.
	_, _, _ = destroyWindow.Call(window)
	return added
}
