// Package delta describes the files of a snapshot, and how they differ from those of another.
package delta

import (
	"maps"
	"slices"

	"backups/chunk"
)

// File is never modified once it is made.
type File struct {
	Size   int
	Chunks []chunk.ID
}

func (f File) Equal(other File) bool {
	return slices.Equal(f.Chunks, other.Chunks)
}

// Tree is all the files of a snapshot, by path.
type Tree map[string]File

// Paths lists the paths in order.
func (t Tree) Paths() []string {
	return slices.Sorted(maps.Keys(t))
}

// Size is the size of the files when restored.
func (t Tree) Size() (size int) {
	for _, file := range t {
		size += file.Size
	}
	return size
}

// Apply changes the tree as the delta says.
func (t Tree) Apply(d Delta) {
	for path, change := range d {
		if change.Kind == Removed {
			delete(t, path)
		} else {
			t[path] = change.File
		}
	}
}
