package demo

import (
	"context"
	"slices"
	"time"

	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

const lookEvery = 100 * time.Millisecond

// actor plays one of Antigravity's conversations. Its commands are only ever text.
type actor struct {
	ctx    context.Context
	server *sim.Process
	sim.Conversation
	seenAnswers, seenMessages int
	hasEnded                  bool // its turn, by itself
}

// goesOn is false once the demo has ended, or the person has stopped the run.
func (a *actor) goesOn() bool {
	return a.ctx.Err() == nil && (a.hasEnded || !a.server.State(a.ID).Idle)
}

func (a *actor) run(gap time.Duration, commands ...string) {
	for _, command := range commands {
		a.ask(sim.App.Run(sim.Run{Line: command, Cwd: a.Folders[0]}))
		a.rest(gap)
	}
}

// ask waits for the answer to a step, and reports whether it was an accept.
func (a *actor) ask(step *lspb.Step) bool {
	return a.goesOn() && a.answerTo(a.server.Append(a.ID, step))
}

func (a *actor) answerTo(index int) bool {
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
func (a *actor) perform(command string, effect func() error) {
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

// edit changes a file of the website without asking, as Antigravity does by default.
func (a *actor) edit(site website, name, content string) {
	if !a.goesOn() {
		return
	}
	step := sim.App.Editing(site.path(name), websiteFiles[name], content)
	index := a.server.Append(a.ID, step)
	a.rest(time.Second)
	if site.write(map[string]string{name: content}) == nil {
		a.server.Replace(a.ID, index, sim.Done(step))
	}
}

// awaitMessage waits until the person or Away has the conversation go on.
func (a *actor) awaitMessage() {
	for a.rest(lookEvery) {
		messages := a.server.Messages(a.seenMessages, 0)
		a.seenMessages += len(messages)
		if slices.ContainsFunc(messages, func(sent sim.Sent) bool { return sent.Conversation == a.ID && sent.Refusal == "" }) {
			a.hasEnded = false
			return
		}
	}
}

func (a *actor) rest(d time.Duration) bool { return rest(a.ctx, d) }

// rest reports false if ctx ends first.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (a *actor) end(ending sim.Ending, last *lspb.Step) {
	if a.goesOn() {
		a.hasEnded = true
		a.server.End(a.ID, ending, last)
	}
}

func (a *actor) finish(lastWords string) { a.end(sim.Finished, sim.Reply(lastWords)) }
