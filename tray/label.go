package tray

import (
	"strings"
	"time"

	"yesman/internal/ui/text"
)

// How many characters of outside text a label shows.
const (
	maxNameLength    = 40
	maxCommandLength = 40
	maxLineLength    = 80
	maxNoteLength    = 110
)

// ago leaves out seconds, which would redraw an open menu again and again.
func ago(d time.Duration) string {
	if d < time.Minute {
		return "just now"
	}
	return text.Duration(d) + " ago"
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
