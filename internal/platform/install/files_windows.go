package install

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yesman/assets"
	"yesman/internal/platform/paths"
)

const (
	consoleName    = "yesman.exe"
	windowlessName = "yesmanw.exe"
	iconName       = "yesman.ico"
	retiredPrefix  = "yesman-retired-"
)

// noticeNames lie beside the program in a release.
var noticeNames = []string{"LICENSE.txt", "THIRD-PARTY-NOTICES.txt"}

// files is the content of the installed folder, by name.
type files map[string][]byte

// filesFrom takes the other of the two programs from beside the one given, since
// changing a header would break a signature. If that is missing or of another
// build, it is made from this one, so the lone yesman.exe of "go install" is enough.
func filesFrom(program string) (files, error) {
	program = paths.Resolve(program) // winget starts it through a link.
	content, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	console, windowless, err := bothSubsystems(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	made := noticesIn(filepath.Dir(program))
	made[consoleName], made[windowlessName], made[iconName] = console, windowless, icon()
	for _, name := range []string{consoleName, windowlessName} {
		if sibling, err := os.ReadFile(filepath.Join(filepath.Dir(program), name)); err == nil && sameBuild(sibling, made[name]) {
			made[name] = sibling
		}
	}
	return made, nil
}

// noticesIn takes all the notices or none: a LICENSE.txt alone is somebody else's.
func noticesIn(dir string) files {
	notices := files{}
	for _, name := range noticeNames {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return files{}
		}
		notices[name] = content
	}
	return notices
}

// icon wraps the application's PNG in an ICO, since only a release has the icon inside the program.
func icon() []byte {
	const headerSize = 22
	png := assets.AppPNG()
	header := []byte{
		0, 0, 1, 0, 1, 0, // an icon file with one image
		0, 0, 0, 0, 1, 0, 32, 0, // of 256 by 256 pixels, one plane and 32 bits
	}
	header = binary.LittleEndian.AppendUint32(header, uint32(len(png)))
	header = binary.LittleEndian.AppendUint32(header, headerSize)
	return append(header, png...)
}

// programFolder holds the installed files.
type programFolder struct {
	path string
	// attic takes the programs that still run, which Windows lets one move within
	// a volume, but neither overwrite nor delete.
	attic string
}

func (f programFolder) file(name string) string { return filepath.Join(f.path, name) }

// write replaces nothing until all the new files are written, so that a full
// disk leaves the old version whole.
func (f programFolder) write(contents files) error {
	if err := os.MkdirAll(f.path, 0o755); err != nil {
		return err
	}
	for name, content := range contents {
		defer os.Remove(f.file(name + ".new"))
		if err := os.WriteFile(f.file(name+".new"), content, 0o755); err != nil {
			return err
		}
	}
	f.emptyAttic()
	for name := range contents {
		if err := f.retire(name); err != nil {
			return err
		}
		if err := os.Rename(f.file(name+".new"), f.file(name)); err != nil {
			return err
		}
	}
	return nil
}

// remove takes away only the files that write puts there.
func (f programFolder) remove() error {
	f.emptyAttic()
	var err error
	for _, name := range slices.Concat(noticeNames, []string{iconName, windowlessName, consoleName}) {
		err = errors.Join(err, f.retire(name))
	}
	_ = os.Remove(f.path) // It stays if it holds other files, or is a terminal's current folder.
	return err
}

func (f programFolder) retire(name string) error {
	if unlessMissing(os.Remove(f.file(name))) == nil {
		return nil
	}
	if err := os.MkdirAll(f.attic, 0o700); err != nil {
		return err
	}
	return os.Rename(f.file(name), filepath.Join(f.attic, retiredPrefix+rand.Text()))
}

func (f programFolder) emptyAttic() {
	entries, _ := os.ReadDir(f.attic)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), retiredPrefix) {
			_ = os.Remove(filepath.Join(f.attic, entry.Name())) // It may still run.
		}
	}
}
