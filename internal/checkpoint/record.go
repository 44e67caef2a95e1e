package checkpoint

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"yesman/internal/agent"
	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

const (
	recordsFile = "checkpoints.jsonl"
	maxText     = 4096
	maxUnsaved  = 100
)

// record is a line of a workspace's log. A checkpoint has one when it is opened, and another when it is closed or dropped.
type record struct {
	Checkpoint
	Before []root `json:"before,omitempty"`
	After  []root `json:"after,omitempty"`
	Files  int    `json:"files,omitempty"` // in Before, outside git folders
	// Seq is a closed record's place in the workspace's line of states, and for an open
	// step the place after which it began. Records of format 1 have none.
	Seq int64 `json:"seq,omitempty"`
	// PartOf is the id of the step's checkpoint, if this record holds only a part of what the step changed.
	PartOf string `json:"part_of,omitempty"`
	// Rivals are the other runs whose commands may have made these changes.
	Rivals []string `json:"rivals,omitempty"`
	// Edits are the paths that an open edit names.
	Edits []exactText `json:"edits,omitempty"`
	// Background is set while an open command runs in the background.
	Background bool `json:"background,omitempty"`
	// Owner names the lock that is held while the process that will close the checkpoint lives.
	Owner   string `json:"owner,omitempty"`
	Dropped bool   `json:"dropped,omitempty"`
	// Doubt says why the changes may hold other work as well.
	Doubt string `json:"doubt,omitempty"`
	// MovedIn are the files that the guard saw the command move in from outside.
	MovedIn []Move `json:"moved_in,omitempty"`
	// Began is the earliest time at which an open step that had no save before it may have run.
	// Format 1 also has it in the closed record of a command that was held.
	Began time.Time `json:"began,omitzero"`
	// Thinned is set once another checkpoint of this run that changed something has been pruned.
	Thinned bool `json:"thinned,omitempty"`
	// Undid are the records that an undo took back. Format 1 has only Undoes.
	Undid []string `json:"undid,omitempty"`
	// Unfinished and Conflicts say how an undo ended.
	Unfinished bool `json:"unfinished,omitempty"`
	Conflicts  bool `json:"conflicts,omitempty"`
}

// stepID is the id of the checkpoint to which the record belongs.
func (r *record) stepID() string { return cmp.Or(r.PartOf, r.ID) }

// Move is a file or a folder that a command moves, by its absolute paths.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// root is one saved folder.
type root struct {
	Folder exactText    `json:"folder"`         // with its links resolved
	Only   []exactText  `json:"only,omitempty"` // the paths that were saved, unless all were
	Skip   []exactText  `json:"skip,omitempty"` // paths that belong to another root, or to YesMan
	Tree   objects.Hash `json:"tree,omitzero"`  // none if the folder did not exist
	Mode   uint32       `json:"mode,omitempty"`
	Looked time.Time    `json:"looked"`
	// Git is set if Only names the git folder of a linked worktree, which is on the line as a whole folder is.
	Git bool `json:"git,omitempty"`
	// Workspace is the workspace's path in the folder, if that is the repository around it.
	Workspace exactText `json:"workspace,omitempty"`
}

func (r root) top() tree.Meta {
	if r.Tree.IsZero() {
		return tree.Meta{}
	}
	return tree.Meta{Kind: tree.Folder, Mode: r.Mode, Hash: r.Tree}
}

func (r root) isWhole() bool { return len(r.Only) == 0 }

func (r root) hasFolder(other root) bool { return r.Folder == other.Folder }

// isOnLine reports whether the root is saved at each walk, and not for one step.
func (r root) isOnLine() bool { return r.isWhole() || r.Git }

func linedRoots(roots []root) []root {
	return slices.DeleteFunc(slices.Clone(roots), func(r root) bool { return !r.isOnLine() })
}

// key is the same for all states of a root.
func (r root) key() string {
	return strings.Join(convert[string](append([]exactText{r.Folder}, r.Only...)), "\x00")
}

