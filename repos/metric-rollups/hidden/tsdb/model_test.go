package tsdb_test

import (
	"fmt"
	"maps"
	"math/rand"
	"slices"
	"testing"

	"metrics/query"
	"metrics/series"
)

var functions = []query.Function{query.Count, query.Sum, query.Min, query.Max, query.Mean, query.Last, query.Increase}

// fromSamples works a line out from every sample that was ever accepted, by series and time.
func fromSamples(q query.Query, group ...map[int64]int64) (points []query.Point) {
	values, lasts, rises := map[int64][]int64{}, map[int64]int64{}, map[int64]int64{}
	for _, samples := range group {
		times := slices.Sorted(maps.Keys(samples))
		for i, at := range times {
			if at < q.From || at >= q.To {
				continue
			}
			step, value := at-at%q.Step, samples[at]
			values[step] = append(values[step], value)
			if i == len(times)-1 || times[i+1] >= step+q.Step {
				lasts[step] += value
			}
			if i > 0 {
				rises[step] += value
				if before := samples[times[i-1]]; before <= value {
					rises[step] -= before
				}
			}
		}
	}
	for _, step := range slices.Sorted(maps.Keys(values)) {
		all, sum := values[step], int64(0)
		for _, value := range all {
			sum += value
		}
		answers := []float64{
			float64(len(all)), float64(sum), float64(slices.Min(all)), float64(slices.Max(all)),
			float64(sum) / float64(len(all)), float64(lasts[step]), float64(rises[step]),
		}
		points = append(points, query.Point{At: step, Value: answers[slices.Index(functions, q.Function)]})
	}
	return points
}

func TestRandomTrafficAgreesWithTheSamples(t *testing.T) {
	layouts := []series.Layout{
		series.Production(),
		{Lateness: 30, Tiers: []series.Tier{{Step: 2, Keep: 30}, {Step: 10, Keep: 30}, {Step: 40, Keep: 95}, {Step: 120}}},
		{Lateness: 17, Tiers: []series.Tier{{Step: 5, Keep: 23}, {Step: 60}}},
		{Lateness: 50, Tiers: []series.Tier{{Step: 3, Keep: 50}, {Step: 6, Keep: 200}, {Step: 24}}},
		{Lateness: 25, Tiers: []series.Tier{{Step: 10}}},
	}
	for seed := range int64(60) {
		random, layout := rand.New(rand.NewSource(seed)), layouts[seed%5]
		r, late, longest := newRig(t, layout), layout.Lateness, layout.Tiers[len(layout.Tiers)-1].Step
		shops := []map[int64]int64{{}, {}}
		for turn := range 80 {
			r.now += []int64{0, 1, random.Int63n(late / 4), random.Int63n(late / 2), random.Int63n(1 + random.Int63n(3*late))}[random.Intn(5)]
			if random.Intn(100) == 0 {
				r.now += 31 * longest
			}
			if random.Int63n(4) <= seed%4 {
				r.Maintain()
				keeps := []int64{late}
				for _, tier := range layout.Tiers {
					keeps = append(keeps, tier.Keep)
				}
				for i, held := range r.Holdings() {
					if keeps[i] != 0 && held.Count > 0 && held.Oldest < r.now-keeps[i]-2*longest {
						t.Fatalf("seed %d, turn %d: holding %d goes back %d s", seed, turn, i, r.now-held.Oldest)
					}
				}
			}

			for range random.Intn(5) {
				shop, value := random.Intn(2), random.Int63n(50)
				at := r.now - []int64{0, -random.Int63n(10), random.Int63n(late), late - random.Int63n(1+late/20), late}[random.Intn(5)]
				if random.Intn(3) == 0 {
					at = min(at-at%layout.Tiers[0].Step+layout.Tiers[0].Step, r.now)
				}
				if times := slices.Sorted(maps.Keys(shops[shop])); random.Intn(4) == 0 && len(times) > 0 {
					at = max(times[len(times)-1-random.Intn(min(len(times), 6))], r.now-late)
				}
				if _, err := r.Ingest(fmt.Sprintf("m,shop=%d %d %d", shop, value, at)); err != nil {
					t.Fatalf("seed %d, turn %d: %v", seed, turn, err)
				}
				shops[shop][at] = value
			}

			for range 3 {
				tier := layout.Tiers[random.Intn(len(layout.Tiers))]
				q := query.Query{Select: "m", Function: functions[min(random.Intn(10), 6)], Step: tier.Step * []int64{1, 1, 7}[random.Intn(3)]}
				back := []int64{tier.Keep, random.Int63n(tier.Keep + 1), min(tier.Keep, late)}[random.Intn(3)]
				if tier.Keep == 0 {
					back = random.Int63n(12 * q.Step)
				}
				q.From = (r.now - back + q.Step - 1) / q.Step * q.Step
				q.To = q.From + (1+random.Int63n(40))*q.Step
				group := shops
				if random.Intn(2) == 0 {
					q.Select, group = "m,shop=0", shops[:1]
				}
				lines, err := r.Query(q)
				var got []query.Point
				for _, line := range lines {
					got = append(got, line.Points...)
				}
				if want := fromSamples(q, group...); err != nil || !slices.Equal(got, want) {
					t.Fatalf("seed %d, turn %d, at %d: %+v gives %v, %v; want %v", seed, turn, r.now, q, got, err, want)
				}
			}
		}
	}
}
