package autostart

import (
	"encoding/xml"
	"html"
	"os"
)

const (
	launchdLabel = "yesman"
	// bundleID is that of Info.plist. With it, Login Items shows the app's name and icon.
	bundleID = "local.yesman"
)

// launchAgent is read by launchd at login. It is not loaded when written, which
// would start a second instance, and has no KeepAlive, which would undo Quit.
var launchAgent = fileStore{os.UserHomeDir, "Library/LaunchAgents/" + launchdLabel + ".plist", formatLaunchAgent, parseLaunchAgent}

func formatLaunchAgent(program string) string {
	return xml.Header + `<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>` + launchdLabel + `</string>
	<key>AssociatedBundleIdentifiers</key>
	<string>` + bundleID + `</string>
	<key>ProgramArguments</key>
	<array>
		<string>` + html.EscapeString(program) + `</string>
	</array>
	<key>RunAtLoad</key>
	<true/>
	<key>LimitLoadToSessionType</key>
	<string>Aqua</string>
	<key>ProcessType</key>
	<string>Interactive</string>
</dict>
</plist>
`
}

func parseLaunchAgent(content string) (on bool, program string) {
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	if xml.Unmarshal([]byte(content), &plist) != nil || len(plist.Arguments) == 0 {
		return false, ""
	}
	return true, plist.Arguments[0]
}
