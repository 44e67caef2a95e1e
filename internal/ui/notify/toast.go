package notify

import (
	"encoding/xml"
	"strings"
	"unicode"
)

// This file words Windows' toasts. It builds on every system, so that it is tested on each.

type toast struct {
	XMLName  xml.Name      `xml:"toast"`
	Launch   string        `xml:"launch,attr,omitempty"`
	Scenario string        `xml:"scenario,attr,omitempty"`
	Duration string        `xml:"duration,attr,omitempty"`
	Binding  toastBinding  `xml:"visual>binding"`
	Audio    toastAudio    `xml:"audio"`
	Actions  *toastActions `xml:"actions"`
}

type toastBinding struct {
	Template string      `xml:"template,attr"`
	Texts    []toastText `xml:"text"`
	Image    *toastImage `xml:"image"`
}

type toastText struct {
	Text     string `xml:",chardata"`
	MaxLines int    `xml:"hint-maxLines,attr,omitempty"`
}

type toastImage struct {
	Placement string `xml:"placement,attr"`
	Source    string `xml:"src,attr"`
}

type toastAudio struct {
	Silent bool `xml:"silent,attr"`
}

type toastActions struct {
	Buttons []toastButton `xml:"action"`
}

type toastButton struct {
	Label      string `xml:"content,attr"`
	Key        string `xml:"arguments,attr"`
	Activation string `xml:"activationType,attr"`
}

// toastXML is m as a toast, with the picture in iconFile if that is set.
func toastXML(m Message, iconFile string) (string, error) {
	t := toast{Binding: toastBinding{Template: "ToastGeneric"}, Audio: toastAudio{Silent: !m.Urgent}}
	// A toast has three texts at most. The last one may hold line breaks.
	for _, text := range append([]string{m.Title}, strings.SplitN(m.Body, "\n", 2)...) {
		// Windows would look such a text up as the name of a resource.
		if strings.HasPrefix(strings.ToLower(text), "ms-resource:") {
			text = "\u2060" + text
		}
		t.Binding.Texts = append(t.Binding.Texts, toastText{Text: text})
	}
	if len(t.Binding.Texts) == 3 {
		t.Binding.Texts[1].MaxLines = 2 // The body has four lines, and a long command must leave some for the reason.
	}
	if iconFile != "" {
		t.Binding.Image = &toastImage{Placement: "appLogoOverride", Source: iconFile}
	}
	if action, ok := m.onClick(); ok {
		t.Launch = action.key()
	}
	if len(m.Buttons) > 0 {
		t.Actions, t.Duration = &toastActions{}, "long"
	}
	for _, b := range m.Buttons {
		// The click goes to this process through COM. A "protocol" button would need a
		// URL scheme, which any web page could open too.
		t.Actions.Buttons = append(t.Actions.Buttons, toastButton{b.Label, b.key(), "background"})
	}
	if m.Urgent {
		t.Scenario = "reminder" // It stays on the screen, provided that it has a background button.
	}
	text, err := xml.Marshal(t)
	return string(text), err
}

var toastLookAlikes = strings.NewReplacer("$", "＄", "`", "ˋ", "]]>", "]]＞", "\n", " · ")

// inertInToast keeps text that goes through beeep from running as code. beeep puts
// it in CDATA unescaped and, when that fails, in a PowerShell here-string, which
// expands $(…) and ends at a line that starts with "@.
func inertInToast(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point) {
			return ' '
		}
		return r
	}, toastLookAlikes.Replace(text))
}
