package watcher

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/run"
)

const (
	// listedFor is how long a conversation that has changed keeps its workspace listed.
	listedFor = 24 * time.Hour
	// One that is first seen idle for restingAfter is not read, so it needs no family until it stirs.
	restingAfter = 30 * time.Minute
)

// membership is the workspaces that a conversation belongs to.
type membership struct {
	// folders are those of the top-level conversation or its window, and then its subagents'.
	// A pause of any of them pauses the conversation.
	folders   []string
	starts    []string // those in which its commands start
	hasFolder bool     // the first of folders is the top-level conversation's
	orphan    bool     // it is a subagent, and the top of its line is unknown
}

func (m membership) equal(other membership) bool {
	return slices.Equal(m.folders, other.folders) && slices.Equal(m.starts, other.starts) && m.hasFolder == other.hasFolder && m.orphan == other.orphan
}

// router is one source's observer. It passes each update to its conversation's family.
type router struct {
	engine    *Engine
	source    *source
	past      run.Pasts
	entries   map[string]*entry
	children  map[string]map[*entry]bool // by the parent's id
	named     map[string]int             // how many conversations name each folder
	joined    map[*family]bool           // those that have become part of another
	forgotten map[string]*family         // those that still show a dead run, in case it comes back
}

type entry struct {
	agent.Conversation
	family *family // nil while it is an old one that nobody needs to know of
	rests  bool    // the router keeps its workspaces listed
}

func newRouter(e *Engine, s *source, past past) *router {
	r := &router{
		engine: e, source: s, past: past.runs, entries: map[string]*entry{}, children: map[string]map[*entry]bool{},
		named: map[string]int{}, joined: map[*family]bool{}, forgotten: map[string]*family{},
	}
	for _, saved := range past.dead {
		if saved.Summary.Agent == s.Agent {
			r.restore(saved)
		}
	}
	return r
}

// restore shows a dead run again, whether or not its agent still knows of it.
func (r *router) restore(saved run.Saved) {
	var m membership
	if path := saved.Summary.Workspace; path != "" {
		folders := r.open(nil, []string{path})
		m = membership{folders: folders, starts: folders, hasFolder: true}
	}
	id := saved.Summary.Conversation
	f := newFamily(r.engine, r.source, id, m, r.past.Of(id))
	f.post(func(f *family) { f.restore(saved) })
	r.forgotten[id] = f
}

func (r *router) Surveyed(overview agent.Overview) {
	e := r.engine
	overview.Folders = r.open(nil, overview.Folders)
	serversChanged := e.board.setOverview(r.source.Agent, overview)
	if serversChanged {
		e.quota.want()
	}
	var found []problem
	for _, trouble := range overview.Troubles {
		found = append(found, problem{subject: trouble.Subject, text: trouble.Text, blocking: !trouble.Minor, silent: trouble.Minor})
	}
	e.setProblems("discovery of "+string(r.source.Agent), found)
}

func (r *router) Changed(updates []agent.Update) {
	var moved []*entry
	restingChanged := false
	for _, update := range updates {
		c, hasMoved := r.remember(update.Conversation)
		if hasMoved {
			moved = append(moved, c)
		}
		if c.rests && (hasMoved || !c.Listed) {
			c.rests = false
			restingChanged = true
		}
	}
	for _, update := range updates {
		switch c := r.entries[update.ID]; {
		case c.family == nil && r.mayRest(c):
			c.rests = true
			restingChanged = true
		case c.family != nil || r.forgotten[c.ID] != nil || isCurrent(c.Conversation) || len(update.Prompts) > 0:
			r.deliver(c, update)
		}
	}
	if restingChanged {
		r.listResting()
	}
	seen := map[*entry]bool{}
	for _, c := range moved {
		r.moveChildren(c, seen)
	}
}

func (r *router) Forgotten(id string) {
	c := r.entries[id]
	if c == nil {
		return
	}
	r.unindex(c)
	delete(r.entries, id)
	if c.family != nil {
		c.family.post(func(f *family) { f.forget(id) })
	}
	if c.family != nil && c.family.id == id {
		delete(r.joined, c.family)
		r.forgotten[id] = c.family
	}
	maps.DeleteFunc(r.forgotten, func(_ string, f *family) bool { return !r.engine.board.shows(f) })
}

// isCurrent reports whether a conversation keeps its workspace listed.
func isCurrent(c agent.Conversation) bool {
	return c.Listed && (c.Running || c.HasSubagents || c.HasTasks || c.Unread || time.Since(c.Changed) < listedFor)
}

func (r *router) mayRest(c *entry) bool {
	return isCurrent(c.Conversation) && time.Since(c.Changed) > restingAfter && c.ParentID == "" && len(c.Folders) > 0 &&
		!c.Running && !c.HasSubagents && !c.HasTasks && !c.Unread && len(c.Prompts) == 0 && r.past.Of(c.ID) == nil && r.forgotten[c.ID] == nil
}

