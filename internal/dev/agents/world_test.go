//go:build linux

package agents

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
)

const (
	// patience is long, as an agent takes many seconds to start on a busy machine.
	patience = 2 * time.Minute
	lookGap  = 200 * time.Millisecond

	waitedInVain = "it never happened that"

	yesmanHome = home + "/yesman"
	appLog     = home + "/app.log"
	agentLog   = home + "/agent.log"
)

// world is the inside of a seal: one agent that is connected to YesMan, its model, and a project.
// The end of the seal ends every process in it.
type world struct {
	*testing.T
	client client
	model  *model
	app    *os.Process
	turn   *request // the one that waits for the model's reply
}

func newWorld(t *testing.T, c client) *world {
	w := &world{T: t, client: c}
	w.Setenv("YESMAN_HOME", yesmanHome)
	w.Setenv("YESMAN_SERVERS_UNDER", strconv.Itoa(os.Getpid()))
	w.Cleanup(w.reportFailure)
	w.makeProject()
	c.setUp(w, w.startModel())
	w.Log(w.yesman("connect", string(c.name)))
	return w
}

// makeProject leaves a program in C as a person would at bedtime: built, with an ignored file and with work that is in no commit.
func (w *world) makeProject() {
	w.write(home+"/.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")
	w.write(project+"/Makefile", "greet: greet.c\n\tcc -o greet greet.c\n")
	w.write(project+"/greet.c", "#include <stdio.h>\n\nint main(void) {\n"+goodLine+"\n}\n")
	w.write(project+"/.gitignore", "/greet\n/local.ini\n")
	w.write(project+"/local.ini", "PORT=8080\n")
	w.shell("git init -q && git add -A && git commit -qm Start && make && git init -q --bare ../backup.git && git remote add backup ../backup.git")
	w.write(project+"/notes.txt", "An evening's thinking\n")
}

func (w *world) write(path, content string) {
	w.Helper()
	must(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.T, os.WriteFile(path, []byte(content), 0o644))
}

// read returns "" for a file that is missing.
func (w *world) read(path string) string {
	w.Helper()
	content, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		must(w.T, err)
	}
	return string(content)
}

// output runs a program in the project, and fails the test unless it succeeds.
func (w *world) output(name string, args ...string) string {
	w.Helper()
	var problems strings.Builder
	command := exec.Command(name, args...)
	command.Dir = project
	command.Stderr = &problems
	printed, err := command.Output()
	if err != nil {
		w.Fatalf("%s %q: %v\n%s%s", name, args, err, printed, &problems)
	}
	return string(printed)
}

func (w *world) shell(line string) string {
	w.Helper()
	return w.output("sh", "-c", line)
}

func (w *world) yesman(args ...string) string {
	w.Helper()
	return w.output(program, args...)
}

// start runs a program in the project with its output in a file. The channel is closed when it has ended.
func (w *world) start(log, name string, args ...string) (*os.Process, <-chan struct{}) {
	w.Helper()
	file, err := os.Create(log)
	must(w.T, err)
	defer file.Close()
	command := exec.Command(name, args...)
	command.Dir = project
	command.Env = command.Environ() // This sets PWD, by which opencode finds its project.
	command.Stdout, command.Stderr = file, file
	must(w.T, command.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = command.Wait() // The tests go by what it did.
	}()
	return command.Process, ended
}

func (w *world) startApp() {
	w.Helper()
	w.write(yesmanHome+"/config.toml", "notifications = 'off'\naway.retry_after = '1s'\naway.reject_after = '1s'\n")
	w.app, _ = w.start(appLog, program, "run", "--headless")
	w.eventually("the app takes requests", func() bool { return exec.Command(program, "status").Run() == nil })
}

// startUnattended starts a run that has no terminal and asks nothing. The function waits for its end.
func (w *world) startUnattended(message string) (awaitEnd func()) {
	w.Helper()
	_, ended := w.start(agentLog, string(w.client.name), append(w.client.unattended, message)...)
	return func() {
		w.Helper()
		select {
		case <-ended:
		case <-time.After(patience):
			w.Fatal("the agent did not end")
		}
	}
}

func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(lookGap) {
		if time.Now().After(deadline) {
			w.Fatal(waitedInVain, what)
		}
	}
}

func (w *world) check(holds bool, format string, args ...any) {
	w.Helper()
	if !holds {
		w.Fatalf(format, args...)
	}
}

func decoded[T any](w *world, args ...string) (value T) {
	w.Helper()
	must(w.T, json.Unmarshal([]byte(w.yesman(append(args, "--json")...)), &value))
	return value
}

// awaitHold returns the prompt that waits for the person, once there is one for this command.
func (w *world) awaitHold(line string) (hold api.Pending) {
	w.Helper()
	w.eventually("YesMan holds "+line, func() bool {
		pending := decoded[[]api.Pending](w, "pending")
		if len(pending) > 0 {
			hold = pending[0]
		}
		return hold.Text == line
	})
	w.check(hold.Agent == w.client.name && hold.Workspace == project, "the hold is %+v", hold)
	return hold
}

func (w *world) awaitNoHold() {
	w.Helper()
	w.eventually("nothing is held", func() bool { return len(decoded[[]api.Pending](w, "pending")) == 0 })
}

func (w *world) awaitRun(what string, holds func(api.Run) bool) (run api.Run) {
	w.Helper()
	w.eventually("the run "+what, func() bool {
		runs := decoded[[]api.Run](w, "runs")
		at := slices.IndexFunc(runs, holds)
		if at >= 0 {
			run = runs[at]
		}
		return at >= 0
	})
	return run
}

func (w *world) history() (records []history.Record) {
	w.Helper()
	for line := range strings.Lines(w.yesman("history", "--json")) {
		var record history.Record
		must(w.T, json.Unmarshal([]byte(line), &record))
		records = append(records, record)
	}
	return records
}

func (w *world) awaitRecord(what string, holds func(history.Record) bool) (record history.Record) {
	w.Helper()
	w.eventually("the history has "+what, func() bool {
		records := w.history()
		at := slices.IndexFunc(records, holds)
		if at >= 0 {
			record = records[at]
		}
		return at >= 0
	})
	w.check(record.Agent == w.client.name && record.Workspace == project, "the record is %+v", record)
	return record
}

func (w *world) reportFailure() {
	if !w.Failed() {
		return
	}
	screen, _ := exec.Command("tmux", "capture-pane", "-p").Output() // There may be no terminal.
	runs, _ := exec.Command(program, "runs").CombinedOutput()        // Nor an app.
	w.Logf("the screen:\n%s\nthe agent:\n%s\nthe runs:\n%s\nthe app:\n%s\nits log:\n%s",
		compact(string(screen)), w.read(agentLog), runs, w.read(appLog), w.read(yesmanHome+"/yesman.log"))
}
