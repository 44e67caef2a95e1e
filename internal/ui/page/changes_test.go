package page

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
)

func (p project) diff(id, path, more string) diffReply {
	p.tb.Helper()
	return decoded[diffReply](p.tb, p.get("diff?last=99999&checkpoint="+id+"&file="+idOf(path)+more))
}

func diffText(reply diffReply) string {
	signs := map[agent.Change]string{agent.Added: "+", agent.Removed: "-", agent.Unchanged: " ", agent.Remark: "@"}
	return strings.Join(each(reply.Lines, func(line agent.DiffLine) string { return signs[line.Change] + line.Text }), "|") + reply.Note
}

func TestDiffs(t *testing.T) {
	cases := map[string]struct{ before, after, want string }{
		"windows.txt":  {"a\r\nb\r\n", "a\r\nc\r\n", " a|-b|+c"},
		"line-ends":    {"a\n", "a\r\n", "-a|+a␍"},
		"no-break":     {"a\n", "a", "-a|+a|@No line break at the end"},
		"hidden":       {"", "\x1b\u202e\xff\n", "+␛<U+202E><0xFF>"},
		"far down":     {"1\n2\n3\n4\n5\n", "1\n2\n3\n4\n5\n6\n", "@Line 3| 3| 4| 5|+6"},
		"minified.js":  {"", strings.Repeat("é", 9000), "+" + strings.Repeat("é", maxDiffLine) + "…|@No line break at the end"},
		"picture.png":  {"\x00a", "\x00b", "a binary file"},
		"huge.log":     {"", strings.Repeat("line\n", 1<<20), "too large to compare"},
		"deploy.sh":    {"", "PASSWORD=hunter2hunter2 deploy\n", "+PASSWORD=••• deploy"},
		"deleted/file": {"a", gone, "-a"},
	}
	before, after := files{}, files{}
	for path, c := range cases {
		before[path], after[path] = c.before, c.after
	}
	p := newFixture(t).newProject(before)
	id := p.play("make", after)
	for path, c := range cases {
		if got := p.diff(id, path, ""); diffText(got) != c.want || got.Masked != (path == "deploy.sh") {
			t.Errorf("%s: got %.200q, masked %t; want %.200q", path, diffText(got), got.Masked, c.want)
		}
	}
}

func TestSecretsAreSentOnlyOnRequest(t *testing.T) {
	const secret = "only-the-name-tells"
	secrets := files{"notes.txt": "-----BEGIN OPENSSH PRIVATE KEY-----\n" + secret}
	for _, path := range []string{".env", "api/.env.production", ".npmrc", "deploy/id_ed25519", "tls/server.key", ".aws/credentials", ".ENV",
		".env~", ".env-prod", ".dev.vars", "secrets.toml", "terraform.tfvars"} {
		secrets["in "+fmt.Sprint(len(secrets))+"/"+path] = secret
	}
	p := newFixture(t).newProject(files{"kept": ""})
	id := p.play("make", secrets)
	for path := range secrets {
		if got := p.diff(id, path, ""); !got.Withheld || len(got.Lines) > 0 {
			t.Errorf("%s was sent unasked: %+v", path, got)
		}
		if got := p.diff(id, path, "&reveal=true"); got.Withheld || !strings.Contains(diffText(got), secret) {
			t.Errorf("%s was not sent on request: %+v", path, got)
		}
	}
}