func (r root) isSameAs(other root) bool {
	return r.hasFolder(other) && slices.Equal(r.Only, other.Only)
}

// holds reports whether a real path lies within what the root saves.
func (r root) holds(path string) bool {
	rest, within := relative(string(r.Folder), path)
	return within && (r.isWhole() || r.chose(rest))
}

func (r root) chose(path string) bool {
	return slices.ContainsFunc(r.Only, func(only exactText) bool { return tree.Within(string(only), path) })
}

// within returns those of some real paths that concern the root, as paths in it.
func (r root) within(list []string) (inside []string) {
	for _, path := range list {
		rest, _ := relative(string(r.Folder), path)
		if r.holds(path) || paths.Holds(path, string(r.Folder)) {
			inside = append(inside, rest)
		}
	}
	return inside
}

func (r root) path(relative string) string {
	return filepath.Join(string(r.Folder), filepath.FromSlash(relative))
}

// exactText is a path that JSON must not alter. One that is not UTF-8 is written in quotes, with escapes.
type exactText string

func (t exactText) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(t)) && !strings.HasPrefix(string(t), `"`) {
		return []byte(t), nil
	}
	return strconv.AppendQuote(nil, string(t)), nil
}

func (t *exactText) UnmarshalText(text []byte) (err error) {
	plain := string(text)
	if strings.HasPrefix(plain, `"`) {
		plain, err = strconv.Unquote(plain)
	}
	*t = exactText(plain)
	return err
}

func convert[To, From ~string](texts []From) (converted []To) {
	for _, text := range texts {
		converted = append(converted, To(text))
	}
	return converted
}

func newID() string {
	var id [5]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return hex.EncodeToString(id[:])
}

// newRecord returns an open record with no state.
func newRecord(workspace string, kind Kind, text string) *record {
	return &record{Checkpoint: Checkpoint{
		ID: newID(), Time: time.Now(), Workspace: workspace, Kind: kind, Text: shortened(text), Unsaved: []string{}, Open: true,
	}}
}

func shortened(text string) string {
	if len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return text
}

// line starts with a line break of its own, which ends any line that a kill cut short.
func (r *record) line() []byte {
	text, _ := json.Marshal(r) // None of its fields can fail.
	return slices.Concat([]byte("\n"), text, []byte("\n"))
}

// records returns the archive's checkpoints, oldest first, and how many lines
// could not be read. With a prefix it reads only the checkpoints whose id starts so.
func (a archive) records(prefix string) (records []*record, damaged int, err error) {
	text, err := os.ReadFile(filepath.Join(a.dir, recordsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	byID := map[string]int{}
	start := []byte(`{"id":"` + prefix)
	for line := range bytes.Lines(text) {
		if len(line) == 1 || prefix != "" && !bytes.HasPrefix(line, start) {
			continue
		}
		r := &record{}
		if json.Unmarshal(line, r) != nil || r.ID == "" || !r.Open && len(r.After) != len(r.Before) {
			damaged++
			continue
		}
		r.upgrade()
		// The first to close a checkpoint is right: a later look may already see its undo.
		at, known := byID[r.ID]
		switch {
		case known && !records[at].Open && !r.Dropped:
		case known && (r.Open || r.Seq == 0):
			records[at] = r
		default:
			if known {
				records[at] = nil // Its place on the line is where it was closed.
			}
			byID[r.ID] = len(records)
			records = append(records, r)
		}
	}
	return slices.DeleteFunc(records, func(r *record) bool { return r == nil || r.Dropped }), damaged, nil
}

// upgrade fills in what format 1 left unsaid.
func (r *record) upgrade() {
	switch {
	case r.Kind != "":
	case r.Undoes != "":
		r.Kind = KindUndo
	default:
		r.Kind = KindCommand
		r.Agent = agent.Antigravity
	}
}

func (a archive) append(r *record) error {
	line := r.line()
	a.store.usage.add(int64(len(line)))
	return a.store.gate.Append(filepath.Join(a.dir, recordsFile), line)
}
