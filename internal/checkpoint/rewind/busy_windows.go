package rewind

import (
	"errors"

	"golang.org/x/sys/windows"
)

// isBusy reports whether a rename or a removal may have failed because the file is open or running.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
