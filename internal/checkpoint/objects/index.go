package objects

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	packExtension  = ".pack"
	indexExtension = ".index"
	// indexLineSize is the most that a line "HASH OFFSET LENGTH" takes.
	indexLineSize = 84
	// syncedMark comes before the number of the pack's bytes that have reached the disk.
	syncedMark = "synced"
	// damagedMark follows the hash of an object that failed its check.
	damagedMark = "damaged"
)

// Refresh reads the indexes again if anything but this Store has changed the
// folder, and reports whether it did. Objects may then be gone.
func (s *Store) Refresh() (reloaded bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sizes, err := fileSizes(s.dir)
	if err != nil {
		return false, err
	}
	if s.sizes != nil && s.failed == nil && maps.Equal(sizes, s.sizes) {
		return false, nil
	}
	s.closeReaders()
	s.packs, s.writer, s.failed, s.sizes = nil, nil, nil, nil
	s.index, s.suspect = map[Hash]location{}, map[Hash]location{}
	s.rotten = map[Hash]bool{}
	for _, file := range slices.Sorted(maps.Keys(sizes)) {
		if name, isPack := strings.CutSuffix(file, packExtension); isPack {
			s.packs = append(s.packs, name)
			if err := s.loadIndex(uint32(len(s.packs)-1), sizes[file]); err != nil {
				return true, err
			}
		}
	}
	s.sizes = sizes
	return true, nil
}

func fileSizes(dir string) (map[string]int64, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	sizes := make(map[string]int64, len(files))
	for _, file := range files {
		info, err := os.Stat(filepath.Join(dir, file.Name())) // On Windows the listing's size can be stale.
		if err != nil {
			return nil, err
		}
		sizes[file.Name()] = info.Size()
	}
	return sizes, nil
}

type indexLine struct {
	hash Hash
	at   location
}

// loadIndex adds a pack's objects. Those that had not reached the disk for
// certain are checked, since a power cut may have torn them.
func (s *Store) loadIndex(pack uint32, packSize int64) error {
	text, err := os.ReadFile(s.path(pack, indexExtension))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines, synced, damaged := parseIndex(text, pack)
	for _, line := range lines {
		if line.at.length > maxObject {
			continue
		}
		sound := !damaged[line.hash]
		end := int64(line.at.offset) + int64(line.at.length)
		if sound && end > min(synced, packSize) {
			_, err := s.read(line.hash, line.at)
			if err != nil && !errors.Is(err, ErrDamaged) {
				return err
			}
			sound = err == nil
		}
		if sound {
			s.index[line.hash] = line.at
			continue
		}
		s.suspect[line.hash] = line.at
		if end <= synced {
			s.rotten[line.hash] = true
		}
	}
	return nil
}

// parseIndex skips what it cannot read, such as a line that a kill cut short.
func parseIndex(text []byte, pack uint32) (lines []indexLine, synced int64, damaged map[Hash]bool) {
	damaged = map[Hash]bool{}
	lines = make([]indexLine, 0, bytes.Count(text, []byte("\n")))
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		first, rest, _ := bytes.Cut(line, []byte(" "))
		var hash Hash
		switch {
		case string(first) == syncedMark:
			length, _ := strconv.ParseInt(string(rest), 10, 64) // One that is cut short only has more checked.
			synced = max(synced, length)
		case hash.UnmarshalText(first) != nil:
		case string(rest) == damagedMark:
			damaged[hash] = true
		default:
			second, third, _ := bytes.Cut(rest, []byte(" "))
			offset, badOffset := strconv.ParseUint(string(second), 10, 32)
			length, badLength := strconv.ParseUint(string(third), 10, 32)
			if badOffset == nil && badLength == nil {
				lines = append(lines, indexLine{hash, location{pack, uint32(offset), uint32(length)}})
			}
		}
	}
	return lines, synced, damaged
}
