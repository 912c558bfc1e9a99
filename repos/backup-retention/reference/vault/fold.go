package vault

import (
	"backups/catalog"
	"backups/delta"
)

// fold removes a snapshot. What its children still need of it passes to them.
func (v *Vault) fold(s catalog.Snapshot) {
	for _, child := range v.catalog.Children(s.ID) {
		merged := delta.Compose(s.Delta, child.Delta)
		v.catalog.SetDelta(child.ID, merged)
		v.chunks.Retain(merged.Chunks())
		v.chunks.Release(child.Delta.Chunks())
	}
	v.chunks.Release(s.Delta.Chunks())
	v.catalog.Remove(s.ID)
}
