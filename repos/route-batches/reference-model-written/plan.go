package routes

import "fmt"

// Plan returns the routes that deliver stops with vans of the given size.
// The routes share no memory with stops or with each other.
func Plan(stops []Stop, van Van) ([]Route, error) {
	if van.MaxKg < 1 || van.MaxStops < 1 {
		return nil, ErrBadVan
	}
	for _, stop := range stops {
		if stop.Kg > van.MaxKg {
			return nil, fmt.Errorf("%w: %s", ErrTooHeavy, stop.ID)
		}
	}
	var planned []Route
	for i, load := range split(stops, van) {
		planned = append(planned, Route{
			Number: i + 1,
			Stops:  withDepot(load),
			Kg:     weight(load),
		})
	}
	return planned, nil
}

// withDepot returns a copy of load that ends with Depot.
func withDepot(load []Stop) []Stop {
	sheet := make([]Stop, 0, len(load)+1)
	sheet = append(sheet, load...)
	return append(sheet, Depot)
}

func weight(load []Stop) int {
	kg := 0
	for _, stop := range load {
		kg += stop.Kg
	}
	return kg
}
