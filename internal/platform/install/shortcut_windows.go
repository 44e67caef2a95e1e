package install

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"yesman/internal/platform/com"
)

var (
	shellLinkClass       = com.GUID("{00021401-0000-0000-C000-000000000046}")
	shellLinkInterface   = com.GUID("{000214F9-0000-0000-C000-000000000046}") // IShellLinkW
	persistFileInterface = com.GUID("{0000010B-0000-0000-C000-000000000046}") // IPersistFile
)

// The places of methods in their interface's table.
const (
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
	return com.InApartment(func() error {
		return com.WithScope(func(s *com.Scope) {
			link := s.Instance(shellLinkClass, shellLinkInterface, windows.CLSCTX_INPROC_SERVER)
			callWithText(s, link, setPath, target)
			callWithText(s, link, setIconLocation, icon)
			callWithText(s, link, setDescription, "Let a coding agent work overnight, guarded and with undo")
			// The program's own folder could not be deleted while it is the working directory.
			callWithText(s, link, setWorkingDirectory, home)
			callWithText(s, s.As(link, persistFileInterface), save, path)
		})
	})
}

// callWithText also passes a zero: the icon's index for SetIconLocation, and
// "do not remember the name" for Save. The other methods do not look at it.
func callWithText(s *com.Scope, o *com.Object, method int, text string) {
	s.Call(o, method, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(text))), 0)
}
