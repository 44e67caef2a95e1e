package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// fileLayout names a file after the month, in UTC, in which it was written.
const fileLayout = "history-2006-01.jsonl"

type monthFile struct {
	path string
	end  time.Time // the start of the next month
}

// monthFiles lists the history's files, oldest first. A missing folder has none.
func monthFiles(dir string) ([]monthFile, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []monthFile
	for _, entry := range entries {
		if month, err := time.Parse(fileLayout, entry.Name()); err == nil {
			files = append(files, monthFile{filepath.Join(dir, entry.Name()), month.AddDate(0, 1, 0)})
		}
	}
	return files, nil
}
