package watcher

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/internal/run"
	"yesman/internal/secret"
)

// family is a top-level conversation with its subagents. They share a run and its
// limits, so they stay in one workspace. Only the goroutine of owner touches the
// fields below mail, and only that goroutine hands the family to another.
// Its methods are here, in run.go for its run, and in steer.go for what is done to it.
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
	alarm

	shown   view
	replies []func()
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
		c.follow()
		f.engine.contain(f.workspace(), c.reviewPrompts) // What waits is shown all the same.
	}
	f.reviewRun()
	f.keepRun()
	f.expireUnguarded()
	f.show()
	f.sendReplies()
	f.setAlarm(f.wake)
}

// workspace returns the path of the workspace that the family belongs to.
func (f *family) workspace() string {
	if f.top.membership.hasFolder {
		return f.top.membership.folders[0]
	}
	return f.lastFolder
}

// paths says where the family works, whatever its steps are.
func (f *family) paths() policy.Paths {
	return policy.Paths{Workspace: f.workspace(), Folders: f.top.workspaces(), Home: cmp.Or(f.top.Home, f.engine.options.Home)}
}

func (f *family) member(id string) *conversation {
	c := f.members[id]
	if c == nil {
		c = newConversation(f, id)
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
	c.whenFree(func(*family) { c.absorb(update) })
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
		for id, c := range f.members {
			c.family = parent
			parent.members[id] = c
		}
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
		c.whenFree(func(f *family) {
			c.steps.endAll(everyStep)
			for _, p := range c.prompts {
				if p.answeredAt.IsZero() && !p.unconfirmed {
					p.reportNeverRan()
				}
			}
			c.Conversation = agent.Conversation{ID: c.ID, Title: c.Title}
			c.prompts = nil
			delete(f.members, id)
		})
	}
}

func (f *family) clearFailures() {
	for _, c := range f.members {
		clear(c.failures)
	}
}

// personDecided starts the loop and turn counts over.
func (f *family) personDecided() {
	f.counts.Turns = 0
	f.clearFailures()
}

// emit has the run count an event too, so that its summary agrees with the history.
func (f *family) emit(event api.Event) {
	switch {
	case f.run == nil:
	case event.Notice == api.Exited:
		f.run.NoteExit(event.ID, *event.ExitCode)
	case event.Notice == 0 && (event.RunID == f.run.ID() || slices.Contains(f.absorbed, event.RunID)):
		f.run.NoteRecord(event.Record)
	}
	f.engine.emit(event)
}

// show puts the family's view on the board, if it has changed.
func (f *family) show() {
	v := view{agent: f.source.Agent, unguarded: f.unguarded}
	for _, c := range f.members {
		v.listed = append(v.listed, c.listedWorkspaces()...)
		for _, p := range c.prompts {
			if p.isShown() {
				v.pending = append(v.pending, p.describe())
				v.listed = append(v.listed, p.paths.Workspace)
			}
		}
		v.working = v.working || c.on && c.Running && !c.waits() && !f.isDueByWall(c.Changed.Add(workingFor))
	}
	slices.Sort(v.listed)
	slices.SortFunc(v.pending, func(a, b pending) int { return strings.Compare(a.ID, b.ID) })
	v.listed = slices.Compact(v.listed)
	v.run = f.describeRun(v.pending)
	f.engine.setProblems(f.id, f.problems())
	if !reflect.DeepEqual(v, f.shown) {
		f.shown = v
		for _, text := range []*string{&v.run.Title, &v.run.Asked, &v.run.Text, &v.run.Reason, &v.run.LastLine, &v.run.Error} {
			*text = secret.Mask(*text)
		}
		f.engine.board.setView(f, v)
	}
}

// problems lists what keeps the family's prompts from being seen or answered.
func (f *family) problems() (found []problem) {
	for _, c := range f.members {
		if !c.on {
			continue
		}
		if c.Fault != "" {
			found = append(found, problem{subject: "reads in " + f.workspace(), blocking: true, text: fmt.Sprintf(
				"A running conversation in %s cannot be read (%s). If its agent waits, answer in %s.", f.engine.nameOf(f.workspace()), c.Fault, f.source.Agent.Title())})
		}
		if slices.ContainsFunc(c.prompts, func(p *prompt) bool { return p.isShown() && p.hold.rule == policy.RuleRefused }) {
			found = append(found, c.refusalProblem())
		}
	}
	return found
}

// tellOfUnasked records a command, and tells the person at once if it would have been held.
func (f *family) tellOfUnasked(event api.Event, decision policy.Decision) {
	event.Workspace = decision.Paths.Workspace
	event.Quiet = !decision.Hold
	event.Rule = string(decision.Rule)
	event.Reason = decision.Reason
	event.Part = decision.Part
	f.emit(event)
	f.engine.adviseOnUnasked(f.source.Identity, event)
	if decision.Hold {
		record := event.Masked()
		record.Time = time.Now()
		f.unguarded = append(slices.Clip(f.unguarded[max(len(f.unguarded)+1-maxUnguarded, 0):]), record)
	}
}

// expireUnguarded drops the day-old warnings of a conversation that is gone.
func (f *family) expireUnguarded() {
	for !f.top.Listed && len(f.unguarded) > 0 && f.isDueByWall(f.unguarded[0].Time.Add(listedFor)) {
		f.unguarded = f.unguarded[1:]
	}
}

// inOrder runs slow work after the family's earlier such work, so that the store
// and the history hear of its steps in order. What it returns, if anything, is run by the family's owner.
func (f *family) inOrder(work func(context.Context) func(*family)) {
	previous, done, workspace := f.reported, make(chan struct{}), f.workspace()
	f.reported = done
	f.reporting++
	f.engine.tasks.start(func(ctx context.Context) {
		defer close(done)
		if previous != nil {
			<-previous
		}
		var finish func(*family)
		f.engine.contain(workspace, func() { finish = work(ctx) })
		f.post(func(f *family) {
			f.reporting--
			if finish != nil {
				finish(f)
			}
		})
	})
}

// sendReplies comes after show, so that whoever gets a reply also sees its effect.
func (f *family) sendReplies() {
	for _, reply := range f.replies {
		reply()
	}
	f.replies = nil
}

func (f *family) replyLater(reply func(error), err error) {
	if reply != nil {
		f.replies = append(f.replies, func() { reply(err) })
	}
}
