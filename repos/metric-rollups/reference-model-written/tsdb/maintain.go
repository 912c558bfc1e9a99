package tsdb

import "metrics/series"

// Maintain rolls up what is complete, and frees what is too old.
func (db *DB) Maintain() {
	db.mu.Lock()
	defer db.mu.Unlock()

	now := db.now()
	for _, e := range db.entries {
		e.data.RollUp(now)
		e.data.Expire(now)
	}
}

// Holdings describes the samples of all series together, and then each tier.
func (db *DB) Holdings() []series.Holding {
	db.mu.RLock()
	defer db.mu.RUnlock()

	totals := make([]series.Holding, 1+len(db.layout.Tiers))
	for _, e := range db.entries {
		for i, h := range e.data.Holdings() {
			if h.Count > 0 && (totals[i].Count == 0 || h.Oldest < totals[i].Oldest) {
				totals[i].Oldest = h.Oldest
			}
			totals[i].Count += h.Count
		}
	}
	return totals
}
