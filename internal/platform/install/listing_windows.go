package install

import (
	"errors"
	"fmt"

	"golang.org/x/sys/windows/registry"
)

// writeListing makes the entry in Settings > Apps > Installed apps.
func writeListing(path string, folder programFolder, version string, contents files) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.SET_VALUE)
	if err != nil {
		return fmt.Errorf("the Installed apps entry: %w", err)
	}
	defer key.Close()
	size := 0
	for _, content := range contents {
		size += len(content)
	}
	return errors.Join(
		key.SetStringValue("DisplayName", "YesMan"),
		key.SetStringValue("DisplayVersion", version),
		key.SetStringValue("DisplayIcon", folder.file(iconName)),
		key.SetStringValue("Publisher", "The YesMan authors"),
		key.SetStringValue("InstallLocation", folder.path),
		key.SetStringValue("UninstallString", `"`+folder.file(windowlessName)+`" uninstall`),
		key.SetStringValue("QuietUninstallString", `"`+folder.file(consoleName)+`" uninstall`),
		key.SetDWordValue("EstimatedSize", uint32(size/1024)),
		key.SetDWordValue("NoModify", 1),
		key.SetDWordValue("NoRepair", 1),
	)
}

func keyExists(path string) bool {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.QUERY_VALUE)
	return err == nil && key.Close() == nil
}

func deleteKey(path string) error {
	if err := unlessMissing(registry.DeleteKey(registry.CURRENT_USER, path)); err != nil {
		return fmt.Errorf(`the key HKCU\%s: %w`, path, err)
	}
	return nil
}
