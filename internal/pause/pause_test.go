package pause_test

import (
	"strings"
	"testing"
	"time"

	"yesman/internal/pause"
)

// listAfter plays steps such as "pause /a; resume /a/b".
func listAfter(t *testing.T, steps string) *pause.List {
	t.Helper()
	list := new(pause.List)
	for step := range strings.SplitSeq(steps, "; ") {
		verb, path, _ := strings.Cut(step, " ")
		switch verb {
		case "pause":
			list.Pause(path, time.Time{})
		case "resume":
			list.Resume(path)
		case "all":
			list.PauseAll(time.Time{})
		case "end-all":
			list.EndPauseAll()
		case "starts-paused", "starts-on":
			list.Start(path, verb == "starts-paused")
		case "link":
			written, actual, _ := strings.Cut(path, " ")
			list.Link(written, actual)
		default:
			t.Fatalf("no such step: %q", step)
		}
	}
	return list
}

func TestWhatIsPaused(t *testing.T) {
	for _, c := range []struct {
		steps      string
		paused, on []string
	}{
		{"pause /a", []string{"/a", "/a/", "/a/b/c"}, []string{"/", "/ab", ""}},
		{"pause /", []string{"/", "/a"}, []string{""}},
		{"pause", []string{""}, []string{"/", "/a"}},
		{`pause c:\Work`, []string{`C:\work\app`, "c:/WORK"}, []string{`C:\`, `D:\work`}},
		{`pause C:\`, []string{`C:\work`}, []string{`D:\work`}},
		{`pause \\host\share`, []string{`\\host\share\app`}, []string{`\\host\elsewhere`}},
		{"pause /a; resume /a/b", []string{"/a", "/a/c"}, []string{"/a/b", "/a/b/c"}},
		{"resume /a/b; pause /a", []string{"/a/b"}, nil},
		{"pause /a/b; pause /a; resume /a", []string{"/a/b"}, []string{"/a", "/a/c"}},
		{"all; resume /a", []string{"", "/b"}, []string{"/a", "/a/b"}},
		{"pause /a; all; end-all", []string{"/a"}, []string{"", "/b"}},
		{"starts-paused /a; starts-on /a/b", []string{"/a", "/a/c"}, []string{"/a/b"}},
		{"resume /a; starts-paused /a; starts-paused /a/b", []string{"/a/b"}, []string{"/a"}},
		{"pause /clients; link /shop /clients/shop", []string{"/shop"}, nil},
		{"pause /shop; link /shop /clients/shop", []string{"/shop/src", "/clients/shop/src"}, []string{"/clients"}},
		{"pause /code; link /code/shop /mnt/shop", []string{"/code/shop"}, []string{"/mnt/other"}},
		{"pause /code; link /code/shop /mnt/shop; resume /mnt/shop", nil, []string{"/code/shop/src"}},
		{"resume /mnt/shop; pause /shop; link /shop /mnt/shop", []string{"/mnt/shop"}, nil},
		{"pause /shop; resume /mnt/shop; link /shop /mnt/shop", nil, []string{"/shop"}},
		{"starts-on /mnt/shop; starts-paused /shop; link /shop /mnt/shop", []string{"/mnt/shop"}, nil},
	} {
		list := listAfter(t, c.steps)
		for _, path := range c.paused {
			if !list.Match(path).Paused {
				t.Errorf("after %q, %q is on", c.steps, path)
			}
		}
		for _, path := range c.on {
			if list.Match(path).Paused {
				t.Errorf("after %q, %q is paused", c.steps, path)
			}
		}
	}
}

func TestAPathIsPausedUntilTheLastOfItsPausesEnds(t *testing.T) {
	var list pause.List
	now := time.Now()
	list.Pause("/a/b", now.Add(time.Minute))
	list.Pause("/a", now.Add(time.Hour))
	if got, want := list.Match("/a/b/c"), (pause.Match{Paused: true, Path: "/a/b", Until: now.Add(time.Hour)}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	list.Expire(now.Add(time.Minute))
	if got := list.Match("/a/b/c"); got.Path != "/a" || list.AnyExpired(now.Add(time.Minute)) {
		t.Errorf("after a minute: %+v", got)
	}
	list.Expire(now.Add(time.Hour))
	if list.Any() {
		t.Error("something is still paused after an hour")
	}
}

func TestAPausedFolderIsFoundFromAroundIt(t *testing.T) {
	list := listAfter(t, "pause /app/billing")
	if folder, _ := list.Within("/app"); folder != "/app/billing" {
		t.Errorf("got %q", folder)
	}
	if folder, found := list.Within("/app/docs"); found {
		t.Errorf("got %q", folder)
	}
}
