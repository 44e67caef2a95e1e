package files

import (
	"strings"
	"testing"

	"golang.org/x/sys/windows"
)

func TestRestrictLeavesOnlyTheOwner(t *testing.T) {
	dir := t.TempDir()
	if err := Restrict(dir); err != nil {
		t.Fatal(err)
	}
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		t.Skip("Wine takes an access list and does not keep it")
	}
	descriptor, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	// Everyone, users, signed-in users and administrators.
	for _, group := range []string{";WD)", ";BU)", ";AU)", ";BA)"} {
		if strings.Contains(descriptor.String(), group) {
			t.Errorf("the access list is %s", descriptor)
		}
	}
}
