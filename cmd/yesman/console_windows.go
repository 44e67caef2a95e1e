package main

import (
	"io"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"yesman/internal/platform/desktop"
)

var getConsoleProcessList = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetConsoleProcessList")

// leaveConsole reports whether this was a double-click, and the app has been
// started again with no console. FreeConsole would not do: Windows Terminal
// keeps its window until the process ends.
func leaveConsole() bool {
	if len(os.Args) > 1 || consoleUsers() != 1 || isRedirected(os.Stdout) || desktop.Check() != nil {
		return false
	}
	program, err := os.Executable()
	return err == nil && desktop.StartDetached(program) == nil
}

// consoleUsers counts the processes at this one's console, of which a shell would be one.
func consoleUsers() int {
	var first uint32
	count, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&first)), 1)
	return int(count)
}

func isRedirected(stream *os.File) bool {
	kind, _ := windows.GetFileType(windows.Handle(stream.Fd()))
	return kind == windows.FILE_TYPE_DISK || kind == windows.FILE_TYPE_PIPE
}

// orDialog returns stream, unless nobody could read it, as in yesmanw.exe.
func orDialog(stream io.Writer) io.Writer {
	if consoleUsers() > 0 || isRedirected(os.Stdout) || isRedirected(os.Stderr) || desktop.Check() != nil {
		return stream
	}
	return dialog{}
}

// dialog shows each write in a message box, and waits until that is closed.
type dialog struct{}

func (dialog) Write(message []byte) (int, error) {
	text, isError := strings.CutPrefix(strings.TrimSpace(string(message)), errorPrefix)
	style := uint32(windows.MB_ICONINFORMATION)
	if isError {
		style = windows.MB_ICONWARNING
	}
	wide, err := windows.UTF16PtrFromString(text)
	if err == nil {
		_, err = windows.MessageBox(0, wide, windows.StringToUTF16Ptr("YesMan"), style|windows.MB_SETFOREGROUND)
	}
	return len(message), err
}

// endProcess skips the clean-up of DLLs. In that, COM may release what a
// notification has registered, and so call back into Go as it exits, and hang.
func endProcess(status int) {
	_ = windows.TerminateProcess(windows.CurrentProcess(), uint32(status))
	os.Exit(status)
}
