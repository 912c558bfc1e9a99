package series

import "metrics/summary"

// Write stores a sample that is no older than the layout's Lateness.
func (s *Series) Write(sample summary.Sample) {
	if old, found := s.samples.get(sample.At); found && old == sample {
		return
	}
	s.samples.set(sample.At, sample)

	for n := 0; n < len(s.levels) && sample.At < s.levels[n].sealed; n++ {
		s.build(n, Floor(sample.At, s.levels[n].Step))
	}
}
