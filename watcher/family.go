package watcher

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"yesman/internal/agent"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/internal/run"
)

// family is a top-level conversation with its subagents. They share a run and its
// limits, so they stay in one workspace. Only the goroutine of owner touches the
// fields below mail, and only that goroutine hands the family to another.
type family struct {
	engine *Engine
	source *source
	id     string // the top-level conversation's
	owner  atomic.Pointer[workspace]
	mailMu sync.Mutex
	mail   []func(*family)

	joined  *family // set once its parent has turned up
	top     *conversation
	members map[string]*conversation
	// lastFolder is the workspace of its latest prompt, for a family that names no folder.
	lastFolder string
	past       *run.Past
	run        *run.Run
	counts     run.Counts
	saved      run.Saved        // the run as it is kept for a restart, or zero
	unguarded  []history.Record // unasked commands that the guard would have held

	reportedIn *workspace // where the store knows the run to be under way
	absorbed   []string   // the ids of the runs that it has taken over

	droppedPlan string        // the key of a plan that the person has dismissed
	stopping    int           // calls of Stop under way
	tasks       int           // prompts being handled
	reporting   int           // calls of inOrder under way
	reported    chan struct{} // closed once the last of them is done

	// These are set anew for each review.
	settings *config.Settings
	now      run.Now
	wakeAt   time.Time
	alarm    *time.Timer
	shown    view
	replies  []func()
}

func newFamily(e *Engine, s *source, id string, m membership, past *run.Past) *family {
	f := &family{engine: e, source: s, id: id, members: map[string]*conversation{}, past: past}
	f.member(id).membership = m
	f.owner.Store(e.workspace(f.workspace()))
	return f
}

// post has the family's owner run a job, and review the family afterwards. It never blocks.
func (f *family) post(job func(*family)) {
	f.mailMu.Lock()
	f.mail = append(f.mail, job)
	f.mailMu.Unlock()
	w := f.owner.Load()
	w.post(func() { w.serve(f) })
}

func (f *family) wake() { f.post(func(*family) {}) }

// review does what is due, shows the result, and sets the alarm for what will be.
func (f *family) review() {
	for _, c := range f.members {
		f.follow(c)
		f.engine.contain(f.workspace(), func() { f.reviewPrompts(c) }) // What waits is shown all the same.
	}
	f.reviewRun()
	f.keepRun()
	f.expireUnguarded()
	f.show()
	f.sendReplies()
	switch {
	case f.wakeAt.IsZero():
	case f.alarm == nil:
		f.alarm = time.AfterFunc(f.wakeAt.Sub(f.now.Awake), f.wake)
	default:
		f.alarm.Reset(f.wakeAt.Sub(f.now.Awake))
	}
}

// isDue reports whether a time by the engine's clock has come, and if not has the family woken then.
func (f *family) isDue(at time.Time) bool {
	if !at.After(f.now.Awake) {
		return true
	}
	if f.wakeAt.IsZero() || at.Before(f.wakeAt) {
		f.wakeAt = at
	}
	return false
}

// isDueByWall is isDue for a time of day.
func (f *family) isDueByWall(at time.Time) bool { return f.isDue(f.now.Awake.Add(time.Until(at))) }

// workspace returns the path of the workspace that the family belongs to.
func (f *family) workspace() string {
	if f.top.membership.placed {
		return f.top.membership.folders[0]
	}
	return f.lastFolder
}

// place is where the family works, whatever its steps are.
func (f *family) place() policy.Place {
	return policy.Place{Workspace: f.workspace(), Folders: f.workspacesOf(f.top), Home: cmp.Or(f.top.Home, f.engine.options.Home)}
}

// workspacesOf returns the workspaces whose pause covers a conversation, its own first.
func (f *family) workspacesOf(c *conversation) []string {
	if c.membership.placed {
		return c.membership.folders
	}
	return append([]string{f.lastFolder}, c.membership.folders...)
}

func (f *family) paused(c *conversation) bool { return f.engine.switches.paused(f.workspacesOf(c)...) }

// follow leaves a paused conversation unread. One with no folder is read all the
// same, since only its next prompt tells which workspace it is in.
func (f *family) follow(c *conversation) {
	on := f.settings != nil && !f.paused(c)
	if on && !c.on && !c.switched.IsZero() {
		c.resumed = f.now.Awake
	}
	if on != c.on {
		c.on = on
		c.switched = f.now.Awake
	}
	followed := c.seen && (on || f.settings != nil && !c.membership.placed)
	if followed != c.followed {
		c.followed = followed
		f.source.Follow(c.ID, followed)
	}
	// A command's end cannot be seen now, and the person's own work must not count as its changes.
	if len(c.steps) > 0 && (!c.Listed || !c.followed && f.isDue(c.switched.Add(lastEffectsTime))) {
		f.endSteps(c, everyStep)
	}
	if c.followed && c.wantsEnding {
		c.wantsEnding = false
		f.source.ReadEnding(c.ID)
	}
}

func (f *family) member(id string) *conversation {
	c := f.members[id]
	if c == nil {
		c = newConversation(id)
		f.members[id] = c
		if id == f.id {
			f.top = c
		}
	}
	return c
}

func (f *family) anyMember(is func(*conversation) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.members)), is)
}

func (f *family) update(m membership, update agent.Update) {
	c := f.member(update.ID)
	if !m.equal(c.membership) {
		c.membership = m
		c.moves++
	}
	f.whenFree(c, func(f *family) { f.absorb(c, update) })
}

// join hands a subagent's family to its parent's, with its holds and counts.
func (f *family) join(parent *family) {
	f.joined = parent
	f.engine.board.setView(f, view{})
	f.engine.setProblems(f.id, nil)
	if f.saved != (run.Saved{}) {
		f.engine.keepDeadRun(f.id, run.Saved{})
	}
	f.sendReplies()
	parent.post(func(parent *family) { // Nothing changes these fields of f once it has joined.
		maps.Copy(parent.members, f.members)
		parent.unguarded = append(parent.unguarded, f.unguarded...)
		parent.counts.Turns += f.counts.Turns
		parent.tasks += f.tasks
		parent.reporting += f.reporting
		parent.stopping += f.stopping
		if f.run != nil && f.run.IsLive() {
			parent.currentRun().Absorb(f.run)
			parent.absorbed = slices.Concat(parent.absorbed, f.absorbed, []string{f.run.ID()})
		}
	})
}

// forget drops a conversation that no server has listed for long. What the
// person has yet to see of it stays on show.
func (f *family) forget(id string) {
	if c := f.members[id]; c != nil {
		f.whenFree(c, func(f *family) {
			f.endSteps(c, everyStep)
			for _, p := range c.prompts {
				if p.answeredAt.IsZero() && !p.unconfirmed {
					f.reportNeverRan(p)
				}
			}
			c.Conversation = agent.Conversation{ID: c.ID, Title: c.Title}
			c.prompts = nil
			delete(f.members, id)
		})
	}
}
