package vault

import "backups/delta"

// fold removes a snapshot, if it exists. What its children still need of it passes to them.
// It reads the record afresh, since folding the snapshot's parent changes it.
func (v *Vault) fold(id string) {
	s, err := v.catalog.Get(id)
	if err != nil {
		return
	}
	// A chunk has one reference for each delta that names it.
	for _, child := range v.catalog.Children(id) {
		merged := delta.Compose(s.Delta, child.Delta)
		v.chunks.Retain(merged.Chunks())
		v.chunks.Release(child.Delta.Chunks())
		v.catalog.SetDelta(child.ID, merged)
	}
	v.chunks.Release(s.Delta.Chunks())
	v.catalog.Remove(id)
}
