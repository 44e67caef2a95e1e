package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/deadline"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

const (
	maxWarnings      = 100
	maxWarningLength = 2000
	// mostJudged bounds the blocks, and the items of a list, that are compared with all the others.
	mostJudged = 500
	// diskWait bounds the look at the blocks' folders, which may be on a dead network drive.
	diskWait = 2 * time.Second
)

// Warnings lists the settings that are valid but do not do what they seem to,
// each with its line and a hint. It looks at the disk, and is
// surer of a block's path when it is given the workspaces that are known.
func (s Settings) Warnings(workspaces ...string) []string {
	if s.source == nil {
		return nil
	}
	doc := *s.source
	found := slices.Concat(doc.misplacedSections(), doc.droppedLists(keyHold), doc.droppedLists(keyEnable))
	for _, b := range slices.Concat([]block{doc.outline.top}, judged(doc.outline.blocks)) {
		if len(found) < maxWarnings {
			found = slices.Concat(found, patternWarnings(b, keyHold), patternWarnings(b, keyAllow), overruled(b))
		}
	}
	onDisk, _ := deadline.Within(context.Background(), diskWait, func(context.Context) ([]fault, error) { return doc.pathWarnings(workspaces), nil })
	found = append(found, onDisk...)
	slices.SortStableFunc(found, func(a, b fault) int { return cmp.Compare(a.offset, b.offset) })
	var warnings []string
	for _, f := range found[:min(len(found), maxWarnings)] {
		warnings = append(warnings, text.MaskedLine(located(doc.text, f).Error(), maxWarningLength))
	}
	return warnings
}

func judged[T any](all []T) []T { return all[:min(len(all), mostJudged)] }

func warnf(at span, format string, args ...any) fault {
	return fault{at.start, fmt.Sprintf(format, args...)}
}

// misplacedSections finds a general section that reads as if it were part of the block above it.
func (d document) misplacedSections() []fault {
	var found []fault
	for name, t := range d.outline.top.tables {
		below := slices.IndexFunc(d.outline.blocks, func(b block) bool { return b.start > t.start })
		if below < 0 {
			below = len(d.outline.blocks)
		}
		if _, hasKeys := d.outline.top.lastIn(name); below > 0 && hasKeys {
			found = append(found, warnf(t.span, "[%s] stands under the [[workspace]] block for %s, but applies everywhere. "+
				"For that folder alone write [workspace.%[1]s]; otherwise move the section above the first block",
				name, quote(d.settings.overrides[below-1].path.text)))
		}
	}
	return found
}

// droppedLists finds a block whose list of protections replaces an earlier one.
func (d document) droppedLists(name string) []fault {
	var found []fault
	var earlier []int // the blocks that set the key
	for i, b := range judged(d.outline.blocks) {
		own, isSet := b.find(name)
		if !isSet || len(found) >= maxWarnings {
			continue
		}
		path := d.settings.overrides[i].path
		replaced, _ := d.outline.top.find(name)
		whose, folderKey := "the general list", paths.Key(path.name())
		for _, j := range earlier {
			if d.settings.overrides[j].path.matches(folderKey) {
				replaced, _ = d.outline.blocks[j].find(name)
				whose = "the list of an earlier block"
			}
		}
		earlier = append(earlier, i)
		kept := own.texts()
		dropped := slices.DeleteFunc(judged(replaced.texts()), func(item string) bool {
			return slices.ContainsFunc(kept, func(pattern string) bool { return wordlist.Match(pattern, item) })
		})
		if len(dropped) > 0 {
			found = append(found, warnf(own.span, "%s for %s replaces %s, so it drops %s there. To keep both write %[1]s = [%[5]s]",
				name, quote(path.text), whose, quoteAll(dropped), quoteAll(slices.Concat(dropped, kept))))
		}
	}
	return found
}

// overruled finds a protection that another key of the same block switches off.
func overruled(b block) []fault {
	var found []fault
	text := func(name string) string {
		e, _ := b.find(name)
		return e.text
	}
	if hold, _ := b.find(keyHold); len(hold.items) > 0 && text("guard.enabled") == "false" {
		found = append(found, warnf(hold.span, "%s holds nothing while the guard is off. Write guard.enabled = true, "+
			"and switch single rules off with %s", keyHold, keyDisable))
	}
	if hosts, _ := b.find("accept.url_hosts"); len(hosts.items) > 0 && text("accept.urls") == "true" {
		found = append(found, warnf(hosts.span, "accept.url_hosts limits nothing while every URL is accepted. Write accept.urls = false"))
	}
	disabled, _ := b.find(keyDisable)
	enabled, _ := b.find(keyEnable)
	for _, rule := range judged(enabled.items) {
		if slices.Contains(disabled.texts(), strings.TrimSpace(rule.text)) {
			found = append(found, warnf(rule.span, "the rule %s stays off, since %s has it too. Delete it there", rule.shown(), keyDisable))
		}
	}
	return found
}

// texts returns the items of a list.
func (v value) texts() []string {
	texts := make([]string, len(v.items))
	for i, item := range v.items {
		texts[i] = strings.TrimSpace(item.text)
	}
	return texts
}

func quoteAll(texts []string) string { return strings.Trim(listOf(anyText).write(texts), "[]") }
