package rewind

import (
	"io"
	"path"
	"slices"
	"strings"
)

var (
	compiledEndings = []string{".o", ".obj", ".class", ".exe", ".dll", ".tsbuildinfo"}
	// programStarts are the first bytes of ELF and of Mach-O files.
	programStarts = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
)

// isCompiled reports whether a compiler wrote a file. Such a one comes back with its saved time: with the
// present one, make would take it for up to date although a source had been edited after it was built.
func isCompiled(name string, content io.ReaderAt) bool {
	if slices.Contains(compiledEndings, strings.ToLower(path.Ext(name))) {
		return true
	}
	var start [4]byte
	_, err := content.ReadAt(start[:], 0)
	return err == nil && slices.Contains(programStarts, string(start[:]))
}
