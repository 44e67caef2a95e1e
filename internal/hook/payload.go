package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// payload has the keys that Claude Code, Codex and Gemini CLI share.
type payload struct {
	Event      string    `json:"hook_event_name"`
	Session    string    `json:"session_id"`
	Subagent   string    `json:"agent_id"`
	Transcript string    `json:"transcript_path"`
	Cwd        string    `json:"cwd"`
	Mode       string    `json:"permission_mode"`
	Prompt     string    `json:"prompt"`
	Said       string    `json:"last_assistant_message"`
	Reason     string    `json:"reason"`
	Tool       string    `json:"tool_name"`
	CallID     string    `json:"tool_use_id"`
	Input      arguments `json:"tool_input"`
	Response   arguments `json:"tool_response"`
}

// event gives a subagent, which these agents list under its parent's id, an id of its own.
func (p payload) event() Event {
	if p.Subagent == "" {
		return Event{Session: p.Session, Transcript: p.Transcript}
	}
	return Event{Session: p.Subagent + "." + p.Session, Parent: p.Session}
}

// arguments is a tool's input or response. Each tool has a shape of its own, so a
// value that is missing or of another type reads as empty.
type arguments struct {
	fields map[string]json.RawMessage
	whole  string // if it is text rather than an object
}

// UnmarshalJSON takes any value.
func (a *arguments) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		return json.Unmarshal(data, &a.fields)
	case '"':
		return json.Unmarshal(data, &a.whole)
	}
	return nil
}

func (a arguments) text(key string) (text string) {
	_ = json.Unmarshal(a.fields[key], &text)
	return text
}

func (a arguments) isTrue(key string) bool { return string(a.fields[key]) == "true" }

func (a arguments) has(key string) bool {
	return !strings.HasPrefix(cmp.Or(string(a.fields[key]), "null"), "null")
}

// output is what a hook's process leaves behind.
type output struct {
	reply  reply
	stderr string
	status int
}

// reply has the keys of all agents' answers. Each takes only its own.
type reply struct {
	Specific      specificReply `json:"hookSpecificOutput,omitzero"`
	Decision      Decision      `json:"decision,omitempty"`
	Reason        string        `json:"reason,omitempty"`
	Continue      *bool         `json:"continue,omitempty"`
	StopReason    string        `json:"stopReason,omitempty"`
	SystemMessage string        `json:"systemMessage,omitempty"`
}

type specificReply struct {
	Event      string          `json:"hookEventName"`
	Decision   Decision        `json:"permissionDecision,omitempty"`
	Reason     string          `json:"permissionDecisionReason,omitempty"`
	Permission permissionReply `json:"decision,omitzero"`
}

type permissionReply struct {
	Behavior Decision `json:"behavior"`
	Message  string   `json:"message,omitempty"`
}

// toolUseReply words a verdict for Claude Code and Codex.
func toolUseReply(e Event, v Verdict) reply {
	r := reply{SystemMessage: v.Notice}
	switch {
	case v.Decision == "":
	case e.Kind == Asks:
		r.Specific = specificReply{Event: "PermissionRequest", Permission: permissionReply{Behavior: v.Decision, Message: v.Reason}}
	default:
		r.Specific = specificReply{Event: "PreToolUse", Decision: v.Decision, Reason: v.Reason}
	}
	return r
}

// halting makes a reply end the turn, if the verdict asks for that.
func (r reply) halting(v Verdict) reply {
	if v.Halt {
		r.Continue = new(false)
		r.StopReason = v.Reason
	}
	return r
}

// text is empty for no opinion. It is ASCII, because PowerShell recodes what passes through it.
func (r reply) text() string {
	if r == (reply{}) {
		return ""
	}
	encoded, _ := json.Marshal(r) // Nothing in it can fail to encode.
	var ascii strings.Builder
	for _, c := range string(encoded) {
		if c < utf8.RuneSelf {
			ascii.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&ascii, `\u%04x`, unit)
		}
	}
	return ascii.String() + "\n"
}
