package notify

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"yesman/internal/ui/text"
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

var heldMessage = Message{
	Title: "Held", Body: "a < b\nWhy\nMore", Urgent: true, Tag: "held",
	Buttons: []Button{{"Reject", Action{Reject, "p1"}}, pageButton("Open", "#prompt=p1")},
}

func TestToastXML(t *testing.T) {
	const held = `<toast launch="open:#prompt=p1" scenario="reminder" duration="long"><visual><binding template="ToastGeneric">` +
		`<text>Held</text><text hint-maxLines="2">a &lt; b</text><text>Why&#xA;More</text>` +
		`<image placement="appLogoOverride" src="C:\R&amp;D\icon.png"></image></binding></visual><audio silent="false"></audio><actions>` +
		`<action content="Reject" arguments="reject:p1" activationType="background"></action>` +
		`<action content="Open" arguments="open:#prompt=p1" activationType="background"></action></actions></toast>`
	if got, err := toastXML(heldMessage, `C:\R&D\icon.png`); got != held || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	const accepted = `<toast><visual><binding template="ToastGeneric"><text>Accepted</text><text>` + "\u2060" + `MS-resource:x</text>` +
		`</binding></visual><audio silent="true"></audio></toast>`
	if got, err := toastXML(Message{Title: "Accepted", Body: "MS-resource:x"}, ""); got != accepted || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestNoTextCanChangeTheShapeOfAToast(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"]]>", "</text>", `"/><action activationType="protocol" arguments="`, "<!--", "&amp;", "'", "\n", "\r", "\x00", "\xff", "😀",
	}))
	words := rapid.Map(rapid.SliceOf(piece), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		button := Button{"Reject", Action{Reject, text.Line(words.Draw(t, "id"), 0)}}
		m := Message{Title: words.Draw(t, "title"), Body: words.Draw(t, "body"), Buttons: []Button{button}}.readable()
		content, err := toastXML(m, "")
		var parsed toast
		if err := errors.Join(err, xml.Unmarshal([]byte(content), &parsed)); err != nil {
			t.Fatalf("%s: %v", content, err)
		}
		var texts []string
		for _, text := range parsed.Binding.Texts {
			texts = append(texts, text.Text)
		}
		// XML has no place for these two characters.
		inXML := strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD").Replace
		if len(texts) > 3 || strings.Join(texts, "\n") != inXML(m.Title+"\n"+m.Body) ||
			!slices.Equal(parsed.Actions.Buttons, []toastButton{{"Reject", inXML(button.key()), "background"}}) {
			t.Fatalf("%+v became %s", m, content)
		}
	})
}
