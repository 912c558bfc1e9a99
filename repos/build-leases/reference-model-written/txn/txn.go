// Package txn runs optimistic transactions on a kv.Store.
package txn

import (
	"errors"
	"maps"
	"slices"

	"buildfarm/kv"
)

const maxTries = 20

var ErrBusy = errors.New("txn: too many conflicts")

// Tx is one try at a transaction. It sees its own writes.
type Tx struct {
	store   kv.Store
	fetched map[string]kv.Entry
	pending map[string]any
	after   []func()
	failure error // of the store, on a read
}

// Run calls fn and commits what it wrote, starting again if another process got in the way.
// If fn returns an error, nothing is written. Either way, the result rests on keys that all had
// the values that fn saw at one moment. fn may be called several times.
func Run(store kv.Store, fn func(*Tx) error) error {
	for range maxTries {
		tx := &Tx{store: store, fetched: map[string]kv.Entry{}, pending: map[string]any{}}
		refusal := fn(tx)
		if tx.failure != nil {
			return tx.failure
		}
		if refusal != nil {
			// A refusal writes nothing, but what it read must still hold.
			clear(tx.pending)
			tx.after = nil
		}
		err := tx.commit()
		if errors.Is(err, kv.ErrConflict) {
			continue
		}
		if err != nil {
			return err
		}
		for _, action := range tx.after {
			action()
		}
		return refusal
	}
	return ErrBusy
}

// Get returns a key's value, or nil if it has none.
func (tx *Tx) Get(key string) (any, error) {
	if value, ok := tx.pending[key]; ok {
		return value, nil
	}
	if entry, ok := tx.fetched[key]; ok {
		return entry.Value, nil
	}
	entry, err := tx.store.Get(key)
	if err != nil {
		tx.failure = err
		return nil, err
	}
	if !entry.Exists() {
		// That a key is absent is checked like any other read.
		entry = kv.Entry{Key: key}
	}
	tx.fetched[key] = entry
	return entry.Value, nil
}

func (tx *Tx) Put(key string, value any) {
	tx.pending[key] = value
}

func (tx *Tx) Delete(key string) {
	tx.pending[key] = nil
}

// After defers an action until this try has been committed.
func (tx *Tx) After(action func()) {
	tx.after = append(tx.after, action)
}

func (tx *Tx) commit() error {
	// A single read is atomic by itself.
	if len(tx.pending) == 0 && len(tx.fetched) <= 1 {
		return nil
	}
	var checks []kv.Check
	var writes []kv.Write
	for _, key := range slices.Sorted(maps.Keys(tx.fetched)) {
		checks = append(checks, kv.Check{Key: key, Revision: tx.fetched[key].Revision})
	}
	for _, key := range slices.Sorted(maps.Keys(tx.pending)) {
		writes = append(writes, kv.Write{Key: key, Value: tx.pending[key]})
	}
	return tx.store.Commit(checks, writes)
}

// Load is Get for a value of a known type.
func Load[T any](tx *Tx, key string) (value T, found bool, err error) {
	stored, err := tx.Get(key)
	value, found = stored.(T)
	return value, found, err
}
