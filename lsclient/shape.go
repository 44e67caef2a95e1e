package lsclient

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"yesman/lsclient/lspb"
)

// maxShapeDepth bounds the descent into unknown fields.
const maxShapeDepth = 6

// protocolWords are the only texts that a shape shows: the names of tools, of
// their arguments and of a permission's actions.
var protocolWords = strings.Fields(`run_command edit_file write_file read_file call_mcp_tool ask_permission ask_custom_permission
	ask_question manage_task manage_subagents command_status send_command_input notify_user view_file list_dir grep_search
	find_by_name write_to_file replace_file_content multi_replace_file_content
	CommandLine Cwd WaitMsBeforeAsync BypassSandbox IsDaemon Path Target Replacement Content Overwrite Append ServerName ToolName
	Arguments Action Reason TaskId Input Url ArtifactMetadata toolSummary toolAction
	command unsandboxed mcp read_url execute_url custom escalate_admin`)

// shapeOf describes which fields a message has, by name or else by number. Of
// their values it shows only enums, flags and protocolWords.
func shapeOf(message proto.Message) string { return messageShape(message.ProtoReflect()) }

func messageShape(message protoreflect.Message) string {
	var parts []string
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); message.Has(field) {
			parts = append(parts, string(field.Name())+":"+fieldShape(field, message.Get(field)))
		}
	}
	if call, isCall := message.Interface().(*lspb.ChatToolCall); isCall {
		arguments := toolCallOf(&lspb.Step{Metadata: &lspb.CortexStepMetadata{ToolCall: call}}).arguments
		parts = append(parts, "arguments:"+namesShape(slices.Collect(maps.Keys(arguments))))
	}
	unknown, _ := unknownShape(message.GetUnknown(), 0)
	return "{" + strings.Join(append(parts, unknown...), " ") + "}"
}

func fieldShape(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	switch {
	case field.IsMap():
		var names []string
		value.Map().Range(func(key protoreflect.MapKey, _ protoreflect.Value) bool {
			names = append(names, key.String())
			return true
		})
		return namesShape(names)
	case field.IsList():
		var items []string
		for i := range value.List().Len() {
			items = append(items, valueShape(field, value.List().Get(i)))
		}
		return "[" + strings.Join(slices.Compact(items), " ") + "]"
	}
	return valueShape(field, value)
}

func namesShape(names []string) string {
	for i, name := range names {
		names[i] = wordShape(name)
	}
	slices.Sort(names)
	return "[" + strings.Join(names, " ") + "]"
}

func wordShape(text string) string {
	if slices.Contains(protocolWords, text) {
		return text
	}
	return "text"
}

func valueShape(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	switch field.Kind() {
	case protoreflect.MessageKind:
		if field.Message().FullName() == "google.protobuf.Timestamp" {
			return "time"
		}
		return messageShape(value.Message())
	case protoreflect.EnumKind:
		if known := field.Enum().Values().ByNumber(value.Enum()); known != nil {
			return string(known.Name())
		}
		return fmt.Sprint(value.Enum())
	case protoreflect.BoolKind:
		return value.String()
	case protoreflect.StringKind:
		if field.Name() == "name" || field.Name() == "action" {
			return wordShape(value.String())
		}
		return "text"
	}
	return "number"
}

// unknownShape lists encoded fields by number, and reports whether they are well formed.
func unknownShape(encoded []byte, depth int) (parts []string, wellFormed bool) {
	for len(encoded) > 0 {
		number, kind, length := protowire.ConsumeField(encoded)
		if length < 0 || kind == protowire.StartGroupType {
			return nil, false
		}
		shape := "number"
		if kind == protowire.BytesType {
			content, _ := protowire.ConsumeBytes(encoded[protowire.SizeTag(number):])
			shape = contentShape(content, depth+1)
		}
		parts = append(parts, fmt.Sprintf("%d:%s", number, shape))
		encoded = encoded[length:]
	}
	return slices.Compact(parts), true
}

// contentShape never reads a text as a message, whose field numbers would spell out its letters.
func contentShape(content []byte, depth int) string {
	isBinary := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b' }
	if len(content) > 0 && utf8.Valid(content) && !strings.ContainsFunc(string(content), isBinary) {
		return "text"
	}
	var shape string
	if depth <= maxShapeDepth {
		if parts, wellFormed := unknownShape(content, depth); wellFormed {
			shape = "{" + strings.Join(parts, " ") + "}"
		}
	}
	return cmp.Or(shape, "bytes")
}
