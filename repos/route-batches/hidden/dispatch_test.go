package routes_test

import (
	"errors"
	"slices"
	"testing"

	"routes"
)

func TestLoadMayWeighExactlyTheLimit(t *testing.T) {
	plan(t, orders(300, 200), 500, 10, "a b depot")
	plan(t, orders(300, 200, 250, 250), 500, 10, "a b depot | c d depot")
}

func TestOneKiloOverNeedsAnotherVan(t *testing.T) {
	plan(t, orders(300, 201, 10), 500, 10, "a depot | b c depot")
}

func TestFullWeightPalletsTravelAlone(t *testing.T) {
	plan(t, orders(500), 500, 10, "a depot")
	plan(t, orders(500, 500, 1, 500), 500, 10, "a depot | b depot | c depot | d depot")
}

func TestLettersFitInAVanAtItsWeightLimit(t *testing.T) {
	plan(t, orders(500, 0, 0, 0), 500, 3, "a b c depot | d depot")
	plan(t, orders(0), 500, 3, "a depot")
}

func TestStopLimitDoesNotCountTheDepot(t *testing.T) {
	plan(t, orders(1, 1, 1), 500, 3, "a b c depot")
	plan(t, orders(1, 1, 1, 1, 1, 1), 500, 3, "a b c depot | d e f depot")
	plan(t, orders(1, 1), 500, 1, "a depot | b depot")
}

func TestLastStopMayBeAloneInItsVan(t *testing.T) {
	plan(t, orders(40), 500, 10, "a depot")
	plan(t, orders(200, 200, 200), 500, 10, "a b depot | c depot")
}

func TestNoStopsNoRoutes(t *testing.T) {
	for _, stops := range [][]routes.Stop{nil, {}} {
		if planned := plan(t, stops, 500, 10, ""); len(planned) != 0 {
			t.Fatalf("got %+v", planned)
		}
	}
}

func TestNumbersAndWeights(t *testing.T) {
	planned := plan(t, orders(100, 350, 400, 20, 30, 5), 500, 3, "a b depot | c d e depot | f depot")
	for i, kg := range []int{450, 450, 5} {
		if got := planned[i]; got.Number != i+1 || got.Kg != kg {
			t.Errorf("route %d: got %+v, want %d kg", i+1, got, kg)
		}
	}
}

func TestPlanningLeavesTheListAlone(t *testing.T) {
	list := orders(200, 200, 200, 200, 200, 200)
	before := slices.Clone(list)
	for range 2 {
		plan(t, list, 500, 10, "a b depot | c d depot | e f depot")
	}
	if !slices.Equal(list, before) {
		t.Fatalf("list is now %v", list)
	}
}

func TestPlanningPartOfTheListLeavesTheRestAlone(t *testing.T) {
	list := orders(200, 200, 200, 200, 200, 200)
	before := slices.Clone(list)
	plan(t, list[:2], 500, 10, "a b depot")
	plan(t, list[:4], 500, 10, "a b depot | c d depot")
	if !slices.Equal(list, before) {
		t.Fatalf("list is now %v", list)
	}
}

func TestChangingARouteChangesNothingElse(t *testing.T) {
	list := orders(200, 200, 200, 200, 200, 200)
	before := slices.Clone(list)
	planned := plan(t, list, 500, 10, "a b depot | c d depot | e f depot")
	for i := range planned {
		planned[i].Stops[1].ID += "2"
		planned[i].Stops = append(planned[i].Stops, routes.Stop{ID: "wash"})
	}
	if got := sheets(planned); got != "a b2 depot wash | c d2 depot wash | e f2 depot wash" {
		t.Errorf("routes are now %q", got)
	}
	if !slices.Equal(list, before) {
		t.Errorf("list is now %v", list)
	}
}

func TestImpossiblePlansAreErrors(t *testing.T) {
	planned, err := routes.Plan(orders(10, 501), routes.Van{MaxKg: 500, MaxStops: 5})
	if !errors.Is(err, routes.ErrTooHeavy) || len(planned) != 0 {
		t.Errorf("got %v, %v", planned, err)
	}
	for _, van := range []routes.Van{{MaxKg: 500}, {MaxStops: 5}} {
		if _, err := routes.Plan(orders(0), van); !errors.Is(err, routes.ErrBadVan) {
			t.Errorf("%+v: got %v", van, err)
		}
	}
}
