package alert

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/history"
)

// TestMain lets the test binary play the person's program.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "play" {
		if err := play(os.Args[2], os.Args[3]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(3)
		}
		return
	}
	// Under -race every program would otherwise linger for a second.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	m.Run()
}

func play(role, path string) error {
	switch role {
	case "save":
		input, _ := io.ReadAll(os.Stdin)
		return os.WriteFile(path, append(input, os.Getenv(causeVariable)...), 0o600)
	case "linger": // until the test's folder is removed
		for tick := time.Tick(10 * time.Millisecond); ; <-tick {
			if _, err := os.Stat(path); err != nil {
				return err
			}
		}
	case "leave a child", "wait for a child":
		child := exec.Command(os.Args[0], "play", "linger", path)
		child.Stdin, child.Stderr = os.Stdin, os.Stderr
		if role == "leave a child" {
			return child.Start()
		}
		return child.Run()
	}
	return fmt.Errorf("refused TOKEN=abc\n%s", strings.Repeat("x", 1<<20))
}

func program(t *testing.T, role, path string) []string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return []string{self, "play", role, path}
}

func TestTheProgramGetsTheMaskedRecord(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "no $shell; here")
	argv := program(t, "save", saved)
	t.Setenv("HOME", filepath.Dir(argv[0]))
	t.Setenv("USERPROFILE", filepath.Dir(argv[0]))
	argv[0] = "~/" + filepath.Base(argv[0])
	settings, err := config.Parse([]byte("on_attention = ['" + strings.Join(argv, "', '") + "']"))
	if err != nil {
		t.Fatal(err)
	}
	if err := Run(t.Context(), settings.OnAttention, api.Event{Record: history.Record{Text: "TOKEN=abc make", Outcome: history.Held}}); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(saved)
	if !strings.HasPrefix(string(got), `{"v":1,`) || !strings.Contains(string(got), `"text":"TOKEN=••• make","cwd":"","outcome":"held"`) {
		t.Errorf("the program read %s", got)
	}
	if want := `"event":"hold","reminder":false,"message":"A prompt is held: TOKEN=••• make"}` + "\nhold"; !strings.HasSuffix(string(got), want) {
		t.Errorf("its input and variable are %s, and should end in %s", got, want)
	}
}

func TestAScriptCanTellTheEventsApart(t *testing.T) {
	for _, test := range []struct {
		record  history.Record
		notice  api.Notice
		cause   cause
		message string
	}{
		{history.Record{Kind: "command", Outcome: "held"}, 0, "hold", "A prompt is held in shop: a⏎b"},
		{history.Record{Kind: "command", Outcome: "held"}, api.Reminder, "hold", "Reminder: A prompt is held in shop: a⏎b"},
		{history.Record{Kind: "question", Outcome: "held"}, 0, "question", "A question waits in shop: a⏎b"},
		{history.Record{Kind: "plan", Outcome: "held", Reason: "why"}, 0, "plan", "A plan waits in shop: a⏎b"},
		{history.Record{Kind: "run", Outcome: "stalled", Reason: "why"}, 0, "stall", "A run stalled in shop: a⏎b (why)"},
		{history.Record{Kind: "run", Outcome: "finished", Error: "bad TOKEN=abc"}, 0, "dead", "A run ended on an error in shop: bad TOKEN=•••"},
		{history.Record{Kind: "command", Outcome: "ran"}, 0, "unguarded", "A command ran unguarded in shop: a⏎b"},
		{history.Record{Kind: "command", Outcome: "ran"}, api.LargeLoss, "large-loss", "Files were lost in shop: a⏎b"},
		{history.Record{Kind: "quota", Outcome: "failed"}, 0, "quota", "A quota is used up in shop: a⏎b"},
		{history.Record{Kind: "plan", Outcome: "failed"}, 0, "problem", "YesMan has a problem in shop: a⏎b"},
	} {
		test.record.Text = "a\nb"
		got := alertOf(api.Event{Record: test.record, Notice: test.notice, WorkspaceName: "shop"})
		if got.Cause != test.cause || got.Message != test.message || got.Outcome != test.record.Outcome || got.Reminder != (test.notice == api.Reminder) {
			t.Errorf("got %+v, want %+v", got, test)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for want, argv := range map[string][]string{
		"exit status 3: refused TOKEN=•••⏎xxx": program(t, "fail", ""),
		"cannot start it": {filepath.Join(t.TempDir(), "missing")},
	} {
		err := Run(t.Context(), argv, api.Event{})
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 1000 {
			t.Errorf("got %v, want a short error with %q", err, want)
		}
	}
}

func TestChildrenOnThePipesHoldNothingUp(t *testing.T) {
	tooLongForAPipe := api.Event{Record: history.Record{Text: strings.Repeat("\x01", history.MaxText)}}
	if err := Run(t.Context(), program(t, "leave a child", t.TempDir()), tooLongForAPipe); err != nil {
		t.Error(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	err := Run(ctx, program(t, "wait for a child", t.TempDir()), tooLongForAPipe)
	if err == nil || !strings.Contains(err.Error(), "did not end") {
		t.Errorf("got %v", err)
	}
}
