package gitdir

import (
	"bytes"
	"fmt"
	"maps"

	"yesman/internal/checkpoint/tree"
)

// index is what an index stages. It leaves out the files' times, which "git status" rewrites.
type index struct {
	// entries has for each path a line "MODE HASH STAGE" for each stage, with flagged after one that has flags.
	entries map[string]string
	// opaque stands for the entries that could not be read, as in a split index.
	opaque string
}

// flagged marks an entry that git's plumbing cannot put back as it was, such as one from "git add -N".
const flagged = " flagged"

func (x index) equal(other index) bool {
	return x.opaque == other.opaque && maps.Equal(x.entries, other.entries)
}

func readIndex(reader *tree.Reader, file tree.Meta) (index, error) {
	content, err := reader.Content(file)
	if err != nil || file.Kind == tree.Absent {
		return index{}, err
	}
	for _, hashSize := range []int{20, 32} { // The index does not say which hash the repository uses.
		if x, ok := parseIndex(content, hashSize); ok {
			return x, nil
		}
	}
	return index{opaque: fmt.Sprintf("%x", file.Hash)}, nil
}

// parseIndex knows versions 2 to 4 of the format.
func parseIndex(content []byte, hashSize int) (x index, ok bool) {
	const (
		beforeMode, afterMode           = 24, 12
		assumedValid, extended, longest = 0x8000, 0x4000, 0xfff
	)
	c := &cursor{rest: content}
	if string(c.take(4)) != "DIRC" {
		return x, false
	}
	version := c.number(4)
	x.entries = map[string]string{}
	var name string
	for range c.number(4) {
		start := len(c.rest)
		c.take(beforeMode)
		mode := c.number(4)
		c.take(afterMode)
		hash := c.take(hashSize)
		flags := c.number(2)
		line := fmt.Sprintf("%o %x %d", mode, hash, flags>>12&3)
		if flags&extended != 0 && c.number(2) != 0 || flags&assumedValid != 0 {
			line += flagged
		}
		if version == 4 { // The name starts with how much of the previous name to drop.
			name = c.prefix(name, len(name)-c.varint()) + c.terminated()
		} else {
			name = c.terminated()
			c.take((len(c.rest) - start) & 7) // An entry is padded to a multiple of eight bytes.
		}
		if c.broken || min(len(name), longest) != flags&longest {
			return x, false
		}
		x.entries[name] += line + "\n"
	}
	// A split index keeps most of its entries in another file, which the extension "link" names.
	if link, isSplit := bytes.CutPrefix(c.rest, []byte("link")); isSplit {
		x.opaque = string(link[:min(len(link), 4+hashSize)])
	}
	return x, !c.broken
}
