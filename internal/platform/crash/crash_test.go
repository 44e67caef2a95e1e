package crash

import (
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestCatchLogsTheStack(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))

	if err := Catch(func() {}); err != nil || log.Len() > 0 {
		t.Fatalf("work that ends well gave %v, and logged %q", err, log.String())
	}
	err := Catch(func() { panic("out of tea") })
	if caught, is := errors.AsType[*Error](err); !is || caught.Cause != "out of tea" {
		t.Errorf("got %v, want the panic", err)
	}
	if !strings.Contains(log.String(), "crash_test.go") {
		t.Errorf("the log has no stack: %q", log.String())
	}
}

func TestTheNextProcessFindsAFatalPanic(t *testing.T) {
	const variable = "CRASH_TEST_TRACE"
	if path := os.Getenv(variable); path != "" {
		if _, err := KeepTrace(path); err == nil {
			panic("out of tea")
		}
	}
	path := filepath.Join(t.TempDir(), "state", "crash.log")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	if child.Run() == nil {
		t.Fatal("the child did not crash")
	}
	for _, want := range []bool{true, false} {
		trace, err := KeepTrace(path)
		if err := errors.Join(err, Release()); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(trace, "panic: out of tea") != want {
			t.Errorf("got the trace %q; want the panic in it: %v", trace, want)
		}
	}
}
