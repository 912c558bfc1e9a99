// Package kv is the interface to the store that all coordinators share.
package kv

import "errors"

var (
	// ErrConflict means that a check did not hold. Nothing was written.
	ErrConflict = errors.New("kv: conflict")
	// ErrUnavailable means that the store turned the call away. Nothing was written.
	ErrUnavailable = errors.New("kv: unavailable")
)

// Revision tells one write of a key from every other. A key that does not exist has revision 0.
type Revision int64

// Entry is a key as it was at one moment. Its value must not be modified.
type Entry struct {
	Key      string
	Value    any
	Revision Revision
}

// Exists reports whether the key had a value.
func (e Entry) Exists() bool {
	return e.Revision != 0
}

// Check holds if the key is at this revision.
type Check struct {
	Key      string
	Revision Revision
}

// Write sets a key. A nil value deletes it.
type Write struct {
	Key   string
	Value any
}

// Store is safe for concurrent use. Each call is atomic.
type Store interface {
	Get(key string) (Entry, error)
	// List returns the keys that begin with prefix, in order.
	List(prefix string) ([]Entry, error)
	// Commit makes all the writes if all the checks hold.
	Commit(checks []Check, writes []Write) error
}
