package tray

import "strings"

// Options connect the tray to the app.
type Options struct {
	View    func() View
	Changes <-chan struct{} // a signal that View may return something new
	// Perform is called for each click, in order, and must not block.
	Perform func(Action)
}

// escapeLabel keeps a system from reading a character of the label as a shortcut.
func escapeLabel(label, system string) string {
	switch system {
	case "windows":
		return strings.NewReplacer("&", "&&", "\t", " ").Replace(label)
	case "darwin":
		return label
	}
	return strings.ReplaceAll(label, "_", "__")
}
