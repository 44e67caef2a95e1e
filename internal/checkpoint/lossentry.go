package checkpoint

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"yesman/internal/checkpoint/loss"
	"yesman/internal/ui/text"
)

// mostNames is how many files a loss names.
const mostNames = 10

// lostFile is a file that is still missing.
type lostFile struct {
	loss.File
	Path exactText `json:"path"`
}

func (f lostFile) isBack() bool {
	f.File.Path = string(f.Path)
	return f.IsBack()
}

// weight orders the files by how much the person must hear of them.
func (f lostFile) weight() int {
	switch {
	case f.NoCopy:
		return 2
	case f.Kind != loss.Ordinary:
		return 1
	}
	return 0
}

// lossEntry is a loss as the ledger keeps it.
type lossEntry struct {
	Loss
	Archive      string    `json:"archive"`
	Base         exactText `json:"base"` // what Names are relative to
	Repositories int       `json:"repositories,omitempty"`
	// InRun is the run's sum, if that is what made this loss serious.
	InRun   int  `json:"in_run,omitempty"`
	Unasked bool `json:"unasked,omitempty"`
	// CopyWent says why copies that there were are gone.
	CopyWent string `json:"copy_went,omitempty"`
	// Watched are the paths of Names, and Seen is how they looked last.
	Watched []exactText `json:"watched"`
	Seen    string      `json:"seen"`

	// unwritten is set while the disk lacks this entry, and pending then holds its files if they are new too.
	unwritten bool
	pending   []lostFile
}

// setFiles takes the files that are missing now.
func (e *lossEntry) setFiles(missing []lostFile) {
	slices.SortFunc(missing, func(a, b lostFile) int { return cmp.Or(b.weight()-a.weight(), cmp.Compare(a.Path, b.Path)) })
	e.pending = append([]lostFile{}, missing...)
	e.Missing = len(missing)
	e.NoCopy = 0
	e.Names, e.Watched = []string{}, nil
	for _, f := range missing {
		if f.NoCopy {
			e.NoCopy++
		}
		if len(e.Names) < mostNames {
			e.Names = append(e.Names, nameFrom(string(e.Base), string(f.Path)))
			e.Watched = append(e.Watched, f.Path)
		}
	}
	e.Summary = e.summary()
}

// look describes the watched paths as they are on the disk.
func (e *lossEntry) look() (seen string) {
	for _, path := range e.Watched {
		if info, err := os.Lstat(string(path)); err == nil {
			seen += fmt.Sprint(info.Size(), info.ModTime().UnixNano(), ";")
		}
	}
	return seen
}

// mayBeBack looks at a few files only, however many were lost.
func (e *lossEntry) mayBeBack() bool { return e.look() != e.Seen }

func (e *lossEntry) count(f loss.File) {
	switch f.How {
	case loss.Deleted:
		e.Deleted++
	case loss.Emptied:
		e.Emptied++
	case loss.Overwritten:
		e.Overwritten++
	}
	if f.Kind == loss.Repository {
		e.Repository = true
		e.Repositories++
	}
	e.Unasked = e.Unasked || f.Unasked
}

// summary says what was lost, and what the person can still do.
func (e *lossEntry) summary() string {
	var deeds []string
	deleted := e.Deleted - e.Repositories
	if e.Repositories > 0 {
		deeds = append(deeds, "deleted a git repository")
	}
	for _, deed := range []struct {
		verb  string
		count int
	}{{"deleted", deleted}, {"emptied", e.Emptied}, {"overwrote", e.Overwritten}} {
		if deed.count > 0 {
			deeds = append(deeds, deed.verb+" "+text.Count(deed.count, "file"))
		}
	}
	sentences := []string{"It " + enumerate(deeds) + e.examples() + "."}
	if e.InRun > e.Files() {
		sentences = append(sentences, fmt.Sprintf("That makes %d in this run.", e.InRun))
	}
	if e.Unasked && e.Missing > 0 {
		sentences = append(sentences, "Git could not be asked whether it has a copy.")
	}
	return strings.Join(append(sentences, e.outlook()), " ")
}

func (e *lossEntry) examples() string {
	const most = 3
	switch names := e.Names[:min(len(e.Names), most)]; len(names) {
	case 0:
		return ""
	case e.Files():
		return ": " + enumerate(names)
	default:
		return ", such as " + enumerate(names)
	}
}

func (e *lossEntry) outlook() string {
	them := "them"
	if e.Missing == 1 {
		them = "it"
	}
	var rest string
	if e.Missing < e.Files() {
		rest = fmt.Sprintf("Still missing: %d. ", e.Missing)
	}
	switch {
	case e.Missing == 0:
		return "All is back."
	case e.NoCopy == 0:
		return rest + "Undo can bring " + them + " back."
	case e.NoCopy == e.Missing:
		return rest + "Undo cannot bring " + them + " back: " + cmp.Or(e.CopyWent, "there is no copy") + "."
	}
	return fmt.Sprintf("%sUndo can bring back all but %d: %s.", rest, e.NoCopy, cmp.Or(e.CopyWent, "there is no copy of "+e.Names[0]))
}

func enumerate(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
