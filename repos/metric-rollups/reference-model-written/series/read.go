package series

import "metrics/summary"

// Summarise describes the samples from one time up to another. Both are multiples of level top's step.
// What that level has not sealed comes from those below it.
func (s *Series) Summarise(top int, from, to int64) summary.Summary {
	var all summary.Summary
	for n := top; n >= 0; n-- {
		l := &s.levels[n]
		end := max(from, min(to, l.sealed))
		all = summary.Merge(all, l.merged(from, end))
		from = end
	}
	return summary.Merge(all, summary.Of(s.samples.between(from, to)...))
}

// Before returns the last sample before t, which is a time that a query may begin at.
func (s *Series) Before(t int64) (summary.Sample, bool) {
	if sample, found := s.samples.before(t); found {
		return sample, true
	}
	for n := range s.levels {
		l := &s.levels[n]
		if bucket, found := l.buckets.before(Floor(t, l.Step)); found {
			return bucket.Last, true
		}
	}
	return summary.Sample{}, false
}
