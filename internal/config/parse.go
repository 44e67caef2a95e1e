package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
)

const maxFileSize = 1 << 20

// document is a valid settings file, with what an edit needs to know of it.
type document struct {
	text     []byte // in UTF-8
	encoding encoding.Encoding
	outline  outline
	settings Settings
}

// Load reads the settings file at path. A missing file gives the defaults.
// An error names the file and the line.
func Load(path string) (Settings, error) {
	return takeReading(path).settings(path)
}

// Parse reads the content of a settings file. An error names the line.
func Parse(content []byte) (Settings, error) {
	doc, err := parseDocument(content)
	return doc.settings, err
}

// readFile returns nil for a missing file, and stops just past the size limit.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var content []byte
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, maxFileSize+1))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	return content, nil
}

func parseFile(path string, content []byte) (document, error) {
	doc, err := parseDocument(content)
	if err != nil {
		return document{}, fmt.Errorf("%s: %w", path, err)
	}
	return doc, nil
}

func parseDocument(content []byte) (doc document, err error) {
	if len(content) > maxFileSize {
		return document{}, errors.New("the settings are larger than 1 MiB; shorten the longest lists")
	}
	if doc.text, doc.encoding, err = decode(content); err != nil {
		return document{}, err
	}
	if doc.outline, err = readOutline(doc.text); err == nil {
		doc.settings, err = doc.outline.settings()
	}
	if err != nil {
		return document{}, located(doc.text, err)
	}
	return doc, nil
}

func (o outline) settings() (Settings, error) {
	settings := Defaults()
	for _, e := range o.top {
		if _, err := e.store(&settings, allKeys); err != nil {
			return Settings{}, err
		}
	}
	for _, b := range o.blocks {
		read, err := b.override()
		if err != nil {
			return Settings{}, err
		}
		settings.overrides = append(settings.overrides, read)
	}
	return settings, nil
}

func (b block) override() (override, error) {
	read := override{values: &Settings{}}
	for _, e := range b.entries {
		if e.name == keyPath {
			path, err := readPattern(e.value)
			if err != nil {
				return override{}, fmt.Errorf("%s %w", keyPath, err)
			}
			read.path = path
			continue
		}
		k, err := e.store(read.values, workspaceKeys)
		if err != nil {
			return override{}, err
		}
		read.keys = append(read.keys, k)
	}
	if read.path.text == "" {
		return override{}, faultf(b.start, `[[workspace]] has no path; add a line such as path = "~/scratch/*"`)
	}
	return read, nil
}

// store sets the field that e names, which must be among allowed.
func (e entry) store(into *Settings, allowed []*key) (*key, error) {
	k := findKey(allowed, e.name)
	if k == nil {
		return nil, e.errorf("unknown key %.80q; %s", e.name, keyHint(e.name, allowed))
	}
	if err := k.field.read(into, e.value); err != nil {
		return nil, fmt.Errorf("%s %w", e.name, err)
	}
	return k, nil
}

// keyHint names the nearest key, or the right place for a key that is misplaced.
func keyHint(dotted string, allowed []*key) string {
	table, name := splitKey(strings.ToLower(dotted))
	if isSection(name) || name == blockTable {
		return "start a section with a line of its own: [guard], [accept] or [[workspace]]"
	}
	names := []string{keyPath}
	for _, k := range allKeys {
		_, short := splitKey(k.name)
		names = append(names, short)
	}
	guess, _ := nearest(name, names)
	if guess == keyPath {
		return `did you mean "path", directly under [[workspace]]?`
	}
	k := allKeys[slices.Index(names, guess)-1]
	if rightTable, _ := splitKey(k.name); rightTable == "" && (table != "" || !slices.Contains(allowed, k)) {
		return fmt.Sprintf("did you mean %q? It belongs above the first [section]", k.name)
	}
	return fmt.Sprintf("did you mean %q?", k.name)
}
