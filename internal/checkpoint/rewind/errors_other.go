//go:build !windows

package rewind

import (
	"errors"
	"syscall"
)

// isBusy reports whether a rename or a removal failed because the file is in use, as it may be on a disk that Windows shares.
func isBusy(err error) bool { return errors.Is(err, syscall.EBUSY) }

func explainLink(err error) error { return err }
