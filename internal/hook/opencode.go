package hook

import (
	"cmp"
	_ "embed" // For the plugin.
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/hook/jsonc"
)

//go:embed opencode.js
var opencodePlugin string

func opencode() dialect {
	return dialect{
		Identity: agent.Identity{Agent: agent.Opencode, Can: agent.Abilities{Accept: true, Stop: true, Send: true}},
		overlap:  together, decode: decodeOpencode, encode: encodeOpencode,
		folder: opencodeFolder, traces: []string{"opencode.json", "opencode.jsonc", "package.json"},
		registration: registerOpencode, check: checkOpencode,
		next: "Start opencode again if it is running.",
	}
}

func opencodeFolder(s Setup) string {
	return cmp.Or(s.Getenv("OPENCODE_CONFIG_DIR"), opencodeUserFolder(s))
}

// opencodeUserFolder is the same on every system.
func opencodeUserFolder(s Setup) string {
	return filepath.Join(cmp.Or(s.Getenv("XDG_CONFIG_HOME"), filepath.Join(s.Home, ".config")), "opencode")
}

func registerOpencode(s Setup) registration {
	program, _ := json.Marshal(s.Program) // Text always encodes.
	return ownFile{
		path:    filepath.Join(opencodeFolder(s), "plugins", "yesman.js"),
		content: strings.Replace(opencodePlugin, programLine+`"yesman"`, programLine+string(program), 1),
	}
}

// opencodePayload is what the plugin sends: opencode's own arguments, and what only the plugin knows.
type opencodePayload struct {
	Type   string
	Cwd    string
	Parent string
	Said   string
	Config opencodeConfig
	Input  struct {
		Tool, SessionID, CallID string
		Args                    arguments
	}
	Output struct {
		Args     arguments
		Output   string
		Metadata struct{ Exit *int }
		Parts    []struct {
			Text      string
			Synthetic bool
		}
	}
	Properties struct {
		SessionID, Permission, Reply string
		Info                         struct{ ID, ParentID string }
		Tool                         struct{ CallID string }
		Error                        opencodeError
	}
}

func decodeOpencode(data []byte, _ Setup) (Event, error) {
	var p opencodePayload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, err
	}
	about := p.Properties
	e := Event{Session: cmp.Or(p.Input.SessionID, about.SessionID, about.Info.ID), Parent: cmp.Or(p.Parent, about.Info.ParentID), Workspace: p.Cwd}
	switch p.Type {
	case "session.status":
	case "session.created":
		e.Kind = Started
	case "chat.message":
		e.Kind = Message
		e.Automatic = true
		for _, part := range p.Output.Parts {
			e.Text = cmp.Or(e.Text, cut(part.Text, maxText))
			e.Automatic = e.Automatic && part.Synthetic
		}
	case "tool.execute.before":
		e.Kind = Before
		e.Call = p.call(p.Output.Args)
	case "tool.execute.after":
		e.Kind = After
		e.Call = p.call(p.Input.Args)
		e.Call.Result = resultOf(p.Output.Output, p.Output.Metadata.Exit)
	case "tool.execute.error":
		e.Kind = After
		e.Call = Call{ID: p.Input.CallID, Result: Result{Failed: true}}
	case "permission.asked":
		e.Kind = Asks
		e.Call = otherCall(about.Permission)
		e.Call.ID = about.Tool.CallID
		e.TakesAccept = slices.Contains(opencodePermissions(), about.Permission) && !p.Config.singlesOut()
	case "permission.replied":
		e.Kind = Replied
		e.Call = Call{ID: about.Tool.CallID, Result: Result{NeverRan: about.Reply == "reject"}}
	case "session.idle":
		e.Kind = TurnEnded
		e.Ending = done(p.Said)
	case "session.error":
		e.Kind = TurnEnded
		e.Ending = about.Error.ending()
		e.Listens = e.Parent == ""
	case "session.deleted":
		e.Kind = Ended
		e.Ending = stopped()
	default:
		return Event{}, unknown("event", p.Type)
	}
	return e, nil
}

func (p opencodePayload) call(in arguments) (call Call) {
	switch p.Input.Tool {
	case "bash":
		call = commandCall(in.text("command"), absolute(p.Cwd, in.text("workdir")), "")
	case "write":
		call = editCall(p.Cwd, in.text("filePath"), "", in.text("content"))
	case "edit":
		call = editCall(p.Cwd, in.text("filePath"), in.text("oldString"), in.text("newString"))
	case "apply_patch":
		call = patchCall(p.Cwd, in.text("patchText"))
	default:
		call = otherCall(p.Input.Tool)
	}
	call.ID = p.Input.CallID
	return call
}

type opencodeError struct {
	Name string
	Data struct {
		Message     string
		StatusCode  int
		IsRetryable bool
	}
}

func (e opencodeError) ending() *agent.Ending {
	cause := causeOf(e.Data.StatusCode)
	switch {
	case e.Name == "MessageAbortedError":
		return stopped()
	case e.Name == "ProviderAuthError":
		cause = agent.Lasting
	case e.Name == "MessageOutputLengthError":
		cause = agent.Limit
	case e.Data.IsRetryable:
		cause = agent.Passing
	}
	return failed(cmp.Or(e.Data.Message, e.Name), cause, time.Time{})
}

func encodeOpencode(_ Event, v Verdict) output {
	return output{reply: reply{Decision: v.Decision, Reason: v.Reason, SystemMessage: v.Notice}.halting(v)}
}

// opencodePermissions are those that the accept of a command or an edit covers.
func opencodePermissions() []string { return []string{"bash", "edit", "external_directory"} }

type opencodeConfig struct {
	Permission arguments
	Agent      map[string]opencodeConfig
}

// singlesOut reports whether a rule asks about some commands or files, rather than about all.
func (c opencodeConfig) singlesOut() bool {
	for _, name := range opencodePermissions() {
		var rules map[string]string
		_ = json.Unmarshal(c.Permission.fields[name], &rules) // One word in its place singles nothing out.
		for pattern, action := range rules {
			if pattern != "*" && action == "ask" {
				return true
			}
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Agent)), opencodeConfig.singlesOut)
}

func checkOpencode(s Setup, workspace string) (findings []Finding) {
	if pure := s.Getenv("OPENCODE_PURE"); pure == "1" || pure == "true" {
		findings = append(findings, Finding{Silences: true, Text: "OPENCODE_PURE is set, so opencode loads no plugin."})
	}
	folders := append([]string{opencodeUserFolder(s), opencodeFolder(s), filepath.Join(workspace, ".opencode")}, withParents(workspace)...)
	for _, folder := range folders {
		for _, name := range []string{"opencode.json", "opencode.jsonc"} {
			path := filepath.Join(folder, name)
			config, err := jsonc.Read[opencodeConfig](path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return append(findings, Finding{Text: err.Error()})
			}
			if config.singlesOut() {
				return append(findings, askRuleFinding(agent.Opencode, path))
			}
		}
	}
	return findings
}
