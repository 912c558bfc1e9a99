package summary

// Merge returns the summary of the samples of both.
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
	merged := Summary{
		Count: a.Count + b.Count,
		Sum:   a.Sum + b.Sum,
		Min:   min(a.Min, b.Min),
		Max:   max(a.Max, b.Max),
		First: a.First,
		Last:  b.Last,
		Rises: a.Rises + b.Rises + max(b.First.Value-a.Last.Value, 0),
	}
	if b.Last.At < a.Last.At {
		merged.Last = a.Last
	}
	return merged
}
