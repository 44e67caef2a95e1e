package desktop

import (
	"errors"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

var shellNotifyIcon = windows.NewLazySystemDLL("shell32.dll").NewProc("Shell_NotifyIconW")

// systrayID is the id that systray gives its icon.
const systrayID = 100

// notifyIcon is NOTIFYICONDATAW.
type notifyIcon struct {
	size             uint32
	window           uintptr
	id, flags, _     uint32
	_                windows.Handle
	_                [128]uint16
	state, stateMask uint32
	body             [256]uint16
	_                uint32
	title            [64]uint16
	_                uint32
	_                windows.GUID
	_                windows.Handle
}

// send reports whether the taskbar took the message about the icon.
func (i *notifyIcon) send(message uintptr) bool {
	i.size = uint32(unsafe.Sizeof(*i))
	taken, _, _ := shellNotifyIcon.Call(message, uintptr(unsafe.Pointer(i)))
	return taken != 0
}

// ShowBalloon shows a message, cut to fit, at the icon that systray keeps for a window.
func ShowBalloon(window uintptr, title, body string) error {
	const modify, hasBalloon = 1, 0x10 // NIM_MODIFY, NIF_INFO
	icon := notifyIcon{window: window, id: systrayID, flags: hasBalloon}
	// Each keeps its last unit for the closing zero.
	copy(icon.title[:len(icon.title)-1], utf16.Encode([]rune(title)))
	copy(icon.body[:len(icon.body)-1], utf16.Encode([]rune(body)))
	if !icon.send(modify) {
		return errors.New("there is no icon to show a balloon at")
	}
	return nil
}
