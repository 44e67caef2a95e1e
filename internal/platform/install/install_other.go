//go:build !windows

package install

import (
	"context"
	"errors"
)

// Install says what this system uses instead.
func Install(context.Context, string) (report string, err error) {
	return "", errors.New("'yesman install' is for Windows; here, use a release's package or its install.sh, or 'make install' in the source")
}

// Uninstall says what this system uses instead.
func Uninstall(context.Context) (report string, err error) {
	return "", errors.New("'yesman uninstall' is for Windows; here, use your package manager, a release's 'install.sh --uninstall', or 'make uninstall' in the source")
}
