package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"yesman/internal/guard"
)

// Set changes one general setting and leaves the rest of the file as it was.
// The value is written as on a command line: attention, 10m, true, 5GB. A list
// is one item, or TOML such as ["a", "b"].
func Set(path, name, typed string) error {
	k, written, err := checkValue(name, typed, wholeApp)
	if err != nil {
		return err
	}
	return edit(path, func(doc document) ([]byte, error) { return doc.withValue(doc.outline.top, k.name, written), nil })
}

// SetFor is Set for the one folder workspace, in a [[workspace]] block of its own.
func SetFor(path, workspace, name, typed string) error {
	k, written, err := checkValue(name, typed, byFolder)
	err = errors.Join(err, checkFolder(workspace))
	if err != nil {
		return err
	}
	return edit(path, func(doc document) ([]byte, error) { return doc.withValueFor(workspace, k.name, written), nil })
}

// SetStartPaused saves whether the one folder workspace always starts paused.
// Switching that off deletes the line where this is enough.
func SetStartPaused(path, workspace string, paused bool) error {
	if err := checkFolder(workspace); err != nil {
		return err
	}
	return edit(path, func(doc document) ([]byte, error) {
		if !paused && !doc.settings.For(workspace).StartPaused {
			return doc.text, nil
		}
		b, _ := doc.ownBlock(workspace, keyStart)
		if e, found := b.find(keyStart); found && !paused {
			text, _ := doc.without(b, e)
			if after, err := Parse(text); err == nil && !after.For(workspace).StartPaused {
				return text, nil
			}
		}
		return doc.withValueFor(workspace, keyStart, writeStart(paused)), nil
	})
}

// SetRule switches one of the guard's rules on or off in the general settings.
func SetRule(path string, rule guard.Rule, on bool) error {
	return edit(path, func(doc document) ([]byte, error) { return doc.withRuleSwitched(rule, on) })
}

func (d document) withRuleSwitched(rule guard.Rule, on bool) ([]byte, error) {
	if !slices.Contains(guard.Rules(), rule) {
		return nil, fmt.Errorf("there is no rule %.80q", rule)
	}
	onByDefault := guard.Policy{}.Applies(rule)
	d, err := d.withRule(keyDisable, rule, !on && onByDefault)
	if err == nil && (!onByDefault || !on) {
		d, err = d.withRule(keyEnable, rule, on)
	}
	return d.text, err
}

// withRule returns the document in which a general list of rules has rule, or lacks it.
func (d document) withRule(name string, rule guard.Rule, listed bool) (document, error) {
	list, _ := d.outline.top.find(name)
	at := slices.IndexFunc(list.items, func(item value) bool { return strings.EqualFold(strings.TrimSpace(item.text), string(rule)) })
	if (at >= 0) == listed {
		return d, nil
	}
	var text []byte
	switch onOneLine := !slices.Contains(d.text[list.start:list.end], '\n'); {
	case onOneLine:
		var items []string
		for i, item := range list.items {
			if i != at {
				items = append(items, item.raw)
			}
		}
		if listed {
			items = append(items, quote(string(rule)))
		}
		text = d.withValue(d.outline.top, name, "["+strings.Join(items, ", ")+"]")
	case listed:
		text = d.withItem(list.value, quote(string(rule)))
	default:
		text = d.withoutItem(list.items[at])
	}
	changed, err := parseDocument(text)
	if err != nil {
		return d, err
	}
	return changed.withRule(name, rule, listed) // The list may name the rule twice.
}

// checkValue returns the key that name stands for, and the typed value as TOML.
func checkValue(name, typed string, in scope) (*key, string, error) {
	k, err := findKey(strings.ToLower(strings.TrimSpace(name)), in)
	if err != nil {
		return nil, "", err
	}
	if !utf8.ValidString(typed) {
		return nil, "", fmt.Errorf("the value for %s is not valid UTF-8", k.name)
	}
	written := k.field.fromTyped(typed)
	parsed, err := readOutline([]byte(k.name + " = " + written))
	// Only a list is passed on as it was typed, so only a list can fail here.
	if err != nil || len(parsed.top.entries) != 1 || len(parsed.top.tables)+len(parsed.blocks) > 0 ||
		parsed.top.entries[0].end != len(k.name+" = "+written) {
		return nil, "", fmt.Errorf(`%s must be a list with each item in quotes, such as ['one', 'two'], not %.80q; `+
			"put the whole list in double quotes, so that the shell leaves it alone", k.name, typed)
	}
	if _, err := parsed.top.entries[0].store(&Settings{}, in); err != nil {
		return nil, "", err
	}
	return k, strings.ReplaceAll(written, "\r\n", "\n"), nil
}

func checkFolder(workspace string) error {
	switch {
	case workspace == "":
		return errors.New("the Global workspace has no folder, so it has no settings of its own")
	case !isFullPath(workspace):
		return fmt.Errorf("%q is not a full path", workspace)
	case !utf8.ValidString(workspace):
		return errors.New("cannot save a folder name that is not valid UTF-8")
	}
	return nil
}
