package notify

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"yesman/internal/platform/desktop"
	"yesman/internal/platform/files"
)

// center shows toasts under two application ids. Windows keeps 20 toasts an id,
// so those with buttons have their own, where no accept can push them out.
type center struct {
	alerts             alertsApp
	appIcon, alertIcon string // files, or "" if they could not be saved
	// stopListening is nil if toasts of YesMan's own are unavailable.
	stopListening func()
	// balloon is set if the system has no toasts at all, not even for beeep.
	balloon func(title, body string) error
	// unsettled is the tag of the latest balloon that needs the person, until it is withdrawn.
	unsettled string
}

func openCenter(options DesktopOptions) *center {
	c := &center{alerts: realAlerts}
	if options.Demo {
		c.alerts = demoAlerts
	}
	if probeToasts() != nil {
		c.balloon = options.Balloon
		return c
	}
	_ = clearToasts(c.alerts.id) // Those of a YesMan that crashed. It may fail for an id that never had any.
	c.appIcon = saveIcon(options.IconFolder, "icon.png", iconPNG(false))
	c.alertIcon = saveIcon(options.IconFolder, "icon-needs-you.png", iconPNG(true))
	if errors.Join(setValue(appIDsKey+appName, "DisplayName", appName), c.alerts.register(c.appIcon)) == nil {
		c.stopListening, _ = listenForClicks(c.alerts.activator, options.Clicked) // Without it, show falls back.
	}
	return c
}

func saveIcon(folder, name string, png []byte) (file string) {
	file = filepath.Join(folder, name)
	if folder == "" || files.WriteAtomic(file, png, 0o600) != nil {
		return ""
	}
	return file
}

// show uses beeep for a plain message, and for one that cannot be shown otherwise.
func (c *center) show(m Message) error {
	if m.Tag != "" && c.stopListening != nil && c.showTagged(m) == nil {
		return nil
	}
	if c.balloon != nil && c.showBalloon(m) == nil {
		return nil
	}
	m.Title, m.Body = inertInToast(m.Title), inertInToast(m.Body)
	icon := iconPNG(m.Urgent)
	// beeep saves the icon in one of these folders, and does not escape its path either.
	if cache, _ := os.UserCacheDir(); strings.ContainsAny(cache+os.TempDir(), "&$`") {
		icon = nil
	}
	return unlessFallbackWorked(showPlain(m, icon))
}

func (c *center) showTagged(m Message) error {
	id, icon := appName, c.appIcon
	if len(m.Buttons) > 0 {
		id = c.alerts.id
	}
	if m.Urgent {
		icon = c.alertIcon
	}
	content, err := toastXML(m, icon)
	if err != nil {
		return err
	}
	return showToast(id, m.Tag, content)
}

// showBalloon keeps accepts back while the person is needed, because each balloon replaces the last.
func (c *center) showBalloon(m Message) error {
	if m.Followed {
		c.unsettled = m.Tag
	} else if m.Tag == acceptsTag && c.unsettled != "" {
		return nil
	}
	return c.balloon(m.Title, m.Body)
}

func (c *center) withdraw(tag string) error {
	if tag == c.unsettled {
		c.unsettled = ""
	}
	if c.stopListening == nil {
		return nil
	}
	return removeToast(c.alerts.id, tag)
}

func (c *center) close() {
	if c.stopListening != nil {
		_ = clearToasts(c.alerts.id) // The next start tries again.
		c.stopListening()
	}
	if c.alerts == demoAlerts {
		_ = c.alerts.unregister() // Uninstalling tries again.
	}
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
	if areToastsSwitchedOff() {
		return "", errors.New("notifications are switched off; allow them in Settings > System > Notifications")
	}
	if err := probeToasts(); err != nil {
		return "balloons at the tray icon, as there are no toasts (" + err.Error() + ")", nil //nolint:nilerr // Balloons will do.
	}
	return "Windows notifications", nil
}
