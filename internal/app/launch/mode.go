// Package launch starts terminal coding agents in their own automatic mode.
// Start at Rewrite, a pure function over the table in agents.go.
package launch

// Mode is how freely a launched agent may act.
type Mode string

// The modes, as the settings spell them.
const (
	Off    Mode = "off"    // the agent asks as usual
	Auto   Mode = "auto"   // the agent's own reviewed or sandboxed mode
	Bypass Mode = "bypass" // the agent asks about nothing
)
