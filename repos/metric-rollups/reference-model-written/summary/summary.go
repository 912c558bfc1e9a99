// Package summary boils samples down to the few numbers that queries need.
package summary

type Sample struct {
	At    int64
	Value int64
}

// Summary describes a stretch of one series. The zero value describes no samples.
type Summary struct {
	Count       int64
	Sum         int64
	Min, Max    int64
	First, Last Sample
	// Rises is the total of the rises of all samples but the first.
	Rises int64
}

func (s Summary) Empty() bool {
	return s.Count == 0
}

// Of summarises samples, which are in order of time.
func Of(samples ...Sample) Summary {
	if len(samples) == 0 {
		return Summary{}
	}
	first := samples[0]
	s := Summary{Count: 1, Sum: first.Value, Min: first.Value, Max: first.Value, First: first, Last: first}
	for _, sample := range samples[1:] {
		s.Count++
		s.Sum += sample.Value
		s.Min, s.Max = min(s.Min, sample.Value), max(s.Max, sample.Value)
		s.Rises += Rise(s.Last, sample)
		s.Last = sample
	}
	return s
}

// Rise is how far a counter went from one sample to the next.
func Rise(previous, next Sample) int64 {
	if next.Value < previous.Value {
		return next.Value
	}
	return next.Value - previous.Value
}
