package chunk

import (
	"bytes"
	"errors"
	"fmt"
	"time"
)

var (
	ErrMissing = errors.New("chunk is missing")
	ErrDamaged = errors.New("chunk is damaged")
)

type blob struct {
	data    []byte
	written time.Time
}

// Store holds chunks, and counts the references to each.
type Store struct {
	blobs map[ID]blob
	refs  map[ID]int
}

func NewStore() *Store {
	return &Store{blobs: map[ID]blob{}, refs: map[ID]int{}}
}

func (s *Store) Has(id ID) bool {
	_, ok := s.blobs[id]
	return ok
}

// Write stores a copy of a chunk.
func (s *Store) Write(id ID, data []byte, now time.Time) {
	s.blobs[id] = blob{data: bytes.Clone(data), written: now}
}

// Touch makes a stored chunk count as written now.
func (s *Store) Touch(id ID, now time.Time) {
	if b, ok := s.blobs[id]; ok {
		b.written = now
		s.blobs[id] = b
	}
}

// Read appends a chunk's bytes to buffer.
func (s *Store) Read(buffer []byte, id ID) ([]byte, error) {
	b, ok := s.blobs[id]
	if !ok {
		return nil, fmt.Errorf("%v: %w", id, ErrMissing)
	}
	if Sum(b.data) != id {
		return nil, fmt.Errorf("%v: %w", id, ErrDamaged)
	}
	return append(buffer, b.data...), nil
}

// Retain adds one reference to each chunk.
func (s *Store) Retain(ids Set) {
	for id := range ids {
		s.refs[id]++
	}
}

// Release takes one reference from each chunk.
func (s *Store) Release(ids Set) {
	for id := range ids {
		if s.refs[id]--; s.refs[id] <= 0 {
			delete(s.refs, id)
		}
	}
}

// Collect deletes the chunks that have no references and were not written after the given time.
// It returns their size.
func (s *Store) Collect(cutoff time.Time) (freed int) {
	for id, b := range s.blobs {
		if s.refs[id] == 0 && !b.written.After(cutoff) {
			freed += len(b.data)
			delete(s.blobs, id)
		}
	}
	return freed
}

// Usage returns how many chunks are stored, and their size.
func (s *Store) Usage() (chunks, size int) {
	for _, b := range s.blobs {
		size += len(b.data)
	}
	return len(s.blobs), size
}