// listResting tells the board until when the resting conversations keep each workspace listed.
func (r *router) listResting() {
	byFolder, until := map[string]time.Time{}, map[string]time.Time{}
	for _, c := range r.entries {
		for _, path := range c.Folders {
			if c.rests {
				byFolder[path] = later(byFolder[path], c.Changed.Add(listedFor))
			}
		}
	}
	for path, end := range byFolder {
		path = r.engine.workspace(path).path
		until[path] = later(until[path], end)
	}
	r.engine.board.setResting(r.source.Agent, until)
}

// remember also reports whether the news bears on where the conversation's subagents belong.
func (r *router) remember(view agent.Conversation) (c *entry, moved bool) {
	c = r.entries[view.ID]
	if c == nil {
		c = &entry{}
		moved = true
		r.entries[view.ID] = c
	}
	moved = moved || c.ParentID != view.ParentID || !slices.Equal(c.Folders, view.Folders) || !slices.Equal(c.Window.Folders, view.Window.Folders)
	r.unindex(c)
	c.Conversation = view
	for _, path := range c.Folders {
		r.named[path]++
	}
	if c.ParentID != "" {
		if r.children[c.ParentID] == nil {
			r.children[c.ParentID] = map[*entry]bool{}
		}
		r.children[c.ParentID][c] = true
	}
	return c, moved
}

func (r *router) unindex(c *entry) {
	for _, path := range c.Folders {
		r.named[path]--
		if r.named[path] == 0 {
			delete(r.named, path)
		}
	}
	delete(r.children[c.ParentID], c)
	if len(r.children[c.ParentID]) == 0 {
		delete(r.children, c.ParentID)
	}
}

func (r *router) moveChildren(parent *entry, seen map[*entry]bool) {
	for child := range r.children[parent.ID] {
		if !seen[child] {
			seen[child] = true
			if child.family != nil {
				r.deliver(child, agent.Update{Conversation: child.Conversation})
			}
			r.moveChildren(child, seen)
		}
	}
}

// deliver always posts to the family that a conversation first had, which passes
// on what it gets once it has joined another. That keeps the updates in order.
func (r *router) deliver(c *entry, update agent.Update) {
	line := r.lineOf(c)
	top, m := line[len(line)-1], r.membershipOf(line)
	if top.family == nil {
		top.family = r.familyFor(top.ID, m)
		if top != c {
			r.deliver(top, agent.Update{Conversation: top.Conversation})
		}
	}
	own := cmp.Or(c.family, top.family)
	if parent := top.family; own != parent && own.id == c.ID && !r.joined[own] && !r.joined[parent] {
		r.joined[own] = true
		own.post(func(f *family) { f.join(parent) })
	}
	c.family = own
	own.post(func(f *family) { f.update(m, update) })
}

func (r *router) familyFor(id string, m membership) *family {
	if f := r.forgotten[id]; f != nil {
		delete(r.forgotten, id)
		return f
	}
	return newFamily(r.engine, r.source, id, m, r.past.Of(id))
}

// lineOf returns a conversation and its known parents, the top-level one last.
func (r *router) lineOf(c *entry) []*entry {
	line := []*entry{c}
	for parent := r.entries[c.ParentID]; parent != nil; parent = r.entries[parent.ParentID] {
		if i := slices.Index(line, parent); i >= 0 { // All members of a cycle must agree on one top.
			return append(line, slices.MinFunc(line[i:], func(a, b *entry) int { return strings.Compare(a.ID, b.ID) }))
		}
		line = append(line, parent)
	}
	return line
}

func (r *router) membershipOf(line []*entry) membership {
	top := line[len(line)-1]
	folders := r.open(nil, r.foldersOf(top))
	m := membership{folders: folders, starts: folders, hasFolder: len(folders) > 0, orphan: top.ParentID != ""}
	for _, member := range slices.Backward(line) {
		if len(member.Folders) > 0 {
			m.folders = r.open(m.folders, member.Folders)
			m.starts = r.open(nil, member.Folders)
		}
	}
	return m
}

// foldersOf falls back on the window. An id that names it may fit several folders, and each counts.
func (r *router) foldersOf(c *entry) []string {
	switch {
	case len(c.Folders) > 0:
		return c.Folders
	case c.Window.Fits == nil:
		return c.Window.Folders
	}
	known := append(slices.Sorted(maps.Keys(r.named)), r.engine.switches.known()...)
	return slices.DeleteFunc(known, func(path string) bool { return path == "" || !c.Window.Fits(path) })
}

// open starts the watchers of some folders, and appends those that are new to a list.
func (r *router) open(list, folders []string) []string {
	for _, path := range folders {
		if known := r.engine.workspace(path).path; !slices.Contains(list, known) {
			list = append(slices.Clip(list), known)
		}
	}
	return list
}
