//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"strings"
)

// dialect is one maker's streaming API, as far as a reply with one part needs it.
type dialect struct {
	path   string // how a request's path ends
	isTurn func(body string) bool
	stream func(reply) string
}

// offers returns a test for whether a request lists a tool.
func offers(tool string) func(string) bool {
	return func(body string) bool { return strings.Contains(body, `"name":`+quoted(tool)) }
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // Any string can be encoded.
	return string(encoded)
}

// object encodes names, each followed by its text.
func object(pairs ...string) string {
	var members []string
	for i := 0; i < len(pairs); i += 2 {
		members = append(members, quoted(pairs[i])+":"+quoted(pairs[i+1]))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// event is a server-sent event whose data repeats its type.
func event(kind, members string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q,%s}\n\n", kind, kind, members)
}

func anthropicMessages(r reply) string {
	block, delta, reason := `{"type":"text","text":""}`, object("type", "text_delta", "text", r.text), "end_turn"
	if r.tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, r.id, r.tool)
		delta = object("type", "input_json_delta", "partial_json", r.arguments)
		reason = "tool_use"
	}
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`
	return event("message_start", fmt.Sprintf(`"message":{"id":"for_%s","type":"message","role":"assistant","model":"scripted","content":[],%s}`, r.id, usage)) +
		event("content_block_start", `"index":0,"content_block":`+block) +
		event("content_block_delta", `"index":0,"delta":`+delta) +
		event("content_block_stop", `"index":0`) +
		event("message_delta", `"delta":`+object("stop_reason", reason)+","+usage) +
		event("message_stop", `"index":0`)
}

func openAIResponses(r reply) string {
	item := fmt.Sprintf(`{"type":"message","role":"assistant","content":[%s]}`, object("type", "output_text", "text", r.text))
	if r.tool != "" {
		item = object("type", "custom_tool_call", "call_id", r.id, "name", r.tool, "input", r.arguments)
	}
	response := `"response":` + object("id", "for_"+r.id)
	return event("response.created", response) + event("response.output_item.done", `"item":`+item) + event("response.completed", response)
}

func openAIChat(r reply) string {
	delta, reason := object("role", "assistant", "content", r.text), "stop"
	if r.tool != "" {
		delta = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":%q,"type":"function","function":%s}]}`,
			r.id, object("name", r.tool, "arguments", r.arguments))
		reason = "tool_calls"
	}
	return fmt.Sprintf("data: {\"choices\":[{\"index\":0,\"delta\":%s,\"finish_reason\":%q}]}\n\ndata: [DONE]\n\n", delta, reason)
}

func geminiContent(r reply) string {
	part := object("text", r.text)
	if r.tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, r.tool, r.arguments)
	}
	return fmt.Sprintf("data: {\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[%s]},\"finishReason\":\"STOP\"}]}\n\n", part)
}
