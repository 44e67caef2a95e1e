package notify

import (
	"encoding/xml"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTextIsInertInAToast(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"]", "]]", ">", "$(x)", "`", "\n\"@", "\r", "\x00", "\u0085", "\u2028", "\uFFFF", "\xff", "<a>", "&",
	}))
	rapid.Check(t, func(t *rapid.T) {
		text := inertInToast(strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""))
		if strings.ContainsAny(text, "$`\r\n\u0085\u2028") {
			t.Fatalf("PowerShell would act on %q", text)
		}
		var parsed string
		if err := xml.Unmarshal([]byte("<text><![CDATA["+text+"]]></text>"), &parsed); err != nil || parsed != text {
			t.Fatalf("%q reads as %q in the toast: %v", text, parsed, err)
		}
	})
}

func TestAToastStaysReadable(t *testing.T) {
	if got, want := inertInToast("echo $HOME > a\nNote"), "echo ＄HOME > a · Note"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
