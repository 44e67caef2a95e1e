package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const pathValue = "Path"

var sendMessageTimeout = windows.NewLazySystemDLL("user32.dll").NewProc("SendMessageTimeoutW")

// editPath changes the user's PATH as it is stored: with its %VARIABLES% not
// expanded, and keeping the type that says whether they will be.
func editPath(environmentKey string, edit func(list string) string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, environmentKey, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return fmt.Errorf("your PATH: %w", err)
	}
	defer key.Close()
	before, kind, err := key.GetStringValue(pathValue)
	if err != nil && !errors.Is(err, registry.ErrNotExist) {
		return fmt.Errorf("your PATH: %w", err)
	}
	switch after := edit(before); {
	case after == before:
		return nil
	case after == "":
		err = key.DeleteValue(pathValue)
	case kind == registry.SZ:
		err = key.SetStringValue(pathValue, after)
	default:
		err = key.SetExpandStringValue(pathValue, after)
	}
	if err != nil {
		return fmt.Errorf("your PATH: %w", err)
	}
	announceEnvironment()
	return nil
}

// announceEnvironment has Explorer read the environment again, for the terminals that it starts.
func announceEnvironment() {
	const broadcast, settingChange, abortIfHung, milliseconds = 0xffff, 0x1a, 0x2, 1000
	_, _, _ = sendMessageTimeout.Call(broadcast, settingChange, 0,
		uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("Environment"))), abortIfHung, milliseconds, 0)
}

// withEntry keeps the list's way of ending, so that withoutEntry gives back the very same text.
func withEntry(list, dir string) string {
	switch {
	case withoutEntry(list, dir) != list:
		return list
	case list == "":
		return dir
	case strings.HasSuffix(list, ";"):
		return list + dir + ";"
	}
	return list + ";" + dir
}

func withoutEntry(list, dir string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(list, ";"), func(entry string) bool {
		expanded, err := registry.ExpandString(strings.Trim(entry, `" `))
		return err == nil && strings.EqualFold(filepath.Clean(expanded), dir)
	}), ";")
}
