package history

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"yesman/internal/dev/bubble"
)

func currentFile(dir string) string { return filepath.Join(dir, time.Now().UTC().Format(fileLayout)) }

func wantHistory(t *testing.T, dir, want string, wantSkipped int) {
	t.Helper()
	if records, skipped := mustRead(t, dir, Filter{}); conversations(records) != want || skipped != wantSkipped {
		t.Errorf("got %q and %d damaged lines, want %q and %d", conversations(records), skipped, want, wantSkipped)
	}
}

func TestAppendStoresPrivatelyAndWithoutSecrets(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	wantHistory(t, dir, "", 0)
	const secret = "TOKEN=hunter2 "
	w := NewWriter(dir)
	must(t, w.Append(
		Record{Conversation: "a", Text: secret, Reason: secret, Title: secret, Error: secret, Cwd: secret},
		Record{Conversation: "b", Text: strings.Repeat("é", 1<<20), Title: strings.Repeat("\x01", MaxText)},
	))
	must(t, w.Close())
	wantHistory(t, dir, "a b", 0)

	stored, err := os.ReadFile(currentFile(dir))
	must(t, err)
	if strings.Contains(string(stored), "hunter2") {
		t.Error("the secret was stored")
	}
	records, _ := mustRead(t, dir, Filter{Last: 1})
	if text := records[0].Text; len(text) > MaxText || !strings.HasSuffix(text, "é…") || !utf8.ValidString(text) {
		t.Errorf("long text became %d bytes that end in %q", len(text), text[len(text)-9:])
	}
	for _, path := range []string{dir, currentFile(dir)} {
		info, err := os.Stat(path)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestAppendAfterATornLine(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(dir)
	must(t, w.Append(Record{Conversation: "a"}, Record{Conversation: "torn"}))
	info, err := os.Stat(currentFile(dir))
	must(t, err)
	must(t, os.Truncate(currentFile(dir), info.Size()-20))
	must(t, w.Append(Record{Conversation: "b"}))
	wantHistory(t, dir, "a b", 1)
}

func TestAppendAfterTheFolderWasDeleted(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(dir)
	must(t, w.Append(Record{Conversation: "a"}))
	must(t, os.RemoveAll(dir))
	must(t, w.Append(Record{Conversation: "b"}))
	wantHistory(t, dir, "b", 0)
}

func TestAppendAfterAFullDisk(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /dev/full")
	}
	dir := t.TempDir()
	w := NewWriter(dir)
	must(t, os.Symlink("/dev/full", currentFile(dir)))
	if err := w.Append(Record{Conversation: "a"}); err == nil || !strings.Contains(err.Error(), "no space left") {
		t.Fatalf("got %v", err)
	}
	must(t, os.Remove(currentFile(dir)))
	must(t, w.Append(Record{Conversation: "b"}))
	wantHistory(t, dir, "b", 0)
}

func TestOldMonthsAreDroppedWhileRunning(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		other := filepath.Join(dir, "history-1990-01.jsonl.bak")
		must(t, os.WriteFile(other, nil, 0o600))
		w := NewWriter(dir)
		for range 9 {
			must(t, w.Append(Record{Conversation: time.Now().UTC().Format("Jan")}))
			time.Sleep(31 * 24 * time.Hour)
		}
		wantHistory(t, dir, "Mar Apr May Jun Jul Aug Sep", 0)
		_, err := os.Stat(other)
		must(t, err)
	})
}
