// Package recording has hook calls of the real terminal agents, for the tests and the demo.
//
// They were recorded on Linux against a scripted model, with Claude Code 2.1.358, Codex 0.177.3,
// Gemini CLI 0.72.0 and opencode 1.19.5, from a hook that was registered for every tool. A .tsv
// file is one session, with a call's time, event and payload on each line. A .json file is one payload.
package recording

import (
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"yesman/internal/agent"
)

//go:embed data
var data embed.FS

// Call is one start of the hook.
type Call struct {
	Event   string // by the agent's own name for it; empty for a single payload
	Payload []byte
}

// Names returns the names of an agent's recordings, such as "basic.tsv".
func Names(name agent.Name) (names []string) {
	files, _ := data.ReadDir(path.Join("data", string(name))) // An unknown agent has none.
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

// Read returns a recording's calls as if the agent had worked in workspace, with paths in this system's style.
func Read(name agent.Name, file, workspace string) ([]Call, error) {
	content, err := data.ReadFile(path.Join("data", string(name), file))
	if err != nil {
		return nil, err
	}
	text := moved(string(content), workspace)
	if path.Ext(file) == ".json" {
		return []Call{{Payload: []byte(text)}}, nil
	}
	var calls []Call
	for line := range strings.Lines(text) {
		_, rest, _ := strings.Cut(line, "\t")
		event, payload, _ := strings.Cut(rest, "\t")
		if name == agent.Opencode { // YesMan's plugin names the event in the payload, and the one that recorded did not.
			payload = fmt.Sprintf(`{"type":%q,%s`, event, strings.TrimPrefix(payload, "{"))
		}
		calls = append(calls, Call{Event: event, Payload: []byte(payload)})
	}
	return calls, nil
}

// moved puts workspace in the place of the recorded project, and its parent in that of the recorded home.
func moved(payloads, workspace string) string {
	const home, project = "/home/u", "/home/u/project"
	return regexp.MustCompile(home+`/[\w./-]*`).ReplaceAllStringFunc(payloads, func(recorded string) string {
		dir, rest := filepath.Dir(workspace), strings.TrimPrefix(recorded, home)
		if inProject, found := strings.CutPrefix(recorded, project); found {
			dir, rest = workspace, inProject
		}
		quoted, _ := json.Marshal(filepath.Join(dir, rest)) // Text always encodes.
		return string(quoted[1 : len(quoted)-1])
	})
}
