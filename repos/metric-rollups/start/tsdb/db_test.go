package tsdb_test

import (
	"fmt"
	"slices"
	"testing"

	"metrics/query"
	"metrics/series"
	"metrics/tsdb"
)

const (
	minute, hour, day = series.Minute, series.Hour, series.Day
	monday            = 20_150 * day
)

type rig struct {
	*tsdb.DB
	t   *testing.T
	now int64
}

func newRig(t *testing.T, layout series.Layout) *rig {
	r := &rig{t: t, now: monday}
	db, err := tsdb.Open(layout, func() int64 { return r.now })
	if err != nil {
		t.Fatal(err)
	}
	r.DB = db
	return r
}

// send writes a sample of the metric "m". Here and below, times count from Monday's midnight.
func (r *rig) send(at, value int64) {
	r.t.Helper()
	r.now = max(r.now, monday+at)
	if _, err := r.Ingest(fmt.Sprint("m ", value, monday+at)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) maintain(at int64) {
	r.now = monday + at
	r.Maintain()
}

// graph checks the values of the points of "m".
func (r *rig) graph(f query.Function, from, to, step int64, want ...float64) {
	r.t.Helper()
	lines, err := r.Query(query.Query{Select: "m", Function: f, From: monday + from, To: monday + to, Step: step})
	var got []float64
	for _, line := range lines {
		for _, point := range line.Points {
			got = append(got, point.Value)
		}
	}
	if err != nil || !slices.Equal(got, want) {
		r.t.Fatalf("%s by %d s is %v, %v; want %v", f, step, got, err, want)
	}
}

func TestGaugeAtEveryZoom(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(10, 4)
	r.send(20, 8)
	r.send(hour, 3)
	r.maintain(2 * hour)
	r.graph(query.Mean, 0, 2*hour, minute, 6, 3)
	r.graph(query.Max, 0, 2*hour, hour, 8, 3)
	r.maintain(40 * day)
	r.graph(query.Sum, 0, day, day, 15)
}

func TestLateSampleIsCounted(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(0, 100)
	r.send(30*minute, 160)
	r.maintain(3 * hour)
	r.send(10*minute, 120)
	r.graph(query.Count, 0, hour, hour, 3)
	r.graph(query.Increase, 0, hour, hour, 60)
}

func TestCounterAcrossADeploy(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(0, 100)
	r.send(minute, 150)
	r.send(2*minute, 20)
	r.maintain(hour)
	r.graph(query.Increase, 0, hour, minute, 0, 50, 20)
	r.graph(query.Increase, 0, hour, hour, 70)
}
