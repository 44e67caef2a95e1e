package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"yesman/internal/platform/paths"
)

// stateFolder fails if the app could not take its lock or write its records.
func (e *examination) stateFolder(dirs paths.Dirs) {
	for _, dir := range []string{dirs.State, dirs.Run} {
		if err := checkWritable(dir); err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				err = failure.Err // Its path is that of a trial file.
			}
			e.fail("state folder", "YesMan cannot write to "+e.path(dir)+" ("+err.Error()+"). Make it writable, or set "+
				paths.HomeVariable+" to a folder that is.")
			return
		}
	}
	if lock, err := os.Open(filepath.Join(dirs.Run, "lock")); err == nil {
		_ = lock.Close()
	} else if errors.Is(err, fs.ErrPermission) {
		e.fail("state folder", err.Error()+". If YesMan was once run as another user, make the folder yours again.")
	}
}

// checkWritable tries the nearest folder that exists, so that it creates none.
func checkWritable(dir string) error {
	for {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
			break
		}
		dir = filepath.Dir(dir)
	}
	trial, err := os.CreateTemp(dir, ".doctor")
	if err != nil {
		return err
	}
	_, err = trial.WriteString("\n") // A full disk still takes an empty file.
	return errors.Join(err, trial.Close(), os.Remove(trial.Name()))
}
