package series

import "metrics/summary"

// RollUp makes the buckets that have ended since it last ran.
func (s *Series) RollUp(now int64) {
	for n := range s.levels {
		l := &s.levels[n]
		end := Floor(now, l.Step)
		for t, ok := s.nextBelow(n, l.sealed); ok && t < end; {
			start := Floor(t, l.Step)
			s.build(n, start)
			t, ok = s.nextBelow(n, start+l.Step)
		}
		l.sealed = end
	}
}

// nextBelow returns the first time from t on at which level n has something to be made from.
func (s *Series) nextBelow(n int, t int64) (int64, bool) {
	if n == 0 {
		return s.samples.next(t)
	}
	return s.levels[n-1].buckets.next(t)
}

// build makes one bucket of level n.
func (s *Series) build(n int, start int64) {
	l := &s.levels[n]
	end := start + l.Step
	if n == 0 {
		l.buckets.set(start, summary.Of(s.samples.between(start, end)...))
	} else {
		l.buckets.set(start, s.levels[n-1].merged(start, end))
	}
}

// merged summarises the buckets that start from one time up to another.
func (l *level) merged(from, to int64) summary.Summary {
	var all summary.Summary
	for _, bucket := range l.buckets.between(from, to) {
		all = summary.Merge(all, bucket)
	}
	return all
}
