package loss

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/secret"
)

var databaseEndings = []string{".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".mdb", ".accdb", ".mdf", ".ibd", ".rdb", ".realm", ".kdbx"}

func hasDatabaseName(name string) bool {
	return slices.Contains(databaseEndings, strings.ToLower(path.Ext(name)))
}

// isSQLite knows a database of any name. Its size is a number of pages, which spares reading most files.
func isSQLite(reader *tree.Reader, file tree.Meta) bool {
	const smallestPage = 512
	if file.Kind != tree.File || file.Size == 0 || file.Size%smallestPage != 0 {
		return false
	}
	var start firstPiece
	_ = reader.Copy(&start, file) // It is stopped on purpose.
	return bytes.HasPrefix(start, []byte("SQLite format 3\x00"))
}

// firstPiece keeps the first write, and refuses more.
type firstPiece []byte

func (p *firstPiece) Write(piece []byte) (int, error) {
	*p = piece
	return len(piece), io.EOF
}

// keepsItsSecrets reports whether a file of secrets was only edited: every line
// that is seen to hold a secret is still there, and so are most of its lines.
func keepsItsSecrets(reader *tree.Reader, from, to tree.Meta) bool {
	if from.Kind != tree.File || to.Kind != tree.File || max(from.Size, to.Size) > tree.PieceSize {
		return false
	}
	before, errBefore := reader.Content(from)
	after, errAfter := reader.Content(to)
	if errBefore != nil || errAfter != nil {
		return false
	}
	remaining := map[string]bool{}
	for line := range strings.Lines(string(after)) {
		remaining[strings.TrimSpace(line)] = true
	}
	var kept, gone int
	for line := range strings.Lines(string(before)) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case remaining[line]:
			kept++
		case secret.Mask(line) != line:
			return false
		default:
			gone++
		}
	}
	return kept >= gone
}

// hashOf returns the hash under which the store would keep a file on the disk.
func hashOf(path string, size int64) (objects.Hash, error) {
	file, err := os.Open(path)
	if err != nil {
		return objects.Hash{}, err
	}
	defer file.Close()
	var list []byte
	for left := size; ; left -= tree.PieceSize {
		piece := sha256.New()
		if _, err := io.CopyN(piece, file, min(left, tree.PieceSize)); err != nil {
			return objects.Hash{}, err
		}
		if size <= tree.PieceSize {
			return objects.Hash(piece.Sum(nil)), nil
		}
		list = fmt.Appendf(list, "%x\n", piece.Sum(nil))
		if left <= tree.PieceSize {
			return sha256.Sum256(list), nil
		}
	}
}
