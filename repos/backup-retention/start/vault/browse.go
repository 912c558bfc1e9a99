package vault

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"backups/delta"
)

// Info is one line in the list of a dataset's snapshots.
type Info struct {
	ID    string
	Taken time.Time
	Files int
	Size  int // when restored
	Holds []string
}

// List describes a dataset's snapshots, oldest first.
func (v *Vault) List(dataset string) ([]Info, error) {
	var list []Info
	for _, s := range v.catalog.In(dataset) {
		tree, err := v.tree(s.ID)
		if err != nil {
			return nil, err
		}
		list = append(list, Info{ID: s.ID, Taken: s.Taken, Files: len(tree), Size: tree.Size(), Holds: slices.Clone(v.holds[s.ID])})
	}
	return list, nil
}

// Compare says how one snapshot differs from another, in lines such as "M notes.txt".
func (v *Vault) Compare(from, to string) ([]string, error) {
	before, err := v.tree(from)
	if err != nil {
		return nil, err
	}
	after, err := v.tree(to)
	if err != nil {
		return nil, err
	}
	d := delta.Between(before, after)
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(d)) {
		lines = append(lines, fmt.Sprint(d[path].Kind, " ", path))
	}
	return lines, nil
}

// Versions lists the snapshots of a dataset in which a file first appears or has new contents, oldest first.
func (v *Vault) Versions(dataset, path string) ([]string, error) {
	var ids []string
	var previous delta.Tree
	for _, s := range v.catalog.In(dataset) {
		tree, err := v.tree(s.ID)
		if err != nil {
			return nil, err
		}
		old, existed := previous[path]
		if file, exists := tree[path]; exists && !(existed && old.Equal(file)) {
			ids = append(ids, s.ID)
		}
		previous = tree
	}
	return ids, nil
}
