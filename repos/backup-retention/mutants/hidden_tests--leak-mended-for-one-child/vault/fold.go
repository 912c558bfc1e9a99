package vault

import (
	"backups/catalog"
	"backups/delta"
)

// fold removes a snapshot. What its children still need of it passes to them.
func (v *Vault) fold(s catalog.Snapshot) {
	unneeded := s.Delta.Chunks()
	for _, child := range v.catalog.Children(s.ID) {
		merged := delta.Compose(s.Delta, child.Delta)
		v.catalog.SetDelta(child.ID, merged)
		unneeded = unneeded.Without(merged.Chunks().Without(child.Delta.Chunks()))
	}
	v.chunks.Release(unneeded)
	v.catalog.Remove(s.ID)
}
