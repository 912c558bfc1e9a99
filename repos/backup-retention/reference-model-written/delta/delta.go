package delta

import "backups/chunk"

type Kind int

const (
	Added Kind = iota + 1
	Modified
	Removed
)

func (k Kind) String() string {
	return [...]string{"?", "A", "M", "D"}[k]
}

// Change is what happened to one path.
type Change struct {
	Kind Kind
	File File // unless it was removed
}

// Delta leads from one tree to another. It is never modified once it is made.
type Delta map[string]Change

// Between returns the delta that leads from before to after.
func Between(before, after Tree) Delta {
	d := Delta{}
	for path, file := range after {
		switch old, existed := before[path]; {
		case !existed:
			d[path] = Change{Kind: Added, File: file}
		case !old.Equal(file):
			d[path] = Change{Kind: Modified, File: file}
		}
	}
	for path := range before {
		if _, exists := after[path]; !exists {
			d[path] = Change{Kind: Removed}
		}
	}
	return d
}

// Chunks returns the chunks that the delta itself names.
func (d Delta) Chunks() chunk.Set {
	ids := chunk.Set{}
	for _, change := range d {
		ids.Add(change.File.Chunks...)
	}
	return ids
}
