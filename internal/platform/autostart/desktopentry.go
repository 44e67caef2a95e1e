package autostart

import (
	"os"
	"strings"
)

// desktopEntry follows the freedesktop.org Autostart and Desktop Entry specifications.
var desktopEntry = fileStore{os.UserConfigDir, "autostart/yesman.desktop", formatDesktopEntry, parseDesktopEntry}

var (
	// Exec is escaped twice: as a quoted argument, and then like any other value.
	escapeArgument = strings.NewReplacer(`"`, `\"`, "`", "\\`", `$`, `\$`, `\`, `\\`, `%`, `%%`)
	escapeValue    = strings.NewReplacer(`\`, `\\`)
	unescapeValue  = strings.NewReplacer(`\\`, `\`, `\s`, " ")
)

func formatDesktopEntry(program string) string {
	return `[Desktop Entry]
Type=Application
Name=YesMan
Comment=Lets a coding agent work overnight, and can undo it
Icon=yesman
Exec=` + escapeValue.Replace(execLine(program)) + `
TryExec=` + escapeValue.Replace(program) + `
Terminal=false
`
}

func execLine(program string) string {
	quoted := `"` + escapeArgument.Replace(program) + `"`
	if strings.Contains(program, "%") {
		// GLib looks for the program before it turns %% back into %, and then ignores the entry.
		return `/bin/sh -c "exec \"\$0\"" ` + quoted
	}
	return quoted
}

func parseDesktopEntry(content string) (on bool, program string) {
	values, group := map[string]string{}, ""
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			group = line
		} else if key, value, found := strings.Cut(line, "="); found && group == "[Desktop Entry]" {
			values[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	on = values["Exec"] != "" && values["Hidden"] != "true" && values["X-GNOME-Autostart-enabled"] != "false"
	return on, unescapeValue.Replace(values["TryExec"])
}
