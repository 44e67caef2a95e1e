// Package objects keeps pieces of content by their SHA-256, compressed, in pack
// files. A Store appends only to a pack that it began itself, so several may use
// one folder at once; only Sweep needs the folder to itself. Content is written
// before the index line that names it, so a kill leaves nothing but garbage.
package objects

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"

	"yesman/internal/checkpoint/disk"
)

// maxObject bounds what a damaged frame can make the decoder allocate.
const maxObject = 64 << 20

// ErrDamaged means that an object is missing, or is not what its hash says.
var ErrDamaged = errors.New("the saved copy is damaged")

// Hash names an object. The zero Hash names none.
type Hash [sha256.Size]byte

// IsZero reports whether h names no object.
func (h Hash) IsZero() bool { return h == Hash{} }

// MarshalText gives the hash in hexadecimal.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads a hash in hexadecimal.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return fmt.Errorf("%q is no hash", text)
	}
	_, err := hex.Decode(h[:], text)
	return err
}

type location struct{ pack, offset, length uint32 }

// Store is one folder of packs. Has, Get and Put are safe for concurrent use.
type Store struct {
	// PackSize is the size at which a new pack is begun.
	PackSize int64
	// Reserve, if set, is asked for the bytes that each new object will take.
	Reserve func(bytes int64) error

	dir     string
	gate    disk.Gate
	encoder func() (*zstd.Encoder, error)
	decoder func() (*zstd.Decoder, error)

	mu      sync.RWMutex
	packs   []string // names, without an extension
	index   map[Hash]location
	suspect map[Hash]location // found damaged once, and so never built upon
	rotten  map[Hash]bool     // the suspects that a power cut does not explain
	sizes   map[string]int64  // of the folder's files, as this Store last knew them
	readers map[uint32]*os.File
	writer  *packWriter
	failed  error // a write that failed, after which the index cannot be trusted until Refresh
}

// Workers is how many goroutines can usefully call Put at once. Each costs about 4 MB.
func Workers() int { return min(runtime.GOMAXPROCS(0), 6) }

// New returns the store in dir. It is empty until Refresh.
func New(dir string, gate disk.Gate) *Store {
	return &Store{
		PackSize: 32 << 20, dir: dir, gate: gate, readers: map[uint32]*os.File{},
		encoder: sync.OnceValues(func() (*zstd.Encoder, error) {
			return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(Workers()),
				zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
		}),
		decoder: sync.OnceValues(func() (*zstd.Decoder, error) {
			return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxObject), zstd.WithDecoderConcurrency(1))
		}),
	}
}

// Has reports whether an object is stored and not known to be damaged.
func (s *Store) Has(hash Hash) bool { return s.Size(hash) > 0 }

// Size returns the bytes that an object takes in the store, or 0.
func (s *Store) Size(hash Hash) int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if at, found := s.index[hash]; found {
		return int64(at.length) + indexLineSize
	}
	return 0
}

// Get returns an object's content, checked against its hash. A damaged one is
// marked, so that the next save stores that content afresh.
func (s *Store) Get(hash Hash) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, trusted := s.index[hash]
	if !trusted {
		at = s.suspect[hash]
	}
	content, err := s.read(hash, at)
	if trusted && errors.Is(err, ErrDamaged) {
		delete(s.index, hash)
		s.suspect[hash] = at
		s.rotten[hash] = true
		_ = s.gate.Append(s.path(at.pack, indexExtension), fmt.Appendf(nil, "\n%x %s\n", hash, damagedMark))
	}
	return content, err
}

func (s *Store) read(hash Hash, at location) ([]byte, error) {
	frame, err := s.frame(at)
	if err != nil {
		return nil, err
	}
	decoder, err := s.decoder()
	if err != nil {
		return nil, err
	}
	content, err := decoder.DecodeAll(frame, nil)
	if err != nil || sha256.Sum256(content) != hash {
		return nil, ErrDamaged
	}
	return content, nil
}

func (s *Store) frame(at location) ([]byte, error) {
	if at.length == 0 {
		return nil, ErrDamaged
	}
	if s.writer != nil && s.writer.pack == at.pack {
		if err := s.flush(); err != nil {
			return nil, err
		}
	}
	file := s.readers[at.pack]
	if file == nil {
		if len(s.readers) >= maxOpenPacks {
			s.closeReaders()
		}
		var err error
		file, err = os.Open(s.path(at.pack, packExtension))
		if err != nil {
			return nil, err
		}
		s.readers[at.pack] = file
	}
	frame := make([]byte, at.length)
	_, err := file.ReadAt(frame, int64(at.offset))
	if errors.Is(err, io.EOF) {
		err = ErrDamaged
	}
	return frame, err
}

const maxOpenPacks = 64

// Close releases the open files, which on Windows would keep a pack from being deleted. The store stays usable.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeReaders()
}

func (s *Store) closeReaders() {
	for _, file := range s.readers {
		_ = file.Close()
	}
	clear(s.readers)
}

func (s *Store) path(pack uint32, extension string) string {
	return filepath.Join(s.dir, s.packs[pack]+extension)
}
