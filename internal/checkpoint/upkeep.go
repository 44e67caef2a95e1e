package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"yesman/internal/checkpoint/objects"
)

const upkeepFile = "upkeep.json"

var errDamagedRecord = fmt.Errorf("a record cannot be read: %w", objects.ErrDamaged)

// upkeep is what pruning and checking remember about an archive.
type upkeep struct {
	// PrunedUntil is the time of the newest change by an agent whose checkpoint is gone.
	PrunedUntil time.Time        `json:"pruned_until,omitzero"`
	Checked     objects.Position `json:"checked,omitzero"`
	// GivenUp are the damaged objects that the person has given up, at the time Repaired.
	GivenUp  []objects.Hash `json:"given_up,omitempty"`
	Repaired time.Time      `json:"repaired,omitzero"`
}

func (u upkeep) accepts(damaged []objects.Hash) bool {
	givenUp := make(map[objects.Hash]bool, len(u.GivenUp))
	for _, hash := range u.GivenUp {
		givenUp[hash] = true
	}
	return !slices.ContainsFunc(damaged, func(hash objects.Hash) bool { return !givenUp[hash] })
}

func (a archive) upkeep() (u upkeep) {
	_ = readJSON(filepath.Join(a.dir, upkeepFile), &u) // A new archive has none.
	return u
}

func (a archive) setUpkeep(u upkeep) error {
	return writeJSON(a.store.gate, filepath.Join(a.dir, upkeepFile), u)
}

// prunedUntil returns the time up to which an agent's changes may be missing from the line, or zero.
func (a archive) prunedUntil() time.Time { return a.upkeep().PrunedUntil }

// workspace returns the path of the archive's workspace.
func (a archive) workspace() string {
	if path := a.head().Workspace; path != "" {
		return path
	}
	records, _, _ := a.records("") // Without them it has no name.
	if len(records) == 0 {
		return ""
	}
	return records[0].Workspace
}

// soundRecords returns the records that can be read, and errDamagedRecord if another may name objects that they do not.
func (a archive) soundRecords() (records []*record, damaged int, err error) {
	records, damaged, err = a.records("")
	if damaged > 0 {
		damaged -= a.tornLines()
	}
	for _, r := range records {
		if r.lacksTree() {
			damaged++
		}
	}
	if err == nil && damaged > 0 {
		err = errDamagedRecord
	}
	return records, max(damaged, 0), err
}

// lacksTree reports damage that is still JSON. Only a folder that did not exist has no tree, and then it has no mode either.
func (r *record) lacksTree() bool {
	return slices.ContainsFunc(slices.Concat(r.Before, r.After), func(saved root) bool { return saved.Tree.IsZero() && saved.Mode != 0 })
}

// tornLines counts the lines that a kill or a full disk cut short. They are no damage, since nobody was told that they were written.
func (a archive) tornLines() (count int) {
	text, _ := os.ReadFile(filepath.Join(a.dir, recordsFile)) // With none counted, the damage stands.
	for line := range bytes.Lines(text) {
		var value json.RawMessage
		err := json.NewDecoder(bytes.NewReader(bytes.TrimSuffix(line, []byte("\n")))).Decode(&value)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			count++
		}
	}
	return count
}
