package rewind

import (
	"errors"
	"fmt"

	"golang.org/x/sys/windows"
)

// isBusy reports whether a rename or a removal may have failed because the file is open or running.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// explainLink adds to the error from making a symbolic link what the person can do.
func explainLink(err error) error {
	if errors.Is(err, windows.ERROR_PRIVILEGE_NOT_HELD) {
		return fmt.Errorf("a symbolic link needs Developer Mode or an administrator (%w)", err)
	}
	return err
}
