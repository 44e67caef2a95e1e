package rewind

import (
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

// companions are the endings of the files that make one database with the file of the bare name.
var companions = []string{"-wal", "-shm", "-journal", ".wal"}

// mainOf returns the database to which path would belong.
func mainOf(path string) string {
	for _, ending := range companions {
		if main, found := strings.CutSuffix(path, ending); found && main != "" && !strings.HasSuffix(main, "/") {
			return main
		}
	}
	return path
}

// Family returns the paths that would make one database with path, the main file first.
func Family(path string) []string {
	family := []string{mainOf(path)}
	for _, ending := range companions {
		family = append(family, family[0]+ending)
	}
	return family
}

// group makes a unit of each change, but one of a database's files, including companions that have appeared since.
// The changes are in order.
func (p *planner) group(changes []Change) []*Unit {
	units := make([]*Unit, 0, len(changes)+1)
	grouped := map[string]bool{}
	for i, change := range changes {
		if grouped[change.Path] {
			continue
		}
		unit := &Unit{Changes: changes[i : i+1 : i+1]}
		if mainOf(change.Path) == change.Path && (isFile(change.From) || isFile(change.To)) {
			for _, companion := range p.companionsOf(change.Path, changes) {
				grouped[companion.Path] = true
				unit.Changes = append(unit.Changes, companion)
			}
		}
		if slices.ContainsFunc(unit.Changes, func(c Change) bool { return !c.IsNone() }) {
			units = append(units, unit)
		}
	}
	return units
}

func (p *planner) companionsOf(main string, changes []Change) (found []Change) {
	for _, path := range Family(main)[1:] {
		at, changed := slices.BinarySearchFunc(changes, Change{Path: path}, byPath)
		if changed && (isFile(changes[at].From) || isFile(changes[at].To) || changes[at].IsNone()) {
			found = append(found, changes[at])
		} else if !changed && isFile(p.at(p.folder.Now, path)) {
			found = append(found, Change{Path: path})
		}
	}
	return found
}

// WasSavedInUse reports whether a unit is a database that goes back to a state with writes in its log.
func (u *Unit) WasSavedInUse() bool {
	return len(u.Changes) > 1 && slices.ContainsFunc(u.Changes[1:], func(c Change) bool {
		return c.From.Size > 0 && !strings.HasSuffix(c.Path, "-shm")
	})
}

// needsStaging reports whether a unit is a database of which some file is to be written.
func (u *Unit) needsStaging() bool {
	isPlain := func(m tree.Meta) bool { return m.Kind == tree.File || m.Kind == tree.Absent }
	return len(u.Changes) > 1 &&
		!slices.ContainsFunc(u.Steps, func(s Step) bool { return !isPlain(s.Now) || !isPlain(s.Want) }) &&
		slices.ContainsFunc(u.Steps, func(s Step) bool { return s.Want.Kind == tree.File })
}

// replaceTogether writes all of a database's files before it replaces any, so that a full disk cannot part them.
func (w *writer) replaceTogether(unit *Unit) (err error) {
	dir, _, err := w.enter(unit.Steps[0].Path)
	if err != nil {
		return err
	}
	tasks := tasksOf(unit)
	temp := func(i int) string {
		return tempName + "-of-database" + strings.TrimPrefix(tasks[i].Path, mainOf(tasks[i].Path))
	}
	defer func() {
		for i := 0; i < len(tasks) && err != nil; i++ {
			w.discard(dir, temp(i))
		}
	}()
	for i, t := range tasks {
		if t.Want.Kind != tree.File {
			continue
		}
		if err := w.stage(dir, temp(i), t); err != nil {
			return err
		}
	}
	if !w.isUntouched(unit) {
		return errChanged
	}
	// A newer log must be gone before the older database is there.
	for i, t := range slices.Backward(tasks) {
		if _, name := tree.Split(t.Path); t.Want.Kind == tree.File {
			err = w.replace(dir, temp(i), name, t.Now)
		} else {
			err = w.clear(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
