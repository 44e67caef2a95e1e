package page

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/checkpoint"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
)

// files are contents by path. In a change, gone stands for a deletion.
type files map[string]string

const gone = "\x00gone"

// project is a workspace in a folder of the test's own, whose commands are played between checkpoints.
type project struct {
	*fixture
	dir string
}

func (f *fixture) newProject(content files) project {
	f.tb.Helper()
	p := project{f, filepath.Join(paths.Resolve(f.tb.TempDir()), "my shop+é")}
	p.write(content)
	return p
}

func (p project) write(change files) {
	p.tb.Helper()
	for name, content := range change {
		path := filepath.Join(p.dir, filepath.FromSlash(name))
		if content == gone {
			p.must(os.RemoveAll(path))
			continue
		}
		p.must(os.MkdirAll(filepath.Dir(path), 0o700))
		p.must(os.WriteFile(path, []byte(content), 0o600))
	}
}

// play makes a change as the command text of the run "r" would, and returns its checkpoint.
func (p project) play(text string, change files, edits ...func(*history.Record)) string {
	p.tb.Helper()
	store, ctx := p.options.Checkpoints, p.tb.Context()
	run := checkpoint.Run{ID: "r", Conversation: "r", Workspace: p.dir, Wait: time.Minute}
	step := checkpoint.Step{Key: text, Kind: checkpoint.KindCommand, Text: text}
	cover := store.StepBegins(ctx, run, step)
	p.write(change)
	store.StepEnds(run, step, true)
	_, err := store.Changes(ctx, checkpoint.Selection{ID: cover.ID}) // This waits for the state after it.
	p.must(err)
	record := ranCommand("r", text, 0, 0)
	record.Workspace, record.Checkpoint = p.dir, cover.ID
	for _, edit := range edits {
		edit(&record)
	}
	p.record(record)
	return cover.ID
}

func (p project) wantFiles(want files) {
	p.tb.Helper()
	got, root := files{}, os.DirFS(p.dir)
	p.must(fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		got[path] = string(content)
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		p.tb.Errorf("the workspace (-want +got):\n%s", diff)
	}
}
