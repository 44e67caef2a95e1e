package watcher_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

var (
	seeds  = flag.Int("seeds", 8, "play this many random nights of mishaps")
	nights = flag.Int("nights", 0, "simulate this many nights with Away off and on, and print the figures")
)

const (
	// A run is steps commands, each stepTime after the last: four hours if nothing goes wrong.
	steps    = 60
	stepTime = 4 * time.Minute
	tick     = 10 * time.Second

	slowMessage = 3 * time.Second
)

// mishap is something that keeps a run from going on.
type mishap struct {
	name     string
	perMille float64 // of steps
	happen   func(*job)
}

var mishaps = []mishap{
	{"503", 30, func(j *job) { j.s.End(j.id, sim.Errored, sim.NoCapacity()) }},
	{"unknown error", 3, func(j *job) { j.s.End(j.id, sim.Errored, sim.Failure("Something odd.")) }},
	{"five-hour quota", 4, func(j *job) {
		j.resets = time.Now().Add(time.Duration(30+j.random.IntN(150)) * time.Minute)
		j.s.End(j.id, sim.Errored, sim.QuotaReached(time.Until(j.resets)))
	}},
	{"weekly quota", 1, func(j *job) { j.s.End(j.id, sim.Errored, sim.QuotaReached(72*time.Hour)) }},
	{"plan", 8, func(j *job) { j.s.End(j.id, sim.Finished, sim.App.Plan("The next part")) }},
	{"question", 8, func(j *job) { j.s.Append(j.id, sim.Choice("Which?", false, "This", "That")) }},
	{"held command", 5, func(j *job) { j.s.Append(j.id, run(sim.Run{Line: destructive})) }},
	{"password prompt", 2, func(j *job) {
		j.hung = true
		j.s.Append(j.id, run(sim.Run{Line: "sudo apt install jq", Output: "[sudo] password for dev:", Lasts: true}))
	}},
	{"endless reading", 1, looping(func(int) *lspb.Step { return sim.Tool("read_file", "Path", "main.go") })},

	{"network error", 8, func(j *job) { j.s.End(j.id, sim.Errored, sim.NetworkDown()) }},
	{"restart in a wait", 3, func(j *job) {
		j.s.End(j.id, sim.Errored, sim.NoCapacity())
		j.after(2*tick, j.restart)
	}},
	{"refused Continue", 3, func(j *job) {
		j.setFaults(failing(sim.SendMessage, sim.Unavailable))
		j.s.End(j.id, sim.Errored, sim.NoCapacity())
		j.after(90*time.Second, func() { j.setFaults(sim.Faults{}) })
	}},
	{"subagent's hold", 2, func(j *job) {
		j.s.Put(sim.Conversation{ID: j.id + "/sub", Parent: j.id})
		j.s.Append(j.id+"/sub", command(destructive))
		j.after(70*time.Second, func() { j.s.End(j.id+"/sub", sim.Finished) })
	}},
	{"refusal by a hook", 3, func(j *job) { j.s.Append(j.id, sim.DeniedByHook(command("git push --force"))) }},
	{"task after the turn", 4, func(j *job) {
		task := j.s.Append(j.id, run(sim.Run{Line: "npm run e2e", Background: true, Unasked: true}))
		j.s.End(j.id, sim.Finished, sim.Reply("The tests are running."))
		j.after(6*time.Minute, func() { j.s.Finish(j.id, task, 0) })
	}},
	{"edit and edit back", 0.5, looping(func(round int) *lspb.Step {
		return []*lspb.Step{
			sim.Tool("edit_file", "Path", "cart.go", "Replacement", "b"), run(sim.Run{Line: "go test", Exit: 1, Unasked: true}),
			sim.Tool("edit_file", "Path", "cart.go", "Replacement", "a"), sim.Reply("That did not help."),
		}[round%4]
	})},
	{"numbered tries", 0.5, looping(func(round int) *lspb.Step { return run(sim.Run{Line: fmt.Sprint("python -m venv env", round)}) })},
	{"two commands in turn", 0.5, looping(func(round int) *lspb.Step { return run(sim.Run{Line: []string{"git status", "git diff"}[round%2]}) })},
	{"wait loop", 0.5, func(j *job) {
		wait := j.s.Append(j.id, run(sim.Run{Line: "until pg_isready; do sleep 10; done", Output: "no response\n", Lasts: true}))
		j.loop(func(int) { j.s.Print(j.id, wait, "no response\n") })
	}},
	{"crashing server", 0.2, func(j *job) { j.crash(4) }},
}

func looping(step func(round int) *lspb.Step) func(*job) {
	return func(j *job) { j.loop(func(round int) { j.s.Append(j.id, step(round)) }) }
}

