package tray

import "yesman/internal/platform/desktop"

// ShowBalloon shows a message at the icon, cut to fit. It fails while there is no icon.
func ShowBalloon(title, body string) error { return desktop.ShowBalloon(iconWindow(), title, body) }
