package control_test

import (
	"strings"
	"testing"

	"yesman/internal/api"
	"yesman/internal/api/apitest"
)

func TestSwitchingAwayOnSaysWhatIsNotCovered(t *testing.T) {
	service, _ := apitest.NewService(t, api.Status{
		Workspaces: []api.Workspace{
			{Name: "fine", State: api.On, Undo: api.UndoReady},
			{Name: "film\x1b", State: api.On, Undo: api.UndoPartial, UndoReason: "2 files have no copy"},
			{Name: "notes", State: api.Paused, Undo: api.UndoOff},
			{Name: "shop", State: api.On, Undo: api.UndoReady, Unasked: 3},
			{Name: "blog", State: api.On, Undo: api.UndoReady, EditsWait: true},
		},
		Problems: []string{"The disk is full."},
	})
	note := do(t, service, api.Request{Action: api.SetAway, On: true}).Note
	for _, want := range []string{
		"\nNot covered tonight:\n", "undo is partial (2 files have no copy).",
		"notes: it is paused", "notes: undo is off.", "shop: commands have run there without asking", "The disk is full.",
		"blog: if its agent asks before an edit",
	} {
		if !strings.Contains(note, want) {
			t.Errorf("%q lacks %q", note, want)
		}
	}
	if strings.Contains(note, "fine") || strings.Contains(note, "\x1b") {
		t.Errorf("got %q", note)
	}
}
