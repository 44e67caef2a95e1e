package notify

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"yesman/internal/platform/com"
)

const (
	appIDsKey  = `Software\Classes\AppUserModelId\`
	classesKey = `Software\Classes\CLSID\`
)

// alertsApp is the application that Windows files toasts with buttons under.
type alertsApp struct {
	id, name  string
	activator windows.GUID // the COM class that hears of clicks
}

var (
	realAlerts = alertsApp{"YesMan.Alerts", "YesMan alerts", com.GUID("{A67A1A65-BBA7-4FE8-AFAE-A46500B3525D}")}
	demoAlerts = alertsApp{"YesMan.Demo", "YesMan demo", com.GUID("{0A678C4A-8DE2-4F03-B25C-73DF68599EC4}")}
)

// register runs at each start, since a program that was only unpacked has no installer.
func (a alertsApp) register(iconFile string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return errors.Join(
		setValue(appIDsKey+a.id, "DisplayName", a.name),
		setValue(appIDsKey+a.id, "IconUri", iconFile),
		setValue(appIDsKey+a.id, "CustomActivator", a.activator.String()),
		// Windows runs this, with -Embedding added, for a toast that outlived YesMan.
		// Such a click must not start anything that accepts commands.
		setValue(a.serverKey(), "", `"`+program+`" help --`),
	)
}

func (a alertsApp) serverKey() string { return classesKey + a.activator.String() + `\LocalServer32` }

func (a alertsApp) unregister() error {
	return errors.Join(deleteKey(appIDsKey+a.id), deleteKey(a.serverKey()), deleteKey(classesKey+a.activator.String()))
}

// Unregister removes the registry keys that toasts with buttons need. YesMan writes them when it starts.
func Unregister() error { return errors.Join(realAlerts.unregister(), demoAlerts.unregister()) }

func setValue(path, name, value string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return key.SetStringValue(name, value)
}

func deleteKey(path string) error {
	if err := registry.DeleteKey(registry.CURRENT_USER, path); err != nil && !errors.Is(err, registry.ErrNotExist) {
		return fmt.Errorf(`cannot remove HKCU\%s: %w`, path, err)
	}
	return nil
}

func areToastsSwitchedOff() bool {
	return isZero(`PushNotifications`, "ToastEnabled") ||
		isZero(`Notifications\Settings\`+appName, "Enabled") || isZero(`Notifications\Settings\`+realAlerts.id, "Enabled")
}

func isZero(path, name string) bool {
	key, err := registry.OpenKey(registry.CURRENT_USER, `Software\Microsoft\Windows\CurrentVersion\`+path, registry.QUERY_VALUE)
	if err != nil {
		return false
	}
	defer key.Close()
	value, _, err := key.GetIntegerValue(name)
	return err == nil && value == 0
}
