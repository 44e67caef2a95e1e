package app

import (
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/config"
)

func TestTheWelcomeSaysWhatIsTrue(t *testing.T) {
	bare := config.Defaults()
	bare.Undo.Enabled, bare.Guard.Enabled = false, false
	for _, test := range []struct {
		first         firstStart
		says, omits   []string
		buttonOffered bool
	}{
		{firstStart{config.Defaults(), "windows", true, true, nil}, []string{"accepts", "keeps checkpoints", "guard is on", "by the clock", "at login"}, nil, true},
		{firstStart{config.Defaults(), "darwin", true, false, nil}, []string{"menu bar"}, []string{"at login"}, false},
		{firstStart{bare, "linux", false, false, nil}, []string{"Undo is off", "guard is off"}, []string{"checkpoints", "icon"}, false},
	} {
		m := test.first.message()
		for _, text := range []string{m.Body, test.first.consoleText()} {
			for _, part := range test.says {
				if !strings.Contains(text, part) {
					t.Errorf("%q lacks %q", text, part)
				}
			}
			for _, part := range test.omits {
				if strings.Contains(text, part) {
					t.Errorf("%q says %q", text, part)
				}
			}
		}
		if (len(m.Buttons) == 1) != test.buttonOffered {
			t.Errorf("%q has the buttons %v", m.Body, m.Buttons)
		}
	}
}

func TestTheWelcomeOffersTheInstalledAgents(t *testing.T) {
	first := firstStart{settings: config.Defaults(), hasIcon: true}
	if text := first.consoleText(); strings.Contains(text, "connect") {
		t.Errorf("with none installed it says %q", text)
	}
	first.unconnected = []agent.Name{agent.Claude, agent.Gemini}
	for _, part := range []string{"Claude Code, Gemini CLI", "Terminal agents", "'yesman connect claude gemini'"} {
		if text := first.consoleText(); !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
