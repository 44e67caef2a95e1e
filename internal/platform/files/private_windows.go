package files

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/windows"
)

// Restrict gives path an access list with the current user alone on it. Windows
// ignores a file's mode, and outside the profile an inherited list lets everyone in.
func Restrict(path string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	// Protected from inheritance; full access, which a folder passes on to what is in it.
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	err = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
	if err == nil || errors.Is(err, errors.ErrUnsupported) { // FAT has no access lists.
		return nil
	}
	return &fs.PathError{Op: "restrict", Path: path, Err: err}
}
