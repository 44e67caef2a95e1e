package tray

import (
	"context"
	"errors"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// readyPatience is well over the four seconds that Windows gives the taskbar to take an icon.
const readyPatience = 10 * time.Second

var (
	findWindow      = windows.NewLazySystemDLL("user32.dll").NewProc("FindWindowExW")
	postMessage     = windows.NewLazySystemDLL("user32.dll").NewProc("PostMessageW")
	registerMessage = windows.NewLazySystemDLL("user32.dll").NewProc("RegisterWindowMessageW")
)

// keepIcon covers the two ways in which systray goes on with no icon. When the
// taskbar refuses it, systray never gets ready, and never returns. When a
// shutdown begins, it drops the icon and says that it has exited, even if the
// shutdown is then called off.
func keepIcon(ctx context.Context, ready, exited <-chan struct{}, fail func(error)) {
	select {
	case <-ready:
	case <-time.After(readyPatience):
		fail(errors.New("the taskbar refused it; restart YesMan to try again"))
		return
	}
	select {
	case <-exited:
	case <-ctx.Done():
	}
	for { // It says so only the first time. Adding an icon that is there does nothing.
		select {
		case <-ctx.Done():
			return
		case <-time.After(refreshInterval):
			addIconAgain()
		}
	}
}

// addIconAgain tells this process's systray that the taskbar is new.
func addIconAgain() {
	message, _, _ := registerMessage.Call(uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("TaskbarCreated"))))
	if window := iconWindow(); window != 0 {
		_, _, _ = postMessage.Call(window, message, 0, 0)
	}
}

// iconWindow is the hidden window that owns this process's icon, or 0.
func iconWindow() uintptr {
	class := windows.StringToUTF16Ptr("SystrayClass")
	for window := uintptr(0); ; {
		window, _, _ = findWindow.Call(0, window, uintptr(unsafe.Pointer(class)), 0)
		if window == 0 {
			return 0
		}
		var owner uint32
		if _, err := windows.GetWindowThreadProcessId(windows.HWND(window), &owner); err == nil && owner == windows.GetCurrentProcessId() {
			return window
		}
	}
}