// job is a simulated agent. It knows only what its server shows.
type job struct {
	*shift
	random *rand.Rand
	id     string
	odds   float64 // multiplies the mishaps' rates

	done, messages int
	nextStep       time.Time
	hung           bool
	resets         time.Time // of its quota
	over, stopped  bool

	stillSince time.Time // zero while it goes on, or once the person has been told
	still      bool
}

func (j *job) folder() string { return home + "/" + j.id }

// loop has the agent get nowhere for the rest of the night. It falls silent a while after that should have been told.
func (j *job) loop(play func(round int)) {
	j.hung = true
	for round := range int(3 * stallAfter / tick) {
		j.after(time.Duration(round)*tick, func() {
			if !j.stopped {
				play(round)
			}
		})
	}
}

func (j *job) act() {
	if j.over || j.stopped || j.hung {
		return
	}
	if state := j.s.State(j.id); state.Idle || state.Waiting > 0 {
		return
	}
	j.still, j.stillSince = false, time.Time{}
	if time.Now().Before(j.nextStep) {
		return
	}
	j.nextStep = time.Now().Add(stepTime)
	j.done++
	if j.done > steps {
		j.over = true
		j.s.End(j.id, sim.Finished, sim.Reply("All done."))
		return
	}
	j.still, j.stillSince = true, time.Now()
	roll := j.random.Float64() * 1000
	for _, m := range mishaps {
		roll -= m.perMille * j.odds
		if roll < 0 && j.done > 1 {
			m.happen(j)
			return
		}
	}
	j.s.Append(j.id, run(sim.Run{Line: fmt.Sprint("make part", j.done)}))
}

// shift is a night of three runs, with nobody there.
type shift struct {
	*world
	s      *server
	random *rand.Rand
	jobs   []*job
	paused map[string]bool
	seen   int // events
	agenda []appointment

	longestUntold time.Duration
}

type appointment struct {
	at   time.Time
	play func()
}

func startShift(w *world, seed uint64, odds float64) *shift {
	n := &shift{world: w, s: w.start(sim.Options{}), random: rand.New(rand.NewPCG(seed, 0)), paused: map[string]bool{}}
	n.setFaults(sim.Faults{})
	for i, id := range []string{"a", "b", "c"} {
		j := &job{shift: n, id: id, odds: odds, random: rand.New(rand.NewPCG(seed, uint64(i+1)))}
		n.s.Put(idle(in(id, j.folder())))
		n.s.Write(id, "Do it all")
		n.jobs = append(n.jobs, j)
	}
	w.wait(soon)
	return n
}

func (n *shift) after(d time.Duration, play func()) {
	n.agenda = append(n.agenda, appointment{time.Now().Add(d), play})
}

func (n *shift) setFaults(faults sim.Faults) {
	faults.SubagentTimeout = sim.TimeoutAsError
	n.s.SetFaults(faults)
}

func (n *shift) restart() {
	n.relaunch()
	for _, j := range n.jobs {
		n.startOver(j)
	}
}

// crash ends the server, and starts another that shows the runs at work, though they get no further.
func (n *shift) crash(times int) {
	n.checkMessages()
	n.s.Kill()
	n.s = n.start(sim.Options{})
	n.agenda = nil
	for _, j := range n.jobs {
		j.messages = 0
		j.hung = true
		if !j.over && !j.stopped {
			n.s.Put(in(j.id, j.folder()))
			j.stillSince = cmp.Or(j.stillSince, time.Now())
		}
	}
	if times > 1 {
		n.after(2*tick, func() { n.crash(times - 1) })
	}
}

// job takes a subagent's id too.
func (n *shift) job(id string) *job {
	return n.jobs[slices.IndexFunc(n.jobs, func(j *job) bool { return j.id == id[:1] })]
}

// pass lets a tick go by, and checks what YesMan did in it.
func (n *shift) pass() {
	for {
		next := slices.IndexFunc(n.agenda, func(a appointment) bool { return !a.at.After(time.Now()) })
		if next < 0 {
			break
		}
		play := n.agenda[next].play
		n.agenda = slices.Delete(n.agenda, next, next+1)
		play()
	}
	for _, j := range n.jobs {
		j.act()
	}
	n.wait(tick)
	n.checkMessages()
	n.mu.Lock()
	events := n.events[n.seen:]
	n.seen = len(n.events)
	n.mu.Unlock()
	for _, j := range n.jobs {
		// A wait for the quota's reset is Away's plan, and a pause is the person's.
		if !j.stillSince.IsZero() && !j.stopped && !n.paused[j.id] {
			n.longestUntold = max(n.longestUntold, min(time.Since(j.stillSince), time.Since(j.resets)))
		}
	}
	for _, event := range events {
		for _, j := range n.jobs {
			isAboutIt := event.Conversation != "" && n.job(event.Conversation) == j || strings.Contains(event.Text, "keeps ending and starting again")
			if event.NeedsPerson && !event.Quiet && isAboutIt {
				j.stillSince = time.Time{}
			}
		}
		n.check(event.Outcome != history.Ran || event.Rule == "", "a command that never ran is told: %+v", event)
	}
}

