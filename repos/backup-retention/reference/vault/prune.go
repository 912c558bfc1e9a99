package vault

import "fmt"

// Report is what a prune did.
type Report struct {
	Removed []string // oldest first
	Freed   int      // bytes
}

func (r Report) String() string {
	return fmt.Sprintf("removed %d snapshots, freed %d bytes", len(r.Removed), r.Freed)
}

// Prune removes the snapshots that nothing keeps, and the contents that nothing needs.
func (v *Vault) Prune() Report {
	var report Report
	for _, id := range v.Plan() {
		// Read it only now: its parent may just have been folded into it.
		s, _ := v.catalog.Get(id)
		v.fold(s)
		report.Removed = append(report.Removed, id)
	}
	// Younger chunks may belong to a backup that is still open.
	report.Freed = v.chunks.Collect(v.now().Add(-Window))
	return report
}
