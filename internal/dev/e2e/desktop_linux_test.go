package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yesman/assets"
	"yesman/internal/platform/desktop/desktoptest"
)

// desktop is a world with a panel, a notification server, and a stand-in for
// the program that opens files and addresses.
type desktop struct {
	*world
	*desktoptest.Session
	opened string // the file that lists what was opened
}

func desktopScenario(t *testing.T, play func(*desktop)) {
	t.Helper()
	scenario(t, func(w *world) {
		d := &desktop{w, desktoptest.Start(t), filepath.Join(w.root, "opened")}
		opener := w.script("xdg-open", `echo "$1" >> '`+d.opened+`'`)
		w.env = append(append(w.env, d.Environ()...), "PATH="+filepath.Dir(opener))
		w.Cleanup(func() { w.note("notifications", fmt.Sprintf("%+v\n", d.Notifications())) })
		play(d)
	})
}

// script writes a stand-in program, and returns its path.
func (w *world) script(name, body string) string {
	w.Helper()
	path := filepath.Join(w.mkdir("bin"), name)
	w.must(os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

// startTray starts the app as a login does, and waits for its menu.
func (d *desktop) startTray() *app {
	d.Helper()
	a := d.start()
	d.awaitItem("Quit")
	return a
}

func (d *desktop) awaitMenu(what string, happened func(desktoptest.Menu) bool) {
	d.Helper()
	d.eventually(what, func() bool {
		menu := d.Menu()
		d.note("menu", menu.String())
		return happened(menu)
	})
}

func (d *desktop) awaitItem(labelPath ...string) {
	d.Helper()
	d.awaitMenu(fmt.Sprintf("the menu has %q", labelPath), func(menu desktoptest.Menu) bool {
		_, found := menu.Find(labelPath...)
		return found
	})
}

func (d *desktop) awaitNoItem(label string) {
	d.Helper()
	d.awaitMenu("the menu lacks "+label, func(menu desktoptest.Menu) bool {
		_, found := menu.Find(label)
		return len(menu) > 0 && !found
	})
}

func (d *desktop) awaitChecked(checked bool, labelPath ...string) {
	d.Helper()
	d.awaitMenu(fmt.Sprintf("the tick of %q is %t", labelPath, checked), func(menu desktoptest.Menu) bool {
		item, found := menu.Find(labelPath...)
		return found && item.Checked == checked
	})
}

func (d *desktop) awaitIcon(icon assets.Icon, tooltip string) {
	d.Helper()
	d.eventually(fmt.Sprintf("the icon is %q and says %q", icon, tooltip), func() bool {
		d.note("tooltip", d.Tooltip()+"\n")
		return d.ShowsIcon(icon.PNG()) && strings.Contains(d.Tooltip(), tooltip)
	})
}

func (d *desktop) notificationsTitled(title string) []desktoptest.Notification {
	return slices.DeleteFunc(d.Notifications(), func(n desktoptest.Notification) bool { return !strings.Contains(n.Title, title) })
}

// awaitNotification returns the only notification with this in its title.
func (d *desktop) awaitNotification(title string) desktoptest.Notification {
	d.Helper()
	d.eventually("a notification says "+title, func() bool { return len(d.notificationsTitled(title)) > 0 })
	found := d.notificationsTitled(title)
	if len(found) != 1 {
		d.Fatalf("want one notification, got %+v", found)
	}
	return found[0]
}

func (d *desktop) awaitOpened(text string) {
	d.Helper()
	d.eventually(text+" is opened", func() bool { return strings.Contains(d.read(d.opened), text) })
}
