package agent

// Name is an agent's name on the command line and in JSON.
type Name string

// The agents that YesMan serves.
const (
	Antigravity Name = "antigravity"
	Claude      Name = "claude"
	Codex       Name = "codex"
	Gemini      Name = "gemini"
	Opencode    Name = "opencode"
)

var titles = map[Name]string{
	Antigravity: "Antigravity", Claude: "Claude Code", Codex: "Codex", Gemini: "Gemini CLI", Opencode: "opencode",
}

// Title is the name as a person knows it. An unknown name stands for itself.
func (n Name) Title() string {
	if title, known := titles[n]; known {
		return title
	}
	return string(n)
}

// Abilities are what a Source can do, so that nothing else is offered to the person.
type Abilities struct {
	// Accept is set if an accept keeps the agent from asking. Otherwise it only lets the step go on to the agent's own mode.
	Accept bool `json:"accept"`
	Stop   bool `json:"stop"`
	Send   bool `json:"send"`
	Quota  bool `json:"quota"`
}

// Identity says which agent a Source serves. It never changes.
type Identity struct {
	Agent Name
	Can   Abilities
	// AsksBeforeEdits is set if the agent does so in its ordinary mode, and would take YesMan's yes.
	AsksBeforeEdits bool
	// UnaskedAdvice gives the exact steps that make the agent ask before each command.
	UnaskedAdvice string
}
