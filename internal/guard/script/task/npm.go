package task

import (
	"encoding/json"
	"strconv"
	"strings"

	"yesman/internal/guard/shell"
)

// Package is what a package.json says about running things.
type Package struct {
	Name       string
	Scripts    map[string]string
	Workspaces workspaces

	file shell.Script
}

// workspaces are the patterns of a package's workspaces, which Yarn may wrap in an object.
type workspaces []string

func (w *workspaces) UnmarshalJSON(data []byte) error {
	var wrapped struct{ Packages []string }
	if json.Unmarshal(data, &wrapped) == nil {
		*w = wrapped.Packages
		return nil
	}
	return json.Unmarshal(data, (*[]string)(w))
}

// ParsePackage reads a package.json. What is not of the expected form is left out.
func ParsePackage(file shell.Script) Package {
	p := Package{file: file}
	_ = json.Unmarshal([]byte(file.Text), &p) // A package manager cannot run what this cannot read.
	return p
}

// Script returns the text of a script and its line.
func (p Package) Script(name string) (shell.Script, bool) {
	text, found := p.Scripts[name]
	if !found {
		return shell.Script{}, false
	}
	at := max(strings.Index(p.file.Text, `"scripts"`), 0)
	at += max(strings.Index(p.file.Text[at:], strconv.Quote(name)+":"), 0)
	return shell.Script{Text: text, Location: p.file.Below(strings.Count(p.file.Text[:at], "\n"))}, true
}
