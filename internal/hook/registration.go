package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/hook/jsonc"
	"yesman/internal/platform/files"
	"yesman/internal/platform/lazy"
)

// registration is what makes one agent call the hook.
type registration interface {
	// file is the one that names the program.
	file() string
	inspect() (registered, error)
	write() error
	remove() error
}

// registered is what is on the disk.
type registered struct {
	program string // empty if the agent is not connected
	current bool   // writing would change nothing
}

// handler is one hook in the JSON that Claude Code, Codex and Gemini CLI share.
type handler struct {
	Name           string   `json:"name,omitempty"`
	Type           string   `json:"type"`
	Command        string   `json:"command"`
	Args           []string `json:"args,omitempty"`
	CommandWindows string   `json:"commandWindows,omitempty"`
	Timeout        int      `json:"timeout"`
	AsyncRewake    bool     `json:"asyncRewake,omitempty"`
	StatusMessage  string   `json:"statusMessage,omitempty"`
}

// waitingStatus is what an agent shows while a call is being saved, is held or waits for a resume.
const waitingStatus = "Waiting for YesMan"

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type entry struct {
	event, matcher string
	handler        handler
}

func (e entry) group() group { return group{e.matcher, []handler{e.handler}} }

func (e entry) text() json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e.group()) // Nothing in it can fail to encode.
	return text.Bytes()
}

// sharedFile is a JSON file in which the person may have hooks and settings of their own.
type sharedFile struct {
	path    string
	agent   agent.Name
	program string
	entries []entry
}

func (f sharedFile) file() string { return f.path }

// hookLine finds the program, quoted or not, and the agent in a shell's command line.
var hookLine = lazy.Regexp(`(?:'((?:[^']|'\\''|'')*)'|"([^"]*)"|([^\s'"]+)) hook ([a-z]+)(?: --home .*)?$`)

