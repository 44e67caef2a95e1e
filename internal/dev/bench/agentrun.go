package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// savePatience bounds the wait for any save.
const savePatience = 5 * time.Minute

// agentRun is the built program, and a simulated agent at work in a real folder.
type agentRun struct {
	program, state, workspace string

	server  *sim.Process
	app     process
	store   *checkpoint.Store
	answers int
	// steps counts those that must have a checkpoint.
	steps int
}

// startRun takes settings of [undo].
func (b *bench) startRun(workspace string, settings ...string) (*agentRun, error) {
	state, err := b.tempDir()
	if err != nil {
		return nil, err
	}
	text := "notifications = \"off\"\n[accept]\nfile_edits = true\n[undo]\nwait = \"5m\"\n" + strings.Join(settings, "\n")
	if err := os.WriteFile(paths.Under(state).ConfigFile(), []byte(text), 0o600); err != nil {
		return nil, err
	}
	r := &agentRun{program: b.program, state: state, store: checkpoint.Open(state), workspace: workspace}
	r.server, err = sim.Spawn(sim.Options{Home: home, Folders: []string{workspace}})
	if err != nil {
		return nil, err
	}
	b.stops = append(b.stops, r.server.Kill)
	r.app, err = b.startApp(os.Stderr, paths.HomeVariable+"="+state)
	r.setIdle(false)
	return r, err
}

func (r *agentRun) setIdle(idle bool) {
	r.server.Put(sim.Conversation{ID: "run", Title: "Save and change", Folders: []string{r.workspace}, Idle: idle})
}

// ask has a step accepted. The server times the prompt.
func (r *agentRun) ask(step *lspb.Step) (sim.Answer, error) {
	r.server.Append("run", step)
	answers := r.server.Answers(r.answers, savePatience)
	r.answers++
	if len(answers) != 1 || !answers[0].Accept {
		return sim.Answer{}, errors.Join(fmt.Errorf("prompt %d got the answers %v", r.answers, answers), r.server.Err())
	}
	return answers[0], nil
}

// writing returns a command that may write, and lasts. Each differs, or the guard would see a loop.
func (r *agentRun) writing(unasked bool) *lspb.Step {
	r.steps++
	return sim.App.Run(sim.Run{Line: fmt.Sprint("make step-", r.steps), Cwd: r.workspace, Lasts: true, Unasked: unasked})
}

// command plays an effect as an accepted command, and returns how long its prompt waited.
func (r *agentRun) command(effect func() error) (time.Duration, error) {
	answer, err := r.ask(r.writing(false))
	if err != nil {
		return 0, err
	}
	err = effect()
	r.server.Finish("run", answer.Index, 0)
	return answer.Waited, err
}

func noEffect() error { return nil }

// awaitQuiet returns once the program has finished with the last step.
func (r *agentRun) awaitQuiet() {
	for busy := time.Hour; busy > time.Millisecond; {
		before := r.app.cpu()
		time.Sleep(20 * time.Millisecond)
		busy = r.app.cpu() - before
	}
}

// awaitRecord plays an event, and returns the closed record with some text in it as soon as the log has that.
func (r *agentRun) awaitRecord(text string, event func()) (closed checkpoint.Checkpoint, err error) {
	logs, _ := filepath.Glob(filepath.Join(paths.Under(r.state).Checkpoints(), "*", "checkpoints.jsonl"))
	if len(logs) != 1 {
		return closed, fmt.Errorf("the store has %d logs", len(logs))
	}
	log, err := os.Open(logs[0])
	if err != nil {
		return closed, err
	}
	defer log.Close()
	if _, err := log.Seek(0, io.SeekEnd); err != nil {
		return closed, err
	}
	start := time.Now()
	event()
	lines := bufio.NewReader(log)
	var line string
	for time.Since(start) < savePatience {
		more, err := lines.ReadString('\n')
		line += more
		switch {
		case errors.Is(err, io.EOF): // A read may catch a line half written.
			time.Sleep(100 * time.Microsecond)
		case err != nil:
			return closed, err
		case strings.Contains(line, text) && strings.Contains(line, `"after":`):
			err = json.Unmarshal([]byte(line), &closed)
			return closed, err
		default:
			line = ""
		}
	}
	return closed, fmt.Errorf("%s was never recorded", text)
}

// wantWhole makes sure that the figures are those of real checkpoints.
func (r *agentRun) wantWhole() error {
	r.awaitQuiet()
	list, err := r.store.List(checkpoint.Filter{})
	commands := map[string]bool{}
	for _, c := range list {
		isCommand := c.Kind == checkpoint.KindCommand
		if c.Uncovered != "" || isCommand && (commands[c.Text] || !strings.HasPrefix(c.Text, "make step-")) {
			return fmt.Errorf("a checkpoint is not whole, or is one too many: %+v", c)
		}
		commands[c.Text] = true
	}
	if len(list) != r.steps {
		return cmp.Or(err, fmt.Errorf("there are %d checkpoints, want %d", len(list), r.steps))
	}
	return err
}

// undo runs "yesman undo", and returns its time and its peak memory in MB.
func (r *agentRun) undo(args ...string) (took time.Duration, peak float64, err error) {
	var output strings.Builder
	undo := exec.Command(r.program, slices.Concat([]string{"undo", "--yes"}, args)...)
	undo.Dir = r.workspace
	undo.Env = append(os.Environ(), paths.HomeVariable+"="+r.state, "HOME="+filepath.Join(r.state, "home"))
	undo.Stderr = &output
	start := time.Now()
	if err := undo.Start(); err != nil {
		return 0, 0, err
	}
	ended := make(chan error)
	go func() { ended <- undo.Wait() }()
	for { // The peak that the system reports at the end may be that of this process, from before the exec.
		peak = max(peak, process(undo.Process.Pid).megabytes("VmHWM"))
		select {
		case err := <-ended:
			if err != nil {
				err = fmt.Errorf("undo: %w: %s", err, output.String())
			}
			return time.Since(start), peak, err
		case <-time.After(2 * time.Millisecond):
		}
	}
}
