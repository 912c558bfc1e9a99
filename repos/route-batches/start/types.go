// Package routes splits delivery stops into van loads.
package routes

import "errors"

var (
	ErrTooHeavy = errors.New("routes: stop is too heavy for the van")
	ErrBadVan   = errors.New("routes: van limits must be positive")
)

// Stop is one delivery. Letters weigh 0 kg.
type Stop struct {
	ID string
	Kg int
}

// Depot is where every route ends.
var Depot = Stop{ID: "depot"}

// Van gives the limits of one load.
type Van struct {
	MaxKg    int
	MaxStops int
}

// Route is one driver's sheet.
type Route struct {
	Number int
	Stops  []Stop
	Kg     int
}
