package install

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"yesman/internal/platform/desktop"
)

var (
	coCreateInstance = windows.NewLazySystemDLL("ole32.dll").NewProc("CoCreateInstance")

	shellLinkClass       = oleGUID(0x00021401)
	shellLinkInterface   = oleGUID(0x000214f9) // IShellLinkW
	persistFileInterface = oleGUID(0x0000010b) // IPersistFile
)

func oleGUID(number uint32) *windows.GUID {
	return &windows.GUID{Data1: number, Data4: [8]byte{0: 0xc0, 7: 0x46}}
}

// The places of methods in their interface's table.
const (
	queryInterface      = 0  // IUnknown
	release             = 2  // IUnknown
	setDescription      = 7  // IShellLinkW
	setWorkingDirectory = 9  // IShellLinkW
	setIconLocation     = 17 // IShellLinkW
	setPath             = 20 // IShellLinkW
	save                = 6  // IPersistFile
)

// writeShortcut calls IShellLinkW itself: the simpler WScript.Shell garbles
// paths outside the system's code page.
func writeShortcut(path, target, icon string) error {
	home, _ := os.UserHomeDir() // With none, Windows chooses.
	return desktop.WithCOM(func() error {
		var link, file *comObject
		result, _, _ := coCreateInstance.Call(uintptr(unsafe.Pointer(shellLinkClass)), 0, windows.CLSCTX_INPROC_SERVER,
			uintptr(unsafe.Pointer(shellLinkInterface)), uintptr(unsafe.Pointer(&link)))
		if err := comError(result); err != nil {
			return err
		}
		defer link.release()
		for method, text := range map[int]string{
			setPath: target, setIconLocation: icon, setDescription: "Accept the commands that Antigravity's agent proposes",
			setWorkingDirectory: home, // rather than the program's own, which could then not be deleted
		} {
			if err := link.callWithText(method, text); err != nil {
				return err
			}
		}
		result, _, _ = syscall.SyscallN(link.methods[queryInterface], uintptr(unsafe.Pointer(link)),
			uintptr(unsafe.Pointer(persistFileInterface)), uintptr(unsafe.Pointer(&file)))
		if err := comError(result); err != nil {
			return err
		}
		defer file.release()
		return file.callWithText(save, path)
	})
}

type comObject struct{ methods *[setPath + 1]uintptr }

// callWithText also passes a zero: the icon's index for SetIconLocation, and
// "do not remember the name" for Save. The other methods do not look at it.
func (o *comObject) callWithText(method int, text string) error {
	wide, err := windows.UTF16PtrFromString(text)
	if err != nil {
		return err
	}
	result, _, _ := syscall.SyscallN(o.methods[method], uintptr(unsafe.Pointer(o)), uintptr(unsafe.Pointer(wide)), 0)
	return comError(result)
}

func (o *comObject) release() {
	_, _, _ = syscall.SyscallN(o.methods[release], uintptr(unsafe.Pointer(o)))
}

func comError(result uintptr) error {
	if int32(result) < 0 {
		return fmt.Errorf("%w (0x%08x)", syscall.Errno(uint32(result)), uint32(result))
	}
	return nil
}
