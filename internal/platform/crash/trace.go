package crash

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
)

// maxTrace is enough for the goroutine that failed, which comes first.
const maxTrace = 32 << 10

// KeepTrace has the runtime write a fatal panic to the file at path, since a
// program that starts at login has no terminal. It returns the start of what an
// earlier process left there, and empties the file.
func KeepTrace(path string) (earlier string, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	defer file.Close() // The runtime has its own handle.
	trace, readErr := io.ReadAll(io.LimitReader(file, maxTrace))
	_, seekErr := file.Seek(0, io.SeekStart)
	return string(trace), errors.Join(readErr, seekErr, file.Truncate(0), debug.SetCrashOutput(file, debug.CrashOptions{}))
}

// Release closes the file of [KeepTrace], which Windows could otherwise not delete.
func Release() error { return debug.SetCrashOutput(nil, debug.CrashOptions{}) }
