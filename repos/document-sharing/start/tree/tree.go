// Package tree holds folders and documents. It knows nothing of permissions.
package tree

import (
	"errors"
	"slices"
)

var (
	ErrBadID     = errors.New("tree: ID is empty or taken")
	ErrNotFolder = errors.New("tree: not a folder")
	ErrLoop      = errors.New("tree: a folder cannot go inside itself")
)

type Item struct {
	ID         string
	Parent     string // empty for a space, which is a top-level folder
	Owner      string
	Folder     bool
	Restricted bool
	Text       string
	Comments   []string
}

type Tree struct {
	items map[string]*Item
}

func New() *Tree {
	return &Tree{items: map[string]*Item{}}
}

// Get returns nil if there is no such item.
func (t *Tree) Get(id string) *Item {
	return t.items[id]
}

func (t *Tree) Add(item Item) error {
	if item.ID == "" || t.items[item.ID] != nil {
		return ErrBadID
	}
	if item.Parent != "" && !t.isFolder(item.Parent) {
		return ErrNotFolder
	}
	t.items[item.ID] = &item
	return nil
}

// Move puts an existing item, with all it holds, into another folder.
func (t *Tree) Move(id, folder string) error {
	if !t.isFolder(folder) {
		return ErrNotFolder
	}
	if t.Within(folder, id) {
		return ErrLoop
	}
	t.items[id].Parent = folder
	return nil
}

// Ancestors lists the folders above an existing item, nearest first.
func (t *Tree) Ancestors(id string) []*Item {
	var above []*Item
	for p := t.items[t.items[id].Parent]; p != nil; p = t.items[p.Parent] {
		above = append(above, p)
	}
	return above
}

// Within reports whether id is top or lies anywhere below it.
func (t *Tree) Within(id, top string) bool {
	for item := t.items[id]; item != nil; item = t.items[item.Parent] {
		if item.ID == top {
			return true
		}
	}
	return false
}

// Children lists the IDs directly inside a folder, sorted.
func (t *Tree) Children(folder string) []string {
	var ids []string
	for id, item := range t.items {
		if item.Parent == folder {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (t *Tree) isFolder(id string) bool {
	item := t.items[id]
	return item != nil && item.Folder
}