func TestSecretsStayWithheldUnderAnotherName(t *testing.T) {
	const key = "plain words that only their file marks\n"
	p := newFixture(t).newProject(files{".env": "DB=only-the-shape-tells\n", "secrets.toml": key, ".npmrc": "other plain words\n"})
	script := p.play("./tidy.sh", files{"secrets.toml": gone, "moved": key, "copied": "# local\nDB=only-the-shape-tells\n", "main.go": "package main\n"})
	p.play("cp .npmrc notes", files{"notes": "other plain words\n"})
	later := p.play("make", files{"notes": "other plain words\nand more\n"})
	for path, id := range map[string]string{"moved": script, "copied": script, "notes": later, "main.go": script} {
		if got := p.diff(id, path, ""); got.Withheld == (path == "main.go") {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}

func TestLongDiffIsBounded(t *testing.T) {
	p := newFixture(t).newProject(files{"kept": ""})
	got := p.diff(p.play("make", files{"long": strings.Repeat("x\n", maxDiffLines+1)}), "long", "")
	if len(got.Lines) != maxDiffLines || !got.More || !got.Capped {
		t.Errorf("got %d lines, more %t, capped %t", len(got.Lines), got.More, got.Capped)
	}
}

func TestOnlyChangedFilesCanBeNamed(t *testing.T) {
	p := newFixture(t).newProject(files{"kept": "private", "lost": "a"})
	id := p.play("rm lost", files{"lost": gone})
	for _, file := range []string{idOf("kept"), "lost", idOf("../lost")} {
		p.get("diff?last=9&checkpoint="+id+"&file="+file).want(t, http.StatusConflict, "not among the changes")
		p.post("undo", fmt.Sprintf(`{"checkpoint":%q,"file":%q,"shown":"x"}`, id, file)).want(t, http.StatusConflict, "not among the changes")
	}
	for _, unknown := range []string{"", "last", "ffffffffff"} {
		p.get("changes?last=9&checkpoint="+unknown).want(t, http.StatusConflict, "no such checkpoint")
		p.post("undo", fmt.Sprintf(`{"checkpoint":%q,"shown":"x"}`, unknown)).want(t, http.StatusConflict, "no such checkpoint")
	}
	p.get("changes?last=9&workspace="+idOf(site)).want(t, http.StatusConflict, "no checkpoint of this workspace")
	p.wantFiles(files{"kept": "private"})
}

func TestUndoWritesOnlyWhenConfirmedByThePage(t *testing.T) {
	p := newFixture(t).newProject(files{"kept": "", "lost": "a"})
	id := p.play("rm lost", files{"lost": gone})
	working := liveRun("r", api.RunWorking)
	working.Workspace = p.dir
	p.showRuns(working)
	selected := `{"checkpoint":"` + id + `"}`
	preview := p.post("preview", selected)
	preview.want(t, http.StatusOK, "An agent is at work")
	confirmed := fmt.Sprintf(`{"checkpoint":%q,"shown":%q}`, id, decoded[previewReply](t, preview).Plan.Fingerprint)
	p.request(http.MethodPost, "undo", confirmed, func(r *http.Request) { r.Header.Del("Origin") }).want(t, http.StatusForbidden, "origin")
	p.request(http.MethodGet, "undo?checkpoint="+id+"&shown=x", confirmed).want(t, http.StatusMethodNotAllowed, "")
	p.post("undo", selected).want(t, http.StatusBadRequest, "must name the preview")
	p.post("undo", `{"checkpoint":"`+id+`","shown":"another"}`).want(t, http.StatusOK, `"outdated":true`)
	p.wantFiles(files{"kept": ""})

	done := decoded[undoReply](t, p.post("undo", confirmed))
	p.wantFiles(files{"kept": "", "lost": "a"})
	p.wantCalls(api.Request{Action: api.NoteUndo})
	got := each(p.records("history?last=9&outcome=undone").Records, func(r history.Record) [4]string { return [4]string{r.Kind, r.By, r.RunID, r.Checkpoint} })
	if diff := cmp.Diff([][4]string{{history.KindUndo, history.ByUser, "r", done.Checkpoint}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnaskedCommandFindsItsCheckpoint(t *testing.T) {
	p := newFixture(t).newProject(files{"a": "1", "b": "1"})
	toldEarly := func(r *history.Record) { r.Outcome, r.Checkpoint = history.Ran, "" }
	want := []string{p.play("clean", files{"a": gone}, toldEarly), p.play("clean", files{"b": gone}, toldEarly)}
	got := p.timeline(p.runs(1).Runs[0])
	if diff := cmp.Diff(want, each(got.Records, func(r history.Record) string { return got.Changes[r.Checkpoint].ID })); diff != "" {
		t.Error(diff)
	}
	p.get("changes?last=9&run=true&run_id=r&workspace="+idOf(p.dir)).want(t, http.StatusOK, `"deleted":2`)
	p.get("changes?last=9&run=true&run_id=other&workspace="+idOf(p.dir)).want(t, http.StatusConflict, "no checkpoint of this run")
}

func TestHeldCommandIsNotBlamedForChanges(t *testing.T) {
	p := newFixture(t).newProject(files{"a": "1", "b": "1"})
	ran := p.play("first", files{"a": "2"})
	held := heldCommand("h", "git clean")
	held.Checkpoint = p.options.Checkpoints.StepBegins(t.Context(), checkpoint.Run{ID: "r", Workspace: p.dir, Wait: patience}, checkpoint.Step{Key: "h"}).ID
	p.engine.Update(func(s *api.Status) { s.Pending = []api.Pending{held} })
	record := ranCommand("r", held.Text, 0, 0)
	record.Outcome, record.Checkpoint = history.Held, held.Checkpoint
	p.record(record)
	p.write(files{"b": "the person's work"})
	if latest := decoded[changesReply](t, p.get("changes?last=9&workspace="+idOf(p.dir))).Of.ID; latest != ran {
		t.Errorf("the latest change is %s, want %s", latest, ran)
	}
	if changes := p.timeline(p.runs(1).Runs[0]).Changes; len(changes) != 1 || changes[ran].Changed != 1 {
		t.Errorf("the timeline has the changes %+v", changes)
	}
}

func manyFiles(n int) files {
	many := files{}
	for i := range n {
		many[fmt.Sprintf("data/%d/file-%d.txt", i/100, i)] = "the same in each\n"
	}
	return many
}

// BenchmarkChanges times the page's requests about a command that deleted 10,000 files.
func BenchmarkChanges(b *testing.B) {
	p := newFixture(b).newProject(manyFiles(10_000))
	id := p.play("rm -rf data", files{"data": gone})
	for _, bench := range []struct {
		name    string
		request func() reply
	}{
		{"list", func() reply { return p.get("changes?last=100&checkpoint=" + id) }},
		{"diff", func() reply { return p.get("diff?last=300&checkpoint=" + id + "&file=" + idOf("data/0/file-0.txt")) }},
		{"search", func() reply { return p.get("files?last=8&text=file-9999") }},
		{"preview", func() reply { return p.post("preview", `{"checkpoint":"`+id+`"}`) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				bench.request().want(b, http.StatusOK, "{")
			}
		})
	}
}
