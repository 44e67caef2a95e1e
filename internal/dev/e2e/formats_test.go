package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

func decode[T any](w *world, text string) (value T) {
	w.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		w.Fatalf("%v in %q", err, text)
	}
	return value
}

// The JSON formats are spelled out again here, as they are a contract.
type (
	status struct {
		Workspaces []workspace `json:"workspaces"`
		Problems   []string    `json:"problems"`
		State      string      `json:"state"`
		Servers    int         `json:"servers"`
		Away       bool        `json:"away"`
		Unguarded  []struct {
			ID string `json:"id"`
		} `json:"unguarded"`
	}
	workspace struct {
		Name        string    `json:"name"`
		Path        string    `json:"path"`
		State       string    `json:"state"`
		Accepted    int       `json:"accepted"`
		Pending     int       `json:"pending"`
		PausedUntil time.Time `json:"paused_until"`
	}
	run struct {
		ID        string    `json:"id"`
		Workspace string    `json:"workspace"`
		Title     string    `json:"title"`
		Since     time.Time `json:"since"`
		Text      string    `json:"text"`
		State     string    `json:"state"`
	}
	pending struct {
		ID        string `json:"id"`
		Workspace string `json:"workspace"`
		Kind      string `json:"kind"`
		Text      string `json:"text"`
		Rule      string `json:"rule"`
		Reason    string `json:"reason"`
	}
	record struct {
		V            int       `json:"v"`
		Time         time.Time `json:"time"`
		Workspace    string    `json:"workspace"`
		Conversation string    `json:"conversation"`
		Kind         string    `json:"kind"`
		Text         string    `json:"text"`
		Cwd          string    `json:"cwd"`
		Outcome      string    `json:"outcome"`
		By           string    `json:"by"`
		Rule         string    `json:"rule"`
		Reason       string    `json:"reason"`
		ExitCode     *int      `json:"exit_code"`
		Run          summary   `json:"run"`
	}
	summary struct {
		Accepted int    `json:"accepted"`
		Held     int    `json:"held"`
		Failed   int    `json:"failed"`
		Asked    string `json:"asked"`
		Said     string `json:"said"`
	}
)

func (w *world) status() status {
	w.Helper()
	return decode[status](w, w.yesman("status", "--json"))
}

// awaitWorkspaces waits for exactly these, each written as "NAME STATE".
func (w *world) awaitWorkspaces(want ...string) {
	w.Helper()
	w.eventually(fmt.Sprintf("the workspaces are %q", want), func() bool {
		var listed []string
		for _, workspace := range w.status().Workspaces {
			listed = append(listed, workspace.Name+" "+workspace.State)
		}
		return slices.Equal(listed, want)
	})
}

func (w *world) hasProblem(text string) bool {
	w.Helper()
	return strings.Contains(strings.Join(w.status().Problems, "\n"), text)
}

func (w *world) awaitProblem(text string) {
	w.Helper()
	w.eventually("a problem says "+text, func() bool { return w.hasProblem(text) })
}

func (w *world) awaitNoProblem() {
	w.Helper()
	w.eventually("there is no problem", func() bool { return len(w.status().Problems) == 0 })
}

func (w *world) awaitPending(count int) (waiting []pending) {
	w.Helper()
	w.eventually(fmt.Sprint(count, " prompts are pending"), func() bool {
		waiting = decode[[]pending](w, w.yesman("pending", "--json"))
		return len(waiting) == count
	})
	return waiting
}

func (w *world) awaitState(want string) {
	w.Helper()
	w.eventually("the state is "+want, func() bool { return w.status().State == want })
}

// awaitRuns waits for exactly these, each written as "ID STATE", in the order of their ids.
func (w *world) awaitRuns(want ...string) (runs []run) {
	w.Helper()
	w.eventually(fmt.Sprintf("the runs are %q", want), func() bool {
		runs = decode[[]run](w, w.yesman("runs", "--json"))
		var listed []string
		for _, run := range runs {
			listed = append(listed, run.ID+" "+run.State)
		}
		slices.Sort(listed)
		return slices.Equal(listed, want)
	})
	return runs
}

// awaitHistory waits until "yesman history" with these flags gives count records.
func (w *world) awaitHistory(count int, flags ...string) (records []record) {
	w.Helper()
	w.eventually(fmt.Sprint("the history has ", count, " records for ", flags), func() bool {
		records = nil
		for line := range strings.Lines(w.yesman(append([]string{"history", "--json"}, flags...)...)) {
			records = append(records, decode[record](w, line))
		}
		return len(records) == count
	})
	return records
}
