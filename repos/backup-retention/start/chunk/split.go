// Package chunk stores contents in pieces, each of them once.
package chunk

import (
	"fmt"
	"hash/fnv"
	"slices"
)

// ID is the hash of a chunk's bytes.
type ID [16]byte

func (id ID) String() string {
	return fmt.Sprintf("%x", id[:6])
}

// Sum returns the ID of these bytes.
func Sum(data []byte) ID {
	h := fnv.New128a()
	h.Write(data)
	return ID(h.Sum(nil))
}

// Split cuts data into pieces of the given size. The last may be shorter. They share memory with data.
func Split(data []byte, size int) [][]byte {
	return slices.Collect(slices.Chunk(data, size))
}

// Set is a number of different chunks.
type Set map[ID]struct{}

func (s Set) Add(ids ...ID) {
	for _, id := range ids {
		s[id] = struct{}{}
	}
}

func (s Set) Has(id ID) bool {
	_, ok := s[id]
	return ok
}

// Without returns the chunks of s that are not in other.
func (s Set) Without(other Set) Set {
	rest := Set{}
	for id := range s {
		if !other.Has(id) {
			rest.Add(id)
		}
	}
	return rest
}
