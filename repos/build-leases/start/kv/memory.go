package kv

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Memory is a Store for tests and for a farm on one machine.
type Memory struct {
	mu      sync.RWMutex
	latest  Revision
	entries map[string]Entry
}

func NewMemory() *Memory {
	return &Memory{entries: map[string]Entry{}}
}

func (m *Memory) Get(key string) (Entry, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()

	if entry, ok := m.entries[key]; ok {
		return entry, nil
	}
	return Entry{Key: key}, nil
}

func (m *Memory) List(prefix string) ([]Entry, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()

	var found []Entry
	for key, entry := range m.entries {
		if strings.HasPrefix(key, prefix) {
			found = append(found, entry)
		}
	}
	slices.SortFunc(found, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return found, nil
}

func (m *Memory) Commit(checks []Check, writes []Write) error {
	m.mu.Lock()
	defer m.mu.Unlock()

	for _, check := range checks {
		if m.entries[check.Key].Revision != check.Revision {
			return fmt.Errorf("%w on %s", ErrConflict, check.Key)
		}
	}
	m.latest++
	for _, write := range writes {
		if write.Value == nil {
			delete(m.entries, write.Key)
		} else {
			m.entries[write.Key] = Entry{Key: write.Key, Value: write.Value, Revision: m.latest}
		}
	}
	return nil
}
