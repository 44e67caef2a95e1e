package api

import (
	"net/url"
	"strings"
)

// Fragment is the end of the page's address that opens it at one thing. The zero value is its top.
type Fragment string

// AtAway has the page ask whether to switch Away on, and name what that would release.
const AtAway Fragment = "#away"

// AtUndo opens the page at the latest change in a workspace.
func AtUndo(workspace string) Fragment { return fragment("undo", workspace) }

// AtCheckpoint opens the preview of taking a command back.
func AtCheckpoint(id string) Fragment { return fragment("checkpoint", id) }

// AtPrompt opens the page at a prompt that waits.
func AtPrompt(id string) Fragment { return fragment("prompt", id) }

// AtRun opens the page at a conversation's run.
func AtRun(conversation string) Fragment { return fragment("run", conversation) }

func fragment(name, value string) Fragment {
	// Only some decoders read a plus as a space.
	return Fragment("#" + name + "=" + strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
}
