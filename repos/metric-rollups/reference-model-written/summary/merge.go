package summary

// Merge returns the summary of the samples of both. Their stretches of time must not overlap.
func Merge(a, b Summary) Summary {
	if a.Empty() {
		return b
	}
	if b.Empty() {
		return a
	}
	if b.First.At < a.First.At {
		a, b = b, a
	}
	return Summary{
		Count: a.Count + b.Count,
		Sum:   a.Sum + b.Sum,
		Min:   min(a.Min, b.Min),
		Max:   max(a.Max, b.Max),
		First: a.First,
		Last:  b.Last,
		Rises: a.Rises + b.Rises + Rise(a.Last, b.First),
	}
}
