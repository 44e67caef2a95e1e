package checkpoint

import (
	"encoding/json"
	"os"
	"path/filepath"

	"yesman/internal/agent"
)

const headFile = "head.json"

// head is a workspace's latest saved state, and the limits under which it was saved.
type head struct {
	Workspace string `json:"workspace"`
	Limits    Limits `json:"limits"`
	Roots     []root `json:"roots,omitempty"`
	// Seq is that of the last record when the roots were saved.
	Seq int64 `json:"seq,omitempty"`
	// Runs are those that were under way.
	Runs []runMark `json:"runs,omitempty"`
}

// head is empty if it cannot be read, which costs only the time to read every file again.
func (a archive) head() (h head) {
	if text, err := os.ReadFile(filepath.Join(a.dir, headFile)); err != nil || json.Unmarshal(text, &h) != nil {
		h = head{}
	}
	h.Limits = h.Limits.withDefaults()
	return h
}

func (a archive) setHead(h head) error {
	text, _ := json.Marshal(h) // None of its fields can fail.
	temp := filepath.Join(a.dir, headFile+"."+newID())
	defer os.Remove(temp)
	if err := a.store.gate.Append(temp, text); err != nil {
		return err
	}
	return a.store.gate.Do(func() error { return os.Rename(temp, filepath.Join(a.dir, headFile)) })
}

// runMark is a run that is under way. If its owner has gone, what changed since may be the run's work.
type runMark struct {
	ID           string     `json:"id"`
	Workspace    string     `json:"workspace"`
	Conversation string     `json:"conversation"`
	Agent        agent.Name `json:"agent"`
	Asked        string     `json:"asked,omitempty"`
	Owner        string     `json:"owner"`
}

// author stands for the run at a time of which no step was reported.
func (m runMark) author(when, doubt string) *author {
	r := newRecord(m.Workspace, KindCommand, "what changed "+when)
	r.Run = m.ID
	r.Conversation = m.Conversation
	r.Agent = m.Agent
	r.Asked = m.Asked
	r.Owner = m.Owner
	return &author{draft: r, doubt: doubt, optional: true}
}
