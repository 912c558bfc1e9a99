package routes_test

import (
	"strings"
	"testing"

	"routes"
)

// orders makes stops a, b, c... with the given weights.
func orders(kgs ...int) []routes.Stop {
	stops := make([]routes.Stop, len(kgs))
	for i, kg := range kgs {
		stops[i] = routes.Stop{ID: string(rune('a' + i)), Kg: kg}
	}
	return stops
}

func sheets(planned []routes.Route) string {
	var lines []string
	for _, route := range planned {
		var ids []string
		for _, stop := range route.Stops {
			ids = append(ids, stop.ID)
		}
		lines = append(lines, strings.Join(ids, " "))
	}
	return strings.Join(lines, " | ")
}

func plan(t *testing.T, stops []routes.Stop, maxKg, maxStops int, want string) []routes.Route {
	t.Helper()
	planned, err := routes.Plan(stops, routes.Van{MaxKg: maxKg, MaxStops: maxStops})
	if got := sheets(planned); err != nil || got != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	return planned
}

func TestOneVan(t *testing.T) {
	plan(t, orders(100, 50, 20), 500, 10, "a b c depot")
}

func TestTwoVans(t *testing.T) {
	plan(t, orders(200, 200, 200, 200), 500, 10, "a b depot | c d depot")
}
