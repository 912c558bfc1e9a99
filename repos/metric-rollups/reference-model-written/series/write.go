package series

import "metrics/summary"

// Write stores a sample that is no older than the layout's Lateness.
func (s *Series) Write(sample summary.Sample) {
	if old, found := s.samples.get(sample.At); found && old == sample {
		return
	}
	s.samples.set(sample.At, sample)

	// The sample may replace another or fall between two, so each sealed bucket that
	// holds it is made afresh, the finest first. Expire keeps what that needs.
	for n := 0; n < len(s.levels) && sample.At < s.levels[n].sealed; n++ {
		s.build(n, Floor(sample.At, s.levels[n].Step))
	}
}
