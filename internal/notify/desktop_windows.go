package notify

import (
	"context"
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/windows/registry"

	"yesman/assets"
	"yesman/internal/desktop"
)

func show(raise raiser, m Message) error {
	title, body := inertInToast(m.Title), inertInToast(m.Body)
	// beeep saves the icon in one of these folders, and does not escape its path either.
	if cache, _ := os.UserCacheDir(); strings.ContainsAny(cache+os.TempDir(), "&$`") {
		return unlessFallbackWorked(raise(title, body, ""))
	}
	return unlessFallbackWorked(raise(title, body, assets.AppPNG()))
}

// unlessFallbackWorked reads beeep's error, which joins COM's to that of the
// PowerShell fallback. With only one of the two, the toast was shown.
func unlessFallbackWorked(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && len(joined.Unwrap()) == 1 {
		return nil
	}
	return err
}

// Check names the notification server, and shows nothing.
func Check(context.Context) (server string, err error) {
	if err := desktop.Check(); err != nil {
		return "", err
	}
	if isSwitchedOff(`PushNotifications`, "ToastEnabled") || isSwitchedOff(`Notifications\Settings\`+appName, "Enabled") {
		return "", errors.New("notifications are switched off; allow them in Settings > System > Notifications")
	}
	return "Windows notifications", nil
}

func isSwitchedOff(path, name string) bool {
	key, err := registry.OpenKey(registry.CURRENT_USER, `Software\Microsoft\Windows\CurrentVersion\`+path, registry.QUERY_VALUE)
	if err != nil {
		return false
	}
	defer key.Close()
	value, _, err := key.GetIntegerValue(name)
	return err == nil && value == 0
}
