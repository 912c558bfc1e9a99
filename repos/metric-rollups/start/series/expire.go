package series

// Expire frees what has outlived its time. RollUp must have run for the same time.
func (s *Series) Expire(now int64) {
	s.samples.dropBefore(Floor(now-s.layout.Lateness, s.levels[0].Step))
	for n := range s.levels {
		if l := &s.levels[n]; l.Keep != 0 {
			l.buckets.dropBefore(Floor(now-l.Keep, l.Step))
		}
	}
}
