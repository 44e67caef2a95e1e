//go:build linux

package agents

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// openTerminal starts the agent's terminal interface in its ordinary mode, under tmux.
func (w *world) openTerminal() {
	w.Helper()
	w.write(home+"/.tmux.conf", "set -g remain-on-exit on\n")
	w.output("tmux", append([]string{"new-session", "-d", "-x", "160", "-y", "60", "-c", project, string(w.client.name)}, w.client.ordinary...)...)
	if w.client.review != nil {
		w.client.review(w)
	}
	w.awaitScreen(w.client.ready)
}

func (w *world) screen() string {
	w.Helper()
	return compact(w.output("tmux", "capture-pane", "-p"))
}

// shows is blind to where the interface has wrapped a line.
func (w *world) shows(text string) bool {
	w.Helper()
	return strings.Contains(strings.Join(strings.Fields(w.screen()), " "), text)
}

func compact(screen string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(screen, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" }), "\n")
}

func (w *world) awaitScreen(text string) {
	w.Helper()
	w.eventually("the screen shows "+text, func() bool { return w.shows(text) })
}

// look puts what the person sees into the test's log.
func (w *world) look(when string) {
	w.Helper()
	w.Logf("the screen %s:\n%s", when, w.screen())
}

func (w *world) press(key string) {
	w.Helper()
	w.output("tmux", "send-keys", key)
}

// pressUntil presses a key until it has had its effect. An interface drops one that comes right after other keys, or right after a dialog opens.
func (w *world) pressUntil(key, what string, done func() bool) {
	w.Helper()
	const pressGap = 2 * time.Second
	next := time.Now().Add(pressGap / 4)
	w.eventually(what, func() bool {
		if done() {
			return true
		}
		if time.Now().After(next) {
			w.press(key)
			next = time.Now().Add(pressGap)
		}
		return false
	})
}

// say sends a message as the person, and returns once the model has it.
func (w *world) say(message string) {
	w.Helper()
	w.typeAndSend(message, func() bool { return w.hasTurn() && strings.Contains(w.turn.body, message) })
}

func (w *world) typeAndSend(message string, sent func() bool) {
	w.Helper()
	w.output("tmux", "send-keys", "-l", message)
	w.awaitScreen(message)
	w.pressUntil("Enter", "the message is sent", sent)
}

// agreeOnScreen waits for the agent's own question, and says yes to it.
func (w *world) agreeOnScreen() {
	w.Helper()
	w.awaitScreen(w.client.question)
	w.look("when the agent asks")
	w.pressUntil("Enter", "the question is answered", func() bool { return !w.shows(w.client.question) })
}

// interrupt ends the turn from the keyboard. One interface wants the key twice, and in another a second press opens a menu.
func (w *world) interrupt() {
	w.Helper()
	w.pressUntil("Escape", "the turn is interrupted", func() bool { return slices.ContainsFunc([]string{"nterrupted", "cancelled"}, w.shows) })
}

// choose picks an option of a numbered list.
func (w *world) choose(option string) {
	w.Helper()
	isSelected := regexp.MustCompile(`[›❯] \d\. ` + regexp.QuoteMeta(option))
	w.pressUntil("Down", option+" is selected", func() bool { return isSelected.MatchString(w.screen()) })
	w.pressUntil("Enter", option+" is chosen", func() bool { return !isSelected.MatchString(w.screen()) })
}
