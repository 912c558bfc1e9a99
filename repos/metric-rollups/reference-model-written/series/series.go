// Package series stores the samples of one series, and their roll-ups.
package series

import "metrics/summary"

// Series has its recent samples, and a level for each tier. A level is made from the one
// below it, and level 0 from the samples.
type Series struct {
	layout  Layout
	samples timeline[summary.Sample]
	levels  []level
}

type level struct {
	Tier
	// buckets are filed under their starts. None is empty.
	buckets timeline[summary.Summary]
	// sealed is a multiple of Step. The time before it has been rolled up, and the rest has not.
	sealed int64
}

// New returns an empty series. The layout must have passed its Check.
func New(layout Layout) *Series {
	s := &Series{layout: layout}
	for _, tier := range layout.Tiers {
		s.levels = append(s.levels, level{Tier: tier})
	}
	return s
}

// Holding is what one level, or the samples, take up.
type Holding struct {
	Count  int
	Oldest int64 // if there are any
}

// Holdings describes the samples, and then each level.
func (s *Series) Holdings() []Holding {
	all := []Holding{holding(s.samples.times)}
	for _, l := range s.levels {
		all = append(all, holding(l.buckets.times))
	}
	return all
}

func holding(times []int64) Holding {
	if len(times) == 0 {
		return Holding{}
	}
	return Holding{Count: len(times), Oldest: times[0]}
}