// isSettled reports whether each run has finished, or has been told and can only go on with the person.
func (n *shift) isSettled(away bool) bool {
	return len(n.agenda) == 0 && !slices.ContainsFunc(n.jobs, func(j *job) bool {
		isTold := j.still && j.stillSince.IsZero()
		return !j.over && (!isTold || away && !j.hung)
	})
}

func (n *shift) checkMessages() {
	total := 0
	for _, j := range n.jobs {
		total += j.messages
	}
	for _, sent := range n.s.Messages(total, 0) {
		j := n.job(sent.Conversation)
		j.messages++
		n.check(!n.paused[j.id], "sent into a pause: %+v", sent)
		n.check(!j.stopped, "sent after a stop: %+v", sent)
		n.check(!sent.WhileRunning && j.still, "sent twice for one ending: %+v", sent)
		n.check(!time.Now().Before(j.resets) && j.messages <= 20, "sent too early or too often: %+v", sent)
		j.still = sent.Refusal != ""
	}
}

// meddle plays the person and a bad connection.
func (n *shift) meddle() {
	j := n.jobs[n.random.IntN(len(n.jobs))]
	switch n.random.IntN(300) {
	case 0, 1:
		n.Pause(j.folder(), 0)
		n.wait(slowMessage) // What was sent before the pause may land.
		n.checkMessages()
		n.paused[j.id] = true
	case 2, 3, 4, 5, 6, 7, 8, 9:
		n.Resume(j.folder())
		if n.paused[j.id] {
			n.startOver(j)
		}
	case 10:
		n.restart()
	case 11:
		if n.random.IntN(3) == 0 && n.Stop(n.Context(), j.id) == nil {
			n.checkMessages()
			j.stopped = true
		}
	case 12, 13, 14:
		n.setFaults(failing([]sim.Method{sim.SendMessage, sim.Interaction}[n.random.IntN(2)], sim.LoseReply))
	case 15, 16:
		n.setFaults(sim.Faults{})
	case 17:
		n.setFaults(sim.Faults{MessageDelay: slowMessage})
	}
}

// startOver notes that YesMan sees a run anew, and so times it from now.
func (n *shift) startOver(j *job) {
	delete(n.paused, j.id)
	if !j.stillSince.IsZero() {
		j.stillSince = time.Now()
	}
}

func TestRandomNightsOfMishaps(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inWorld(t, slowPolls+fmt.Sprint("away.always = ", seed%4 != 0), func(w *world) {
				n := startShift(w, seed, 4)
				for range 2 * time.Hour / tick {
					n.meddle()
					n.pass()
					w.check(n.longestUntold <= stallAfter+time.Minute, "a run stood still untold: %+v", w.Status().Runs)
				}
				held := map[string]bool{}
				for _, event := range w.eventsOf(history.Held) {
					w.check(!held[event.ID], "held twice: %+v", event)
					held[event.ID] = true
				}
			})
		})
	}
}

// TestNights is a benchmark, but only a test can have a fake clock. "make bench" runs it.
func TestNights(t *testing.T) {
	if *nights == 0 {
		t.Skip("it runs with -nights N")
	}
	for _, away := range []bool{false, true} {
		var mu sync.Mutex
		var runs, finished, summedUp int
		var longest time.Duration
		t.Run(fmt.Sprint("away ", away), func(t *testing.T) {
			for seed := range uint64(*nights) {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					inWorld(t, slowPolls+fmt.Sprint("away.always = ", away), func(w *world) {
						n := startShift(w, seed, 1)
						for range 8 * time.Hour / tick {
							n.pass()
							if n.isSettled(away) {
								break
							}
						}
						w.wait(soon)
						summaries := w.eventsWhere(func(e api.Event) bool { return e.Outcome == history.Finished && e.Error == "" && e.Run.WaitsFor == "" })
						mu.Lock()
						defer mu.Unlock()
						runs, longest = runs+len(n.jobs), max(longest, n.longestUntold)
						finished += len(slices.DeleteFunc(n.jobs, func(j *job) bool { return !j.over }))
						summedUp += len(summaries)
					})
				})
			}
		})
		fmt.Printf("  Away %-5t  %d of %d runs finish (%.0f%%); the longest untold stall is %v\n", away, finished, runs, 100*float64(finished)/float64(runs), longest)
		if summedUp != finished || longest > stallAfter+time.Minute {
			t.Errorf("%d runs were called finished, and a stall went untold for %v", summedUp, longest)
		}
	}
}