// programOf returns the program of a handler, if that is YesMan's. Other tools have a "hook" command too.
func (f sharedFile) programOf(node jsonc.Node) string {
	h, _ := jsonc.Decode[handler](node) // What does not fit is left empty.
	program := ""
	if slices.Equal(h.Args, []string{"hook", string(f.agent)}) {
		program = h.Command
	} else if found := hookLine().FindStringSubmatch(h.Command); found != nil && found[4] == string(f.agent) {
		program = unquote(found[1]) + found[2] + found[3]
	}
	if name := program[strings.LastIndexAny(program, `/\`)+1:]; program == f.program || strings.HasPrefix(strings.ToLower(name), "yesman") {
		return program
	}
	return ""
}

// ourHandler is where one of YesMan's handlers stands.
type ourHandler struct {
	event        string
	group, index int
	program      string
	groupNode    jsonc.Node
}

func (f sharedFile) find(file *jsonc.File) (found []ourHandler) {
	hooks, at := file.Top().Member("hooks")
	if at < 0 {
		return nil
	}
	for _, event := range slices.Compact(slices.Sorted(slices.Values(hooks.Keys()))) {
		groups, _ := hooks.Member(event)
		for g, group := range groups.Children() {
			handlers, at := group.Member("hooks")
			if at < 0 || !groups.IsArray() {
				continue
			}
			for i, node := range handlers.Children() {
				if program := f.programOf(node); program != "" {
					found = append(found, ourHandler{event, g, i, program, group})
				}
			}
		}
	}
	return found
}

func (h ourHandler) is(e entry) bool {
	there, err := jsonc.Decode[group](h.groupNode)
	return err == nil && h.event == e.event && reflect.DeepEqual(there, e.group())
}

func (f sharedFile) inspect() (registered, error) {
	file, err := jsonc.Open(f.path)
	if err != nil {
		return registered{}, err
	}
	found := f.find(file)
	if len(found) == 0 {
		return registered{}, nil
	}
	isMissing := func(e entry) bool { return !slices.ContainsFunc(found, func(h ourHandler) bool { return h.is(e) }) }
	return registered{found[0].program, len(found) == len(f.entries) && !slices.ContainsFunc(f.entries, isMissing)}, nil
}

// positions returns where the handlers stand, as "Event:group:index".
func (f sharedFile) positions() (positions []string) {
	if file, err := jsonc.Open(f.path); err == nil {
		for _, h := range f.find(file) {
			positions = append(positions, fmt.Sprintf("%s:%d:%d", h.event, h.group, h.index))
		}
	}
	return positions
}

// write leaves an entry where it stands, because Codex knows the person's reviewed hooks by their positions.
func (f sharedFile) write() error {
	file, err := jsonc.Open(f.path)
	if err != nil {
		return err
	}
	kept := map[string]bool{}
	for _, h := range slices.Backward(f.find(file)) {
		handlers, _ := h.groupNode.Member("hooks")
		i := slices.IndexFunc(f.entries, func(e entry) bool { return e.event == h.event })
		if i < 0 || kept[h.event] || len(handlers.Children()) > 1 {
			removeHandler(file, h)
			continue
		}
		kept[h.event] = true
		if !h.is(f.entries[i]) {
			h.groupNode.Replace(f.entries[i].text())
		}
	}
	for _, e := range f.entries {
		if kept[e.event] {
			continue
		}
		if err := f.add(file, e); err != nil {
			return err
		}
	}
	return file.Save()
}

func (f sharedFile) add(file *jsonc.File, e entry) error {
	hooks, at := file.Top().Member("hooks")
	if at < 0 {
		hooks = file.Top().Append("hooks", json.RawMessage("{}"))
	}
	if !hooks.IsObject() {
		return fmt.Errorf(`"hooks" in %s is not an object`, f.path)
	}
	groups, at := hooks.Member(e.event)
	if at < 0 {
		groups = hooks.Append(e.event, json.RawMessage("[]"))
	}
	if !groups.IsArray() {
		return fmt.Errorf(`"hooks.%s" in %s is not a list`, e.event, f.path)
	}
	groups.Append("", e.text())
	return nil
}

func (f sharedFile) remove() error {
	file, err := jsonc.Open(f.path)
	if err != nil {
		return err
	}
	found := f.find(file)
	if len(found) == 0 {
		return nil
	}
	for _, h := range slices.Backward(found) {
		removeHandler(file, h)
	}
	return file.Save()
}

// removeHandler also takes out what that leaves empty.
func removeHandler(file *jsonc.File, h ourHandler) {
	hooks, hooksAt := file.Top().Member("hooks")
	groups, groupsAt := hooks.Member(h.event)
	handlers, _ := groups.Children()[h.group].Member("hooks")
	handlers.Remove(h.index)
	if handlers.IsBare() {
		groups.Remove(h.group)
	}
	if groups.IsBare() {
		hooks.Remove(groupsAt)
	}
	if hooks.IsBare() {
		file.Top().Remove(hooksAt)
	}
}

// programLine starts the line of a plugin that names the program.
const programLine = "const program = "

// ownFile is a file that holds nothing but what YesMan wrote.
type ownFile struct{ path, content string }

func (f ownFile) file() string { return f.path }

func (f ownFile) inspect() (found registered, err error) {
	text, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return registered{}, nil
	}
	_, rest, _ := bytes.Cut(text, []byte(programLine))
	_ = json.NewDecoder(bytes.NewReader(rest)).Decode(&found.program) // Without that line it starts no program.
	found.current = string(text) == f.content
	return found, err
}

func (f ownFile) write() error {
	if found, err := f.inspect(); err != nil || found.current {
		return err
	}
	mode, err := jsonc.Writable(f.path)
	if err != nil {
		return err
	}
	return files.WriteAtomic(f.path, []byte(f.content), mode)
}

func (f ownFile) remove() error {
	if err := os.Remove(f.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// extension is a folder of YesMan's own, with hooks and a manifest.
type extension struct {
	sharedFile
	manifest ownFile
}

func (e extension) inspect() (registered, error) {
	hooks, err := e.sharedFile.inspect()
	manifest, manifestErr := e.manifest.inspect()
	hooks.current = hooks.current && manifest.current
	return hooks, errors.Join(err, manifestErr)
}

func (e extension) write() error {
	if err := e.sharedFile.write(); err != nil {
		return err
	}
	return e.manifest.write()
}

func (e extension) remove() error { return os.RemoveAll(filepath.Dir(e.manifest.path)) }
