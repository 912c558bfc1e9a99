// Package catalog records the snapshots, and which builds on which.
package catalog

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"backups/delta"
)

var ErrNoSnapshot = errors.New("no such snapshot")

// Snapshot is stored as its difference from its parent. One with no parent is full:
// its delta leads from the empty tree.
type Snapshot struct {
	ID      string
	Dataset string
	Taken   time.Time
	Parent  string
	Delta   delta.Delta
}

// Catalog hands out copies of its records.
type Catalog struct {
	issued  int
	records []Snapshot // oldest first
}

func New() *Catalog {
	return &Catalog{}
}

// Add records a snapshot, and returns its ID.
func (c *Catalog) Add(s Snapshot) string {
	c.issued++
	s.ID = fmt.Sprintf("s%05d", c.issued)
	c.records = append(c.records, s)
	return s.ID
}

func (c *Catalog) index(id string) int {
	return slices.IndexFunc(c.records, func(s Snapshot) bool { return s.ID == id })
}

func (c *Catalog) Get(id string) (Snapshot, error) {
	i := c.index(id)
	if i < 0 {
		return Snapshot{}, fmt.Errorf("%q: %w", id, ErrNoSnapshot)
	}
	return c.records[i], nil
}

// SetDelta replaces the delta of a snapshot that exists.
func (c *Catalog) SetDelta(id string, d delta.Delta) {
	c.records[c.index(id)].Delta = d
}

// Remove deletes a snapshot that exists. Its parent takes over its children.
func (c *Catalog) Remove(id string) {
	at := c.index(id)
	for i := range c.records {
		if c.records[i].Parent == id {
			c.records[i].Parent = c.records[at].Parent
		}
	}
	c.records = slices.Delete(c.records, at, at+1)
}

// All lists every snapshot, oldest first.
func (c *Catalog) All() []Snapshot {
	return slices.Clone(c.records)
}

// In lists a dataset's snapshots, oldest first.
func (c *Catalog) In(dataset string) []Snapshot {
	return slices.DeleteFunc(c.All(), func(s Snapshot) bool { return s.Dataset != dataset })
}

// Children lists the snapshots that build directly on this one.
func (c *Catalog) Children(id string) []Snapshot {
	return slices.DeleteFunc(c.All(), func(s Snapshot) bool { return s.Parent != id })
}

// Latest returns a dataset's newest snapshot, if it has any.
func (c *Catalog) Latest(dataset string) (Snapshot, bool) {
	for _, s := range slices.Backward(c.records) {
		if s.Dataset == dataset {
			return s, true
		}
	}
	return Snapshot{}, false
}
