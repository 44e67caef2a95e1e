package rewind

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

var databaseEndings = []string{".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".mdb", ".accdb", ".ibd", ".wt", ".ldb", ".realm", ".rdb", ".aof", ".mdf", ".ldf"}

// spareOpenFiles leaves alone what a program has open for writing: it would go on with the file that was replaced.
func (p *planner) spareOpenFiles(ctx context.Context) {
	var files []string
	units := map[string]*Unit{}
	for _, unit := range p.folder.Units {
		if unit.IsRepository() || !unit.Acts() && unit.Outcome != Conflict && !unit.cannotBeSaved() {
			continue
		}
		for _, c := range unit.Changes {
			// A program may be why a file cannot be read, or never stands still.
			if kind := p.at(p.folder.Now, c.Path).Kind; kind == tree.File || kind == tree.Unreadable || kind == tree.Changing {
				files = append(files, p.folder.absolute(c.Path))
				units[files[len(files)-1]] = unit
			}
		}
	}
	if len(files) == 0 {
		return
	}
	writers := p.Writers(ctx, files)
	for _, file := range files {
		program, isOpen := writers[file]
		switch unit := units[file]; {
		case !isOpen:
		case p.isDatabase(unit):
			unit.Outcome, unit.Steps = Lost, nil
			unit.Reason = program + " has this database open, and would write its state back; stop it and undo again, with --force if it writes on closing"
		case isLog(unit.Changes[0].Path):
			unit.Outcome, unit.Steps, unit.Tell = Kept, nil, true
			unit.Reason = "it is a log that " + program + " is writing"
		case unit.cannotBeSaved():
			unit.Reason = program + " has it open for writing; stop it, and undo again"
		case !p.Force:
			unit.stop(Conflict, program+" has it open for writing")
		}
	}
}

func (u *Unit) cannotBeSaved() bool {
	return u.Outcome == Lost && strings.HasPrefix(u.Reason, cannotSaveFirst)
}

func (p *planner) isDatabase(unit *Unit) bool {
	main := unit.Changes[0].Path
	if len(unit.Changes) > 1 || slices.Contains(databaseEndings, strings.ToLower(path.Ext(main))) {
		return true
	}
	var start firstPiece
	_ = p.reader.Copy(&start, p.at(p.folder.Now, main)) // It stops after the first piece.
	return bytes.HasPrefix(start, []byte("SQLite format 3\x00"))
}

// firstPiece keeps what is first written to it, and refuses more.
type firstPiece []byte

func (f *firstPiece) Write(piece []byte) (int, error) {
	*f = piece
	return 0, errors.ErrUnsupported
}

func isLog(file string) bool {
	folder, name := tree.Split(strings.ToLower(file))
	return strings.HasSuffix(name, ".log") || strings.Contains(name, ".log.") || strings.HasSuffix(name, ".out") ||
		slices.Contains([]string{"log", "logs"}, path.Base(folder))
}
