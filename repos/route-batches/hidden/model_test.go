package routes_test

import (
	"errors"
	"math/rand"
	"slices"
	"testing"

	"routes"
)

func TestSmallestVan(t *testing.T) {
	plan(t, orders(1, 0, 1), 1, 1, "a depot | b depot | c depot")
}

func TestRandomDaysKeepEveryRule(t *testing.T) {
	for seed := range int64(1000) {
		random := rand.New(rand.NewSource(seed))
		van := routes.Van{MaxKg: 1 + random.Intn(8), MaxStops: 1 + random.Intn(5)}
		kgs := make([]int, random.Intn(16))
		for i := range kgs {
			kgs[i] = random.Intn(van.MaxKg + 1)
			if random.Intn(100) == 0 {
				kgs[i] = van.MaxKg + 1
			}
		}
		list, n := orders(kgs...), random.Intn(len(kgs)+1)
		planned, err := routes.Plan(list[:n], van)
		if slices.Contains(kgs[:n], van.MaxKg+1) {
			if !errors.Is(err, routes.ErrTooHeavy) || len(planned) != 0 {
				t.Fatalf("seed %d: got %v, %v", seed, planned, err)
			}
			continue
		}

		var want []routes.Route
		for _, stop := range orders(kgs[:n]...) {
			if last := len(want) - 1; last < 0 || want[last].Kg+stop.Kg > van.MaxKg || len(want[last].Stops) == van.MaxStops {
				want = append(want, routes.Route{Number: len(want) + 1})
			}
			route := &want[len(want)-1]
			route.Stops, route.Kg = append(route.Stops, stop), route.Kg+stop.Kg
		}
		same := func(got, want routes.Route) bool {
			return got.Number == want.Number && got.Kg == want.Kg && slices.Equal(got.Stops, append(want.Stops, routes.Depot))
		}
		if err != nil || !slices.EqualFunc(planned, want, same) {
			t.Fatalf("seed %d: got %v, %v; want %v, each with the depot", seed, planned, err, want)
		}
		if !slices.Equal(list, orders(kgs...)) {
			t.Fatalf("seed %d: list is now %v", seed, list)
		}
	}
}
