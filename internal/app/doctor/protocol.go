package doctor

import (
	"context"
	"fmt"
	"strings"

	"yesman/lsclient"
)

const protocolPreface = `Which calls work, and which fields the latest steps have. A field that YesMan
does not know shows as its number. Texts, paths, ids and times are left out.
Answers, messages and stops were not tried.`

// DescribeProtocol returns what it takes to follow a change in Antigravity's interface.
func DescribeProtocol(ctx context.Context, machine lsclient.Machine, version string) string {
	var text strings.Builder
	text.WriteString(heading(version) + protocolPreface + "\n\n")
	scan, err := machine.Scan(ctx)
	fmt.Fprintf(&text, "processes listed: %t\nAntigravity running: %t\nremote windows: %v\nservers: %d\n",
		err == nil, scan.AppRunning, scan.Remotes, len(scan.Servers))
	for i, process := range scan.Servers {
		fmt.Fprintf(&text, "\n== Server %d\n%s\n", i+1, strings.Join(lsclient.Sample(ctx, machine, process), "\n"))
	}
	return text.String()
}
