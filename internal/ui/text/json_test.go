package text

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEscapeJSON(t *testing.T) {
	got := string(escapeJSON([]byte("\"é \x7f \u009b \u202e \U000e0041\"\n")))
	if want := `"é \u007f \u009b \u202e \udb40\udc41"` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEscapeJSONKeepsTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune(`\"u`), invisible...))).Draw(t, "value")
		line, _ := json.Marshal(value)
		escaped := escapeJSON(line)
		var decoded string
		if err := json.Unmarshal(escaped, &decoded); err != nil || decoded != value || strings.ContainsFunc(string(escaped), IsInvisible) {
			t.Fatalf("%q reads as %q, %v", escaped, decoded, err)
		}
	})
}
