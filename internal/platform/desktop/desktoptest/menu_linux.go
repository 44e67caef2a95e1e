package desktoptest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
)

const menuInterface = "com.canonical.dbusmenu"

// Item is a visible entry of a menu.
type Item struct {
	Label                       string // as drawn, without mnemonic marks
	Enabled, Checked, Separator bool
	Items                       Menu

	id int32
}

// Menu is a list of visible entries.
type Menu []Item

// Find follows labels down the submenus. A label matches in whole or, failing that, in part.
func (m Menu) Find(labelPath ...string) (item Item, found bool) {
	for _, label := range labelPath {
		i := slices.IndexFunc(m, func(item Item) bool { return item.Label == label })
		if i < 0 {
			i = slices.IndexFunc(m, func(item Item) bool { return strings.Contains(item.Label, label) })
		}
		if i < 0 {
			return Item{}, false
		}
		item, m = m[i], m[i].Items
	}
	return item, len(labelPath) > 0
}

// String draws the menu, an entry a line, with submenus indented.
func (m Menu) String() string {
	var out strings.Builder
	for _, item := range m {
		switch {
		case item.Separator:
			out.WriteString("---")
		case item.Checked:
			out.WriteString("[x] ")
		}
		out.WriteString(item.Label)
		if !item.Enabled {
			out.WriteString(" (disabled)")
		}
		out.WriteString("\n")
		for line := range strings.Lines(item.Items.String()) {
			out.WriteString("  " + line)
		}
	}
	return out.String()
}

// Menu reads the item's menu, which is empty while there is no item.
func (s *Session) Menu() Menu {
	s.t.Helper()
	object := s.menuObject()
	if object == nil {
		return nil
	}
	const root, allLevels = int32(0), int32(-1)
	var revision uint32
	var top layout
	for range 2 { // systray leaves the submenus out of its first answer
		s.must(object.Call(menuInterface+".GetLayout", 0, root, allLevels, []string{}).Store(&revision, &top))
	}
	return s.visibleItems(top)
}

// Click waits until Find gives an enabled entry, and clicks it.
func (s *Session) Click(labelPath ...string) {
	s.t.Helper()
	var menu Menu
	var item Item
	defer func() {
		if !item.Enabled {
			s.t.Logf("the menu was:\n%s", menu)
		}
	}()
	Eventually(s.t, "the menu offers "+strings.Join(labelPath, " ▸ "), func() bool {
		menu = s.Menu()
		item, _ = menu.Find(labelPath...)
		return item.Enabled
	})
	object := s.menuObject()
	if object == nil {
		s.t.Fatal("the tray item went away before the click")
	}
	err := object.Call(menuInterface+".Event", 0, item.id, "clicked", dbus.MakeVariant(""), uint32(0)).Err
	if err != nil && s.Registered() { // after a click on Quit there may be no reply
		s.must(err)
	}
}

func (s *Session) menuObject() dbus.BusObject {
	s.t.Helper()
	var path dbus.ObjectPath
	if peer := readProperty(s, "Menu", &path); peer != "" {
		return s.client.Object(peer, path)
	}
	return nil
}

type layout struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

var mnemonic = regexp.MustCompile(`_(.)`)

func (s *Session) visibleItems(parent layout) (menu Menu) {
	s.t.Helper()
	for _, child := range parent.Children {
		var entry layout
		s.must(dbus.Store([]any{child.Value()}, &entry))
		if entry.Properties["visible"].Value() == false {
			continue
		}
		label, _ := entry.Properties["label"].Value().(string)
		menu = append(menu, Item{
			Label:     mnemonic.ReplaceAllString(label, "$1"),
			Enabled:   entry.Properties["enabled"].Value() != false,
			Checked:   entry.Properties["toggle-state"].Value() == int32(1),
			Separator: entry.Properties["type"].Value() == "separator",
			Items:     s.visibleItems(entry),
			id:        entry.ID,
		})
	}
	return menu
}
