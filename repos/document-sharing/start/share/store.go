// Package share records who was given which role on which item.
package share

import (
	"slices"
	"time"
)

type Share struct {
	Item    string
	To      string // a user or a group
	Role    Role
	Expires time.Time // zero means never
}

func (s Share) ActiveAt(now time.Time) bool {
	return s.Expires.IsZero() || now.Before(s.Expires)
}

type Store struct {
	byItem map[string][]Share
}

func NewStore() *Store {
	return &Store{byItem: map[string][]Share{}}
}

// Put replaces any share of the same item with the same user or group.
func (st *Store) Put(s Share) {
	st.Remove(s.Item, s.To)
	st.byItem[s.Item] = append(st.byItem[s.Item], s)
}

func (st *Store) Remove(item, to string) {
	st.byItem[item] = slices.DeleteFunc(st.byItem[item], func(s Share) bool { return s.To == to })
}

// On returns a copy of the shares made on the item itself.
func (st *Store) On(item string) []Share {
	return slices.Clone(st.byItem[item])
}
