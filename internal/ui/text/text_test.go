package text

import (
	"testing"
	"time"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"a\tb\nnaïve 日本 ⚠️":      "a\tb\nnaïve 日本 ⚠️",
		"\x1b[2Jrm\r\x00":        "␛[2Jrm␍␀",
		"a\u202Eb\u200Bc\u2066":  "a<U+202E>b<U+200B>c<U+2066>",
		"\x7f\u009b\u2028\u3164": "<U+007F><U+009B><U+2028><U+3164>",
		"\U000E0041\U000E0100":   "<U+E0041><U+E0100>",
		"a\xff\uFFFD\uFFFF":      "a<0xFF>\uFFFD<U+FFFF>",
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	for _, c := range []struct {
		text  string
		limit int
		want  string
	}{
		{"a\r\nb\nc\td\r", 0, "a⏎b⏎c d␍"},
		{"abcde", 5, "abcde"},
		{"abcdef", 5, "abcd…"},
		{"日本語です", 5, "日本語です"},
		{"日本語です", 3, "日本…"},
		{"ab\u202Ecd", 6, "ab…"},
		{"ab", 1, "…"},
	} {
		if got := Line(c.text, c.limit); got != c.want {
			t.Errorf("Line(%q, %d) = %q, want %q", c.text, c.limit, got, c.want)
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range []string{"0 commands", "1 command", "2 commands"} {
		if got := Count(n, "command"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Hour: "0 s", 45 * time.Second: "45 s", 179 * time.Second: "2 min", time.Hour: "1 h",
		65 * time.Minute: "1 h 5 min", 72 * time.Hour: "3 d", 26 * time.Hour: "1 d 2 h",
	} {
		if got := Duration(d); got != want {
			t.Errorf("Duration(%v) = %q, want %q", d, got, want)
		}
	}
}
