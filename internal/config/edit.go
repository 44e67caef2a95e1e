package config

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"yesman/internal/atomicfile"
	"yesman/internal/folder"
	"yesman/internal/launch"
)

//go:embed defaults.toml
var defaultFile []byte

const privateFile fs.FileMode = 0o600

// fileAccess keeps one edit from undoing another. Reads take it too, because
// Windows refuses to replace a file that is open.
var fileAccess sync.Mutex

// EnsureFile writes the defaults, with comments, if there is no file at path.
func EnsureFile(path string) error {
	fileAccess.Lock()
	defer fileAccess.Unlock()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return save(path, defaultFile)
}

// SetNotifications saves the notifications setting. Like every edit, it keeps the
// file's comments, encoding and line ends, and refuses a broken file with its error.
func SetNotifications(path string, v Notifications) error {
	return set(path, keyNotifications, quote(string(v)))
}

// SetLaunch saves the launch setting.
func SetLaunch(path string, m launch.Mode) error { return set(path, keyLaunch, quote(string(m))) }

// SetKeepAwake saves the keep_awake setting.
func SetKeepAwake(path string, on bool) error { return set(path, keyKeepAwake, strconv.FormatBool(on)) }

// AllowExact adds command to guard.allow_exact for the folder workspace alone.
func AllowExact(path, workspace, command string) error {
	switch {
	case workspace == "":
		return errors.New("cannot always allow a command in Global, which has no folder; accept it once, or add it to guard.allow_exact in the settings")
	case !isFullPath(workspace):
		return fmt.Errorf("cannot always allow a command in %q, which is not a full path", workspace)
	case !utf8.ValidString(workspace) || !utf8.ValidString(command):
		return errors.New("cannot save a command or folder name that is not valid UTF-8; accept the command once")
	}
	return edit(path, func(doc document) []byte { return doc.withAllowed(workspace, command) })
}

func set(path, name, written string) error {
	return edit(path, func(doc document) []byte { return doc.withValue(name, written) })
}

// edit saves the text that change returns, unless it would not read back.
func edit(path string, change func(document) []byte) error {
	fileAccess.Lock()
	defer fileAccess.Unlock()
	content, err := readFile(path)
	if err != nil {
		return err
	}
	if content == nil {
		content = defaultFile
	}
	doc, err := parseFile(path, content)
	if err != nil {
		return err
	}
	if content, err = doc.encoding.NewEncoder().Bytes(change(doc)); err == nil {
		_, err = Parse(content)
	}
	if err != nil {
		return fmt.Errorf("left %s as it is, because the change would break it: %w", path, err)
	}
	return save(path, content)
}

func save(path string, content []byte) error {
	mode := privateFile
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := atomicfile.Write(path, content, mode); err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	return nil
}

// withValue sets a top-level key. A new one goes first, where no section claims it.
func (d document) withValue(name, written string) []byte {
	if e, found := findEntry(d.outline.top, name); found {
		return d.replace(e.span, written)
	}
	return d.replace(span{}, name+" = "+written+"\n")
}

// withAllowed extends the list that decides for workspace if that list is the
// folder's own. Otherwise it adds a block, which must repeat the list that it hides.
func (d document) withAllowed(workspace, command string) []byte {
	allowed := d.settings.For(workspace).Guard.Policy.AllowExact
	if slices.Contains(allowed, command) {
		return d.text
	}
	if list, found := d.ownAllowList(folder.Key(workspace)); found {
		return d.withItem(list, quote(command))
	}
	var added strings.Builder
	added.WriteString("\n" + blockHeader(escapeWildcards.Replace(folder.Clean(workspace))) + keyAllowExact + " = [\n")
	for _, item := range slices.Concat(allowed, []string{command}) {
		added.WriteString("  " + quote(item) + ",\n")
	}
	return d.replace(span{len(d.text), len(d.text)}, added.String()+"]\n")
}

func (d document) ownAllowList(folderKey string) (value, bool) {
	for i, candidate := range slices.Backward(d.settings.overrides) {
		e, found := findEntry(d.outline.blocks[i].entries, keyAllowExact)
		if found && candidate.path.matches(folderKey) {
			return e.value, candidate.path.wildcard == nil
		}
	}
	return value{}, false
}

var comment = regexp.MustCompile(`#.*`)

// withItem adds a line to the end of list, so that comments stay with their items.
func (d document) withItem(list value, item string) []byte {
	bracket := list.end - 1
	tail := span{bracket, bracket}
	comma := ""
	if len(list.items) > 0 {
		tail.start = list.items[len(list.items)-1].end
		if !bytes.Contains(comment.ReplaceAll(d.text[tail.start:bracket], nil), []byte(",")) {
			comma = ","
		}
	}
	kept := strings.TrimRight(strings.ReplaceAll(string(d.text[tail.start:bracket]), "\r\n", "\n"), " \t\n")
	return d.replace(tail, comma+kept+"\n  "+item+",\n")
}

// replace puts text, with the file's own line ends, in place of a span.
func (d document) replace(at span, text string) []byte {
	if bytes.Contains(d.text, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return slices.Concat(d.text[:at.start], []byte(text), d.text[at.end:])
}

func findEntry(entries []entry, name string) (entry, bool) {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.name == name }); i >= 0 {
		return entries[i], true
	}
	return entry{}, false
}
