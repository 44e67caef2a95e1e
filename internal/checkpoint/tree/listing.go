package tree

import (
	"bytes"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"yesman/internal/checkpoint/objects"
)

// partSize is the usual number of entries in one piece of a long listing.
const partSize = 32

// putListing stores a folder's entries. A long listing is cut into parts at
// places that depend on the names alone, so that one change rewrites one part.
func putListing(store *objects.Store, entries []Entry) (objects.Hash, error) {
	for level := uint32(0); len(entries) > 2*partSize; level++ {
		var parts []Entry
		start := 0
		for i := range entries {
			isCut := crc32.ChecksumIEEE([]byte(entries[i].Name))>>(5*level)%partSize == 0 && i > start
			if !isCut && i+1 < len(entries) && i-start < 8*partSize {
				continue
			}
			hash, err := store.Put(encodeListing(entries[start : i+1]))
			if err != nil {
				return hash, err
			}
			parts = append(parts, Entry{Name: entries[i].Name, Meta: Meta{Kind: part, Hash: hash}})
			start = i + 1
		}
		entries = parts
	}
	return store.Put(encodeListing(entries))
}

// encodeListing writes a line for each entry: KIND MODE SIZE MODIFIED CHANGED INODE HASH "NAME".
func encodeListing(entries []Entry) []byte {
	text := make([]byte, 0, 160*len(entries))
	for i := range entries {
		e := &entries[i]
		text = append(append(text, e.Kind.String()...), ' ')
		text = append(strconv.AppendUint(text, uint64(e.Mode), 8), ' ')
		for _, number := range [...]int64{e.Size, e.Modified, e.Changed, int64(e.Inode)} {
			text = append(strconv.AppendInt(text, number, 10), ' ')
		}
		text = append(hex.AppendEncode(text, e.Hash[:]), ' ')
		text = append(strconv.AppendQuote(text, e.Name), '\n')
	}
	return text
}

func decodeListing(text []byte) ([]Entry, error) {
	entries := make([]Entry, 0, bytes.Count(text, []byte("\n")))
	for line := range strings.Lines(string(text)) {
		entry, ok := decodeEntry(strings.TrimSuffix(line, "\n"))
		if !ok {
			return nil, objects.ErrDamaged
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func decodeEntry(line string) (e Entry, ok bool) {
	hasNumbers := true
	field := func() (text string) {
		text, line, _ = strings.Cut(line, " ")
		return text
	}
	number := func(base int) int64 {
		n, err := strconv.ParseInt(field(), base, 64)
		hasNumbers = hasNumbers && err == nil
		return n
	}
	kind := slices.Index(kindNames, field())
	e.Meta = Meta{Kind: Kind(kind), Mode: uint32(number(8)), Size: number(10), Modified: number(10), Changed: number(10), Inode: uint64(number(10))}
	badHash := e.Hash.UnmarshalText([]byte(field()))
	name, badName := strconv.Unquote(line)
	e.Name = strings.Clone(name) // The name must not keep the whole listing in memory.
	isName := name != "" && name != "." && name != ".." && !strings.Contains(name, "/")
	return e, kind > 0 && isName && hasNumbers && badHash == nil && badName == nil
}
