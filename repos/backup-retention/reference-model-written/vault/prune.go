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
	for _, s := range v.expired() {
		v.fold(s.ID)
		report.Removed = append(report.Removed, s.ID)
	}
	// Younger chunks may belong to a backup that is still open.
	report.Freed = v.chunks.Collect(v.now().Add(-Window))
	return report
}
