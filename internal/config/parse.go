package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 1 << 20

// document is a valid settings file, with what an edit needs to know of it.
type document struct {
	text     []byte // in UTF-8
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
		return nil, checkLinks(path)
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

var errBrokenLink = errors.New("which does not exist; mend the link or delete it")

// checkLinks tells a missing file from a link to one, at path or at a folder above it.
func checkLinks(path string) error {
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(at); err == nil {
			break
		}
		if target, err := os.Readlink(at); err == nil {
			return fmt.Errorf("cannot read the settings: %s is a link to %s, %w", at, target, errBrokenLink)
		}
	}
	return nil
}

// decode returns content as UTF-8. It leaves a bad byte for the parser to
// report, since U+FFFD in its place would change a path.
func decode(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err == nil && bytes.HasSuffix(text, []byte("\uFFFD")) {
		err = errors.New("the file is cut off or mixes encodings; save it with the encoding UTF-8")
	}
	return text, err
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
	if doc.text, err = decode(content); err != nil {
		return document{}, err
	}
	doc.outline, err = readOutline(doc.text)
	if err == nil {
		doc.settings, err = doc.outline.settings()
	}
	if err != nil {
		return document{}, located(doc.text, err)
	}
	doc.settings.source = new(doc)
	return doc, nil
}

func (o outline) settings() (Settings, error) {
	settings := Defaults()
	for _, e := range o.top.entries {
		if _, err := e.store(&settings, wholeApp); err != nil {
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
		k, err := e.store(read.values, byFolder)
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

// store sets the field that e names.
func (e entry) store(into *Settings, in scope) (*key, error) {
	k, err := findKey(e.name, in)
	if err != nil {
		return nil, e.errorf("%v", err)
	}
	if err := k.field.read(into, e.value); err != nil {
		return nil, fmt.Errorf("%s %w", e.name, err)
	}
	return k, nil
}
