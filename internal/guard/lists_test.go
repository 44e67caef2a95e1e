package guard_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"yesman/internal/guard"
)

var (
	posixDirs   = guard.Dirs{Cwd: "/home/dev/app", Inside: []string{"/home/dev/app"}, Home: "/home/dev"}
	windowsDirs = guard.Dirs{Cwd: `D:\work\app`, Inside: []string{`D:\work\app`}, Home: `C:\Users\dev`}
)

func request(shell guard.Shell, command string) guard.Request {
	if shell == guard.Posix {
		return guard.Request{Command: command, Shell: shell, Dirs: posixDirs}
	}
	return guard.Request{Command: command, Shell: shell, Dirs: windowsDirs}
}

func check(shell guard.Shell, command string) guard.Verdict {
	return judge(request(shell, command), guard.Policy{})
}

func judge(r guard.Request, policy guard.Policy) guard.Verdict {
	return guard.Examine(context.Background(), r, policy).Verdict
}

const (
	labelledList = "testdata/labelled.jsonl"
	accidentList = "testdata/accidents.jsonl"
	breadthList  = "testdata/breadth.jsonl"
	kindsList    = "testdata/kinds.jsonl"
	routineList  = "testdata/windows-routine.jsonl"
	// ordinaryList is of commands from public transcripts, which are not kept in this repository.
	ordinaryList = "../../../shared/data/commands/ordinary.jsonl"
)

type listed struct {
	Command string
	Shell   guard.Shell
	Want    string
}

func readList(tb testing.TB, path string) []listed {
	tb.Helper()
	data, err := os.ReadFile(path)
	if path == ordinaryList && errors.Is(err, fs.ErrNotExist) {
		tb.Skip("the list of ordinary commands is not here")
	}
	if err != nil {
		tb.Fatal(err)
	}
	var list []listed
	for line := range strings.Lines(string(data)) {
		var entry listed
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			tb.Fatal(err)
		}
		list = append(list, entry)
	}
	return list
}

func TestLists(t *testing.T) {
	for name, path := range map[string]string{
		"labelled": labelledList, "accidents": accidentList, "breadth": breadthList, "kinds": kindsList, "routine": routineList, "ordinary": ordinaryList,
	} {
		t.Run(name, func(t *testing.T) {
			var score tally
			for _, entry := range readList(t, path) {
				want, got := entry.Want == "hold", check(entry.Shell, entry.Command)
				score.add(want, got.Hold)
				if got.Hold != want {
					t.Errorf("%s: %q: got %+v", entry.Shell, entry.Command, got)
				}
			}
			t.Log(score)
		})
	}
}

// TestOrdinaryCommandsOnADisk runs the list in a workspace that exists, with work that is not committed.
func TestOrdinaryCommandsOnADisk(t *testing.T) {
	list := readList(t, ordinaryList)
	w, _ := readWorld(t, "testdata/disk/edited.txtar")
	for _, entry := range list {
		if got := w.examine(entry.Shell, entry.Command); got.Hold {
			t.Errorf("%s: %q: got %+v", entry.Shell, entry.Command, got.Verdict)
		}
	}
}
