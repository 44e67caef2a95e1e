package demo

import (
	"context"
	"slices"
	"time"

	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

const lookEvery = 100 * time.Millisecond

// agent plays one conversation. Its commands are only ever text.
type agent struct {
	ctx    context.Context
	server *sim.Process
	sim.Conversation
	seenAnswers, seenMessages int
	hasEnded                  bool // its turn, by itself
}

// goesOn is false once the demo has ended, or the person has stopped the run.
func (a *agent) goesOn() bool {
	return a.ctx.Err() == nil && (a.hasEnded || !a.server.State(a.ID).Idle)
}

func (a *agent) run(gap time.Duration, commands ...string) {
	for _, command := range commands {
		a.ask(sim.App.Run(sim.Run{Line: command, Cwd: a.Folders[0]}))
		a.rest(gap)
	}
}

// ask waits for the answer to a step, and reports whether it was an accept.
func (a *agent) ask(step *lspb.Step) bool {
	return a.goesOn() && a.answerTo(a.server.Append(a.ID, step))
}

func (a *agent) answerTo(index int) bool {
	for a.rest(lookEvery) && a.goesOn() {
		answers := a.server.Answers(a.seenAnswers, 0)
		a.seenAnswers += len(answers)
		if i := slices.IndexFunc(answers, func(answer sim.Answer) bool { return answer.Conversation == a.ID && answer.Index == index }); i >= 0 {
			return answers[i].Accept
		}
	}
	return false
}

// perform asks to run a command, and plays its effect while it shows as running.
func (a *agent) perform(command string, effect func() error) {
	if !a.goesOn() {
		return
	}
	index := a.server.Append(a.ID, sim.App.Run(sim.Run{Line: command, Cwd: a.Folders[0], Lasts: true}))
	if !a.answerTo(index) {
		return
	}
	exit := 0
	if err := effect(); err != nil {
		a.server.Print(a.ID, index, err.Error())
		exit = 1
	}
	a.server.Finish(a.ID, index, exit)
}

// awaitMessage waits until the person or Away has the conversation go on.
func (a *agent) awaitMessage() {
	for a.rest(lookEvery) {
		messages := a.server.Messages(a.seenMessages, 0)
		a.seenMessages += len(messages)
		if slices.ContainsFunc(messages, func(sent sim.Sent) bool { return sent.Conversation == a.ID && sent.Refusal == "" }) {
			a.hasEnded = false
			return
		}
	}
}

func (a *agent) rest(d time.Duration) bool {
	select {
	case <-a.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (a *agent) end(ending sim.Ending, last *lspb.Step) {
	if a.goesOn() {
		a.hasEnded = true
		a.server.End(a.ID, ending, last)
	}
}

func (a *agent) finish(lastWords string) { a.end(sim.Finished, sim.Reply(lastWords)) }
