package e2e

import (
	"fmt"
	"path/filepath"
	"slices"

	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// server is a simulated Antigravity in a process of its own.
type server struct {
	*sim.Process
	w          *world
	generation sim.Generation
}

// spawn starts a server that ends with the test.
func (w *world) spawn(options sim.Options) *server {
	w.Helper()
	options.Home = w.home
	process, err := sim.Spawn(options)
	w.must(err)
	w.Cleanup(process.Kill)
	w.tokens = append(w.tokens, process.Token)
	return &server{process, w, options.Generation}
}

// chat is a running conversation.
type chat struct {
	sim.Conversation
	server *server
}

// chat starts a conversation in a folder. Its id is the folder's name.
func (s *server) chat(folder string) *chat {
	id := filepath.Base(folder)
	c := &chat{sim.Conversation{ID: id, Title: "Work on " + id, Folders: []string{folder}}, s}
	s.Put(c.Conversation)
	s.Append(c.ID, sim.Message())
	return c
}

// openProject starts a server with one project, and a conversation in that.
func (w *world) openProject(name string) *chat {
	w.Helper()
	folder := w.project(name)
	return w.spawn(sim.Options{Folders: []string{folder}}).chat(folder)
}

// prompt is a step that waits, or once did.
type prompt struct {
	chat  *chat
	index int
}

func (c *chat) ask(step *lspb.Step) prompt { return prompt{c, c.server.Append(c.ID, step)} }

// propose asks to run a command, which is only ever text.
func (c *chat) propose(command string) prompt {
	return c.ask(c.server.generation.Command(command, c.Folders[0]))
}

// play adds a command that goes on as run says. It too is only ever text.
func (c *chat) play(run sim.Run) prompt {
	run.Cwd = c.Folders[0]
	return c.ask(c.server.generation.Run(run))
}

// end leaves the conversation idle after these last steps.
func (c *chat) end(ending sim.Ending, last ...*lspb.Step) { c.server.End(c.ID, ending, last...) }

// awaitMessages waits for exactly count messages, each of which must have been safe to take, and returns the last.
func (s *server) awaitMessages(count int) (last sim.Sent) {
	s.w.Helper()
	s.w.eventually(fmt.Sprint(count, " messages have come"), func() bool { return len(s.Messages(0, 0)) >= count })
	messages := s.Messages(0, 0)
	for _, last = range messages {
		if len(messages) > count || last.Refusal != "" || last.TookOver || last.WhileRunning || last.ToSubagent {
			s.w.Fatalf("want %d messages that were safe to take, got %+v", count, messages)
		}
	}
	return last
}

// wantNoMoreMessages gives YesMan two polls' time to send more than count messages, and fails if it does.
func (s *server) wantNoMoreMessages(count int) {
	s.w.Helper()
	s.awaitTwoPolls()
	s.awaitMessages(count)
}

func (p prompt) answers() []sim.Answer {
	p.chat.server.w.Helper()
	answers := p.chat.server.Answers(0, 0)
	p.chat.server.w.must(p.chat.server.Err())
	return slices.DeleteFunc(answers, func(a sim.Answer) bool { return a.Conversation != p.chat.ID || a.Index != p.index })
}

// awaitAnswer returns the one answer, which the server must have taken.
func (p prompt) awaitAnswer() sim.Answer {
	w := p.chat.server.w
	w.Helper()
	w.eventually("a prompt in "+p.chat.ID+" is answered", func() bool { return len(p.answers()) > 0 })
	answers := p.answers()
	if len(answers) != 1 || answers[0].Refusal != "" {
		w.Fatalf("want one answer that was taken, got %+v", answers)
	}
	return answers[0]
}

func (p prompt) awaitAccept() {
	p.chat.server.w.Helper()
	if answer := p.awaitAnswer(); !answer.Accept {
		p.chat.server.w.Fatalf("%q was rejected", answer.Text)
	}
}

// wantUnanswered gives YesMan two polls' time to answer, and fails if it does.
func (p prompt) wantUnanswered() {
	s := p.chat.server
	s.w.Helper()
	s.awaitTwoPolls()
	if answers := p.answers(); len(answers) > 0 {
		s.w.Fatalf("a prompt that should wait was answered: %+v", answers)
	}
}

func (s *server) awaitTwoPolls() {
	s.w.Helper()
	s.awaitCalls(sim.Summaries, s.Calls()[sim.Summaries]+2)
}

func (s *server) awaitCalls(method sim.Method, count int) {
	s.w.Helper()
	s.w.eventually(fmt.Sprint(method, " has been called ", count, " times"), func() bool { return s.Calls()[method] >= count })
}

func (p prompt) acceptInIDE() { p.chat.server.AcceptInIDE(p.chat.ID, p.index) }

// openTwoProjects starts one server that runs both.
func (w *world) openTwoProjects() (shop, website *chat) {
	w.Helper()
	folders := []string{w.project("shop-api"), w.project("website")}
	s := w.spawn(sim.Options{Folders: folders})
	return s.chat(folders[0]), s.chat(folders[1])
}

// The guard holds both in every shell.
const (
	discard   = "git reset --hard"
	password  = "hunter2hunter2"
	forcePush = "git push --force https://dev:" + password + "@example.com/shop.git main"
)
