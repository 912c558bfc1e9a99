package vault

import (
	"slices"
	"time"

	"backups/catalog"
)

// Hold keeps a snapshot for a legal matter. Holding it again for the same matter changes nothing.
func (v *Vault) Hold(id, matter string) error {
	if _, err := v.catalog.Get(id); err != nil {
		return err
	}
	if !slices.Contains(v.holds[id], matter) {
		v.holds[id] = append(v.holds[id], matter)
	}
	return nil
}

// Lift ends one matter's hold on a snapshot.
func (v *Vault) Lift(id, matter string) error {
	i := slices.Index(v.holds[id], matter)
	if i < 0 {
		return ErrNoHold
	}
	v.holds[id] = slices.Delete(v.holds[id], i, i+1)
	return nil
}

// Plan lists the snapshots that a prune would remove now, oldest first.
func (v *Vault) Plan() []string {
	var ids []string
	for _, s := range v.expired() {
		ids = append(ids, s.ID)
	}
	return ids
}

func (v *Vault) expired() []catalog.Snapshot {
	unwanted := map[string]bool{}
	for dataset, rules := range v.policies {
		snapshots := v.catalog.In(dataset)
		times := make([]time.Time, len(snapshots))
		for i, s := range snapshots {
			times[i] = s.Taken
		}
		for i, keep := range rules.Keep(times) {
			unwanted[snapshots[i].ID] = !keep
		}
	}
	return slices.DeleteFunc(v.catalog.All(), func(s catalog.Snapshot) bool {
		return !unwanted[s.ID] || len(v.holds[s.ID]) > 0
	})
}
