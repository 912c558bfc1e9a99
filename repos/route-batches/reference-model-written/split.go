package routes

// split cuts stops into consecutive loads. Every stop fits the van by itself.
// The loads share memory with stops, so copy one before changing it.
func split(stops []Stop, van Van) [][]Stop {
	var loads [][]Stop
	first, kg := 0, 0
	for i, stop := range stops {
		if stop.Kg > van.MaxKg-kg || i-first >= van.MaxStops {
			loads = append(loads, stops[first:i])
			first, kg = i, 0
		}
		kg += stop.Kg
	}
	if first < len(stops) {
		loads = append(loads, stops[first:])
	}
	return loads
}
