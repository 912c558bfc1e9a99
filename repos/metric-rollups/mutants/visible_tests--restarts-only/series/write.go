package series

import "metrics/summary"

// Write stores a sample that is no older than the layout's Lateness.
func (s *Series) Write(sample summary.Sample) {
	if old, found := s.samples.get(sample.At); found && old == sample {
		return
	}
	s.samples.set(sample.At, sample)

	if sample.At >= s.levels[0].sealed {
		return
	}
	s.build(0, Floor(sample.At, s.levels[0].Step))
	for n := 1; n < len(s.levels) && sample.At < s.levels[n].sealed; n++ {
		l := &s.levels[n]
		start := Floor(sample.At, l.Step)
		bucket, _ := l.buckets.get(start)
		l.buckets.set(start, summary.Merge(bucket, summary.Of(sample)))
	}
}
