package series

// Expire frees what has outlived its time. RollUp must have run for the same time.
//
// The samples, and each level, are freed only in whole buckets of the level above. Write needs
// all the parts of a bucket to make it afresh, and Before needs them to look inside it.
// The last level is kept for ever.
func (s *Series) Expire(now int64) {
	s.samples.dropBefore(Floor(now-s.layout.Lateness, s.levels[0].Step))
	for n := 0; n+1 < len(s.levels); n++ {
		l := &s.levels[n]
		l.buckets.dropBefore(Floor(now-l.Keep, s.levels[n+1].Step))
	}
}
