package objects

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const flushSize = 1 << 20

// packWriter is a pack that a Store appends to.
type packWriter struct {
	pack                  uint32
	name                  string
	size, written, synced int64
	frames, lines         []byte // not yet written
}

var frameBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Put stores content unless it is there already. Other processes see it after Flush.
func (s *Store) Put(content []byte) (Hash, error) {
	hash := Hash(sha256.Sum256(content))
	if s.Has(hash) {
		return hash, nil
	}
	encoder, err := s.encoder()
	if err != nil {
		return hash, err
	}
	frame := frameBuffers.Get().(*[]byte)
	defer frameBuffers.Put(frame)
	*frame = encoder.EncodeAll(content, (*frame)[:0])

	full, err := s.add(hash, *frame, false)
	if err == nil {
		err = s.sync(full)
	}
	return hash, err
}

// add appends a frame, and returns the pack that it left behind if that was full. To move an object is to add it again.
func (s *Store) add(hash Hash, frame []byte, again bool) (full *packWriter, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.index[hash]; known && !again || s.failed != nil {
		return nil, s.failed
	}
	if s.Reserve != nil {
		if err := s.Reserve(int64(len(frame)) + indexLineSize); err != nil {
			return nil, err
		}
	}
	if s.writer != nil && s.writer.size+int64(len(frame)) > s.PackSize {
		if err := s.flush(); err != nil {
			return nil, err
		}
		full = s.writer
		s.writer = nil
	}
	if s.writer == nil {
		if err := s.gate.Do(func() error { return os.MkdirAll(s.dir, 0o700) }); err != nil {
			return nil, err
		}
		s.writer = &packWriter{pack: uint32(len(s.packs)), name: strings.ToLower(rand.Text()[:16])}
		s.packs = append(s.packs, s.writer.name)
	}
	w := s.writer
	s.index[hash] = location{w.pack, uint32(w.size), uint32(len(frame))}
	w.lines = fmt.Appendf(w.lines, "%x %d %d\n", hash[:], w.size, len(frame))
	w.frames = append(w.frames, frame...)
	w.size += int64(len(frame))
	if len(w.frames) >= flushSize {
		err = s.flush()
	}
	return full, err
}

// Flush writes what was put, after which it survives a kill.
func (s *Store) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.flush()
}

func (s *Store) flush() error {
	if w := s.writer; w != nil && len(w.lines) > 0 {
		s.append(w.name+packExtension, w.frames)
		s.append(w.name+indexExtension, w.lines)
		w.frames = w.frames[:0]
		w.lines = w.lines[:0]
		w.written = w.size
	}
	return s.failed
}

// append does nothing after a failure, which may have left the pack shorter than the index would say.
func (s *Store) append(file string, data []byte) {
	if s.failed == nil {
		s.failed = s.gate.Append(filepath.Join(s.dir, file), data)
	}
	if s.sizes != nil {
		s.sizes[file] += int64(len(data))
	}
}

// Sync is Flush, after which what was put also survives a power cut. Other calls go on while it waits for the disk.
func (s *Store) Sync() error {
	s.mu.Lock()
	w, err := s.writer, s.flush()
	s.mu.Unlock()
	if err != nil {
		return err
	}
	return s.sync(w)
}

func (s *Store) sync(w *packWriter) error {
	if w == nil {
		return nil
	}
	s.mu.RLock()
	written, synced := w.written, w.synced
	s.mu.RUnlock()
	if written == synced {
		return nil
	}
	err := s.gate.Sync(filepath.Join(s.dir, w.name+packExtension))
	s.mu.Lock()
	s.failed = cmp.Or(s.failed, err)
	s.append(w.name+indexExtension, fmt.Appendf(nil, "%s %d\n", syncedMark, written))
	err = s.failed
	s.mu.Unlock()
	if err == nil {
		err = s.gate.Sync(filepath.Join(s.dir, w.name+indexExtension))
	}
	if err == nil {
		s.mu.Lock()
		w.synced = max(w.synced, written)
		s.mu.Unlock()
	}
	return err
}
