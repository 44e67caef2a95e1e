package gitdir

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

// stack is the sum of a reftable folder's tables. Git's document "reftable" describes the format.
type stack struct {
	refs map[string]string
	// stashLog is by each record's key, in whose order the newest comes first.
	stashLog map[string]stash
	hashSize int
	broken   bool
}

// readStack reads the tables that tables.list names, oldest first.
func readStack(reader *tree.Reader, folder tree.Meta) (*stack, error) {
	files, err := reader.List(folder)
	if err != nil {
		return nil, err
	}
	list, err := reader.Content(tree.Find(files, "tables.list").Meta)
	if err != nil {
		return nil, err
	}
	s := &stack{refs: map[string]string{}, stashLog: map[string]stash{}}
	for name := range strings.FieldsSeq(string(list)) {
		table, err := reader.Content(tree.Find(files, name).Meta)
		if err != nil {
			return nil, err
		}
		s.broken = !s.addTable(table) || s.broken
	}
	return s, nil
}

func (s *stack) stashes() (oldestFirst []stash) {
	if s.refs[stashRef] == "" {
		return nil
	}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(s.stashLog))) {
		oldestFirst = append(oldestFirst, s.stashLog[key])
	}
	return oldestFirst
}

func (s *stack) addTable(table []byte) (ok bool) {
	const firstHeader, footerFields, blockHeader = 24, 44, 4
	if len(table) < 2*firstHeader+footerFields || string(table[:4]) != "REFT" {
		return false
	}
	header := firstHeader
	s.hashSize = 20
	if table[4] == 2 {
		header += 4
		if string(table[firstHeader:header]) == "s256" {
			s.hashSize = 32
		}
	}
	c := &cursor{rest: table[:len(table)-header-footerFields]}
	c.take(header)
	// The first block's length counts the table's header too.
	for counted := header + blockHeader; len(c.rest) > 0; counted = blockHeader {
		kind := c.number(1)
		size := c.number(3) - counted
		switch kind {
		case 'r':
			c.broken = !eachRecord(c.take(size), s.addRef)
		case 'g':
			c.broken = !eachRecord(inflate(c, size), s.addLog)
		default:
			c.take(size)
		}
		if c.broken {
			return false
		}
		c.rest = bytes.TrimLeft(c.rest, "\x00")
	}
	return !c.broken
}

// inflate returns nothing if the block is damaged.
func inflate(c *cursor, size int) []byte {
	compressed := bytes.NewReader(c.rest)
	stream, err := zlib.NewReader(compressed)
	if err != nil {
		return nil
	}
	block, err := io.ReadAll(io.LimitReader(stream, int64(size)+1))
	if err != nil {
		return nil
	}
	c.take(len(c.rest) - compressed.Len())
	return block
}

// eachRecord has visit read the value of each record of a block.
func eachRecord(block []byte, visit func(key string, kind int, value *cursor)) (ok bool) {
	if len(block) < 2 {
		return false
	}
	restarts := (&cursor{rest: block[len(block)-2:]}).number(2)
	c := &cursor{rest: block}
	c.rest = c.take(len(block) - 2 - 3*restarts)
	var key string
	for len(c.rest) > 0 {
		shared := c.prefix(key, c.varint())
		sizeAndKind := c.varint()
		key = shared + string(c.take(sizeAndKind>>3))
		visit(key, sizeAndKind&7, c)
	}
	return !c.broken
}

func (s *stack) addRef(name string, kind int, value *cursor) {
	const deleted, peeled, symbolic = 0, 2, 3
	value.varint() // It says when the ref was written.
	switch kind {
	case deleted:
		delete(s.refs, name)
	case symbolic:
		s.refs[name] = symbolicPrefix + value.counted()
	default:
		s.refs[name] = hex.EncodeToString(value.take(s.hashSize))
	}
	if kind == peeled {
		value.take(s.hashSize)
	}
}

func (s *stack) addLog(key string, kind int, value *cursor) {
	const deleted = 0
	if kind == deleted {
		delete(s.stashLog, key)
		return
	}
	value.take(s.hashSize) // The old value.
	commit := hex.EncodeToString(value.take(s.hashSize))
	value.counted() // The name.
	value.counted() // The address.
	value.varint()  // The time.
	value.take(2)   // The time zone.
	message := value.counted()
	// A record with no commit only says that the log exists.
	if strings.HasPrefix(key, stashRef+"\x00") && strings.Trim(commit, "0") != "" {
		s.stashLog[key] = stash{commit, strings.TrimSpace(message)}
	}
}
