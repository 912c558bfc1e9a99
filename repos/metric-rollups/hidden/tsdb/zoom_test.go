package tsdb_test

import (
	"errors"
	"fmt"
	"testing"

	"metrics/query"
	"metrics/series"
	"metrics/tsdb"
)

func TestRestartsCountAtEveryZoom(t *testing.T) {
	r := newRig(t, series.Production())
	for i, value := range []int64{100, 150, 20, 20, 5, 0, 7} {
		r.send(int64(i)*40*minute, value)
		r.Maintain()
	}
	r.graph(query.Increase, 0, day, day, 82)
	r.maintain(day)
	r.graph(query.Increase, 0, day, hour, 50, 20, 5, 0, 7)
	r.graph(query.Increase, 0, day, day, 82)
}

func TestCorrectionReplacesTheSampleAtEveryZoom(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(22*hour, 40)
	r.send(23*hour, 9000)
	r.send(23*hour+minute, 44)
	r.maintain(day + hour)
	for range 2 {
		r.send(23*hour, 42)
		r.graph(query.Max, 0, day, hour, 40, 44)
		r.graph(query.Mean, 0, day, day, 42)
		r.graph(query.Count, 0, day, day, 3)
		r.Maintain()
	}
}

func TestLateSampleOfACounterIsNoRestart(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(23*hour, 1000)
	r.send(23*hour+50*minute, 1500)
	r.maintain(day + hour)
	r.send(23*hour+20*minute, 1200)
	r.graph(query.Increase, 0, day, hour, 500)
	r.graph(query.Increase, 0, day, day, 500)
}

func TestLateSampleCanRevealARestart(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(23*hour, 1000)
	r.send(23*hour+50*minute, 1500)
	r.maintain(day + hour)
	r.send(23*hour+20*minute, 30)
	r.graph(query.Increase, 0, day, hour, 1500)
	r.graph(query.Increase, 0, day, day, 1500)
}

func TestVeryLateSampleLeavesItsNeighboursAlone(t *testing.T) {
	for _, value := range []int64{1, 7} {
		r := newRig(t, series.Production())
		for at := 13 * hour; at < 15*hour; at += 20 {
			r.send(at, 1)
		}
		r.maintain(day + hour + 45*minute + 30)
		r.send(13*hour+45*minute+30, 5)
		r.send(13*hour+50*minute, value)
		for range 2 {
			r.graph(query.Sum, 0, day, hour, float64(184+value), 180)
			r.graph(query.Sum, 0, day, day, float64(364+value))
			r.maintain(3 * day)
		}
	}
}

func TestOldestMinuteRisesFromTheSampleJustBeforeIt(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(30*minute, 100)
	r.send(hour+10*minute, 400)
	r.send(hour+40*minute, 450)
	r.maintain(13*hour + 30*minute)
	r.graph(query.Increase, hour+30*minute, 2*hour, minute, 50)
}

func TestOldestHourRisesFromTheSampleJustBeforeIt(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(hour, 100)
	r.send(day+hour, 400)
	r.send(day+9*hour, 450)
	r.maintain(31*day + 6*hour)
	r.graph(query.Increase, day+6*hour, 2*day, hour, 50)
}

func TestRiseAfterALongSilence(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(hour, 100)
	r.maintain(90 * day)
	r.send(90*day+5, 130)
	r.graph(query.Increase, 90*day, 90*day+hour, minute, 30)
}

func TestGraphsWhileMaintenanceIsStuck(t *testing.T) {
	r := newRig(t, series.Production())
	r.send(0, 1)
	r.maintain(30 * minute)
	for i := range int64(4) {
		r.send(hour+i*hour, 10)
	}
	r.graph(query.Sum, 0, 5*hour, minute, 1, 10, 10, 10, 10)
	r.graph(query.Sum, 0, 5*hour, hour, 1, 10, 10, 10, 10)
	r.graph(query.Sum, 2*hour, 6*hour, 2*hour, 20, 10)
}

func TestLimitsOfWritesAndQueries(t *testing.T) {
	r := newRig(t, series.Production())
	for offset, want := range map[int64]error{-12*hour - 1: tsdb.ErrTooOld, -12 * hour: nil, minute: nil, minute + 1: tsdb.ErrTooEarly} {
		if _, err := r.Ingest(fmt.Sprint("m 1 ", monday+offset)); !errors.Is(err, want) {
			t.Errorf("%d s from now: got %v, want %v", offset, err, want)
		}
	}
	r.Maintain()
	r.graph(query.Count, -12*hour, hour, minute, 1, 1)
	r.now++
	_, err := r.Query(query.Query{Select: "m", Function: query.Count, From: monday - 12*hour, To: monday, Step: minute})
	if !errors.Is(err, query.ErrExpired) {
		t.Errorf("got %v", err)
	}
}
