package catalog

import (
	"slices"

	"backups/delta"
)

// Chain is a full snapshot and those that lead from it to another, oldest first.
type Chain []Snapshot

// Chain returns the chain that ends in the given snapshot.
func (c *Catalog) Chain(id string) (Chain, error) {
	var chain Chain
	for {
		s, err := c.Get(id)
		if err != nil {
			return nil, err
		}
		chain = append(chain, s)
		if s.Parent == "" {
			slices.Reverse(chain)
			return chain, nil
		}
		id = s.Parent
	}
}

// Tree returns the files of the chain's last snapshot.
func (c Chain) Tree() delta.Tree {
	tree := delta.Tree{}
	for _, s := range c {
		tree.Apply(s.Delta)
	}
	return tree
}
