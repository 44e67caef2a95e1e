package objects

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// Position is where in the packs a check goes on. The zero Position is their start.
type Position struct {
	Pack   string `json:"pack"`
	Offset uint32 `json:"offset"`
}

func (p Position) compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Pack, other.Pack), cmp.Compare(p.Offset, other.Offset))
}

// Verify reads about budget bytes of objects, from a position on and round to it again, and marks
// the damaged ones. It returns where to go on. Nothing else may use the Store meanwhile.
func (s *Store) Verify(ctx context.Context, from Position, budget int64) (next Position, err error) {
	position := func(line indexLine) Position { return Position{s.packs[line.at.pack], line.at.offset} }
	lines := make([]indexLine, 0, len(s.index))
	for hash, at := range s.index {
		lines = append(lines, indexLine{hash, at})
	}
	slices.SortFunc(lines, func(a, b indexLine) int { return position(a).compare(position(b)) })
	first, _ := slices.BinarySearchFunc(lines, from, func(line indexLine, p Position) int { return position(line).compare(p) })
	for i := range lines {
		line := lines[(first+i)%len(lines)]
		if budget <= 0 || ctx.Err() != nil {
			return position(line), ctx.Err()
		}
		content, err := s.Get(line.hash)
		if err != nil && !errors.Is(err, ErrDamaged) {
			return position(lines[(first+i+1)%len(lines)]), err // A bad sector must not stop every later check.
		}
		budget -= max(int64(len(content)), int64(line.at.length))
	}
	return from, nil
}

// Rotten returns the objects that had reached the disk, were found damaged, and have not been stored again.
func (s *Store) Rotten() (hashes []Hash) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for hash := range s.rotten {
		if _, sound := s.index[hash]; !sound {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}
