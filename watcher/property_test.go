package watcher_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"yesman/internal/history"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

var folderOf = map[string]string{"a": projectA, "b": projectB, "sub": projectB}

// night plays random prompts, pauses, restarts and errors, and remembers what must come of them.
type night struct {
	*world
	random   *rand.Rand
	server   *server
	steps    map[string][]*lspb.Step // by conversation, as a restarted server loads them
	seen     int                     // how many of this server's answers have been checked
	taken    map[string]bool
	ordinary []string
	paused   map[string]bool
}

func TestRandomNights(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				n := &night{
					world: w, random: rand.New(rand.NewPCG(seed, 0)),
					steps: map[string][]*lspb.Step{}, taken: map[string]bool{}, paused: map[string]bool{},
				}
				n.restart()
				for range 60 {
					n.act()
					w.wait(pick(n, 0, 0, time.Millisecond, 100*time.Millisecond, 700*time.Millisecond))
					n.checkAnswers()
				}
				n.checkTheMorning()
			})
		})
	}
}

func pick[T any](n *night, choices ...T) T { return choices[n.random.IntN(len(choices))] }

func (n *night) act() {
	switch id := pick(n, "a", "b", "sub"); n.random.IntN(12) {
	case 0:
		n.propose(id, fmt.Sprint(destructive, len(n.steps[id])))
	case 1, 2:
		n.switchOver(folderOf[id])
	case 3:
		n.server.Kill()
		n.checkAnswers()
		n.restart()
	case 4, 5:
		n.misbehave(id)
	default:
		n.proposeOrdinary(id)
	}
}

func (n *night) propose(id, line string) {
	step := createdNow(command(line))
	n.steps[id] = append(n.steps[id], step)
	n.server.Append(id, step)
}

func (n *night) proposeOrdinary(id string) {
	n.ordinary = append(n.ordinary, fmt.Sprint("echo ", len(n.ordinary)))
	n.propose(id, n.ordinary[len(n.ordinary)-1])
}

func (n *night) switchOver(folder string) {
	pause := !n.paused[folder]
	if !pause {
		n.Resume(folder)
	} else {
		n.Pause(folder, 0)
		n.wait(0) // What was sent before the pause may land.
		n.checkAnswers()
	}
	n.paused[folder] = pause
}

// misbehave brings a prompt during a fault, which is too short to use up its tries.
func (n *night) misbehave(id string) {
	faults := failing(
		pick(n, sim.AnyMethod, sim.Summaries, sim.Steps, sim.Interaction),
		pick(n, sim.Refuse, sim.Rubbish, sim.RejectToken, sim.LoseReply, sim.Hang))
	n.server.SetFaults(faults)
	n.proposeOrdinary(id)
	n.wait(pick(n, 0, 30*time.Millisecond, 300*time.Millisecond))
	n.server.SetFaults(pick(n, sim.Faults{}, sim.NoStreams(), sim.Faults{HideWaiting: true, PageSize: 2}))
	n.wait(pick(n, 0, 3*time.Second))
}

func (n *night) restart() {
	n.server, n.seen = n.start(sim.Options{}), 0
	n.server.Put(in("a", projectA), in("b", projectB), sim.Conversation{ID: "sub", Parent: "b"})
	for id, steps := range n.steps {
		n.server.Append(id, steps...)
	}
}

func (n *night) checkAnswers() {
	for _, answer := range n.server.Answers(n.seen, 0) {
		n.seen++
		n.check(answer.Refusal == "" && !n.taken[answer.Text], "answered twice: %+v", answer)
		n.check(!n.paused[folderOf[answer.Conversation]], "answered while paused: %+v", answer)
		n.check(slices.Contains(n.ordinary, answer.Text), "answered though the guard holds it: %+v", answer)
		n.taken[answer.Text] = true
		n.steps[answer.Conversation][answer.Index] = sim.Done(n.steps[answer.Conversation][answer.Index])
	}
}

func (n *night) checkTheMorning() {
	n.ResumeAll()
	clear(n.paused)
	n.wait(15 * time.Second)
	n.checkAnswers()
	for _, line := range n.ordinary {
		n.check(n.taken[line], "%q was lost", line)
	}
	for _, event := range n.eventsOf(history.Accepted) {
		n.check(n.taken[event.Text], "%q is shown as accepted, or shown twice", event.Text)
		n.taken[event.Text] = false
	}
	held := len(n.steps["a"]) + len(n.steps["b"]) + len(n.steps["sub"]) - len(n.ordinary)
	n.check(len(n.Status().Pending) == held && len(n.eventsOf(history.Held)) == held,
		"want %d holds, signalled once each; got %d, signalled %d times", held, len(n.Status().Pending), len(n.eventsOf(history.Held)))
}
