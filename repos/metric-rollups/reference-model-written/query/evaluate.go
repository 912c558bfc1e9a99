package query

import (
	"metrics/series"
	"metrics/summary"
)

// Evaluate returns the points of one group of series. level is what q.Level returned.
func Evaluate(q Query, level int, group []*series.Series) []Point {
	cells := make([]cell, (q.To-q.From)/q.Step)
	for _, s := range group {
		previous, seen := s.Before(q.From)
		for i := range cells {
			from := q.From + int64(i)*q.Step
			step := s.Summarise(level, from, from+q.Step)
			if step.Empty() {
				continue
			}
			var entry int64
			if seen {
				entry = summary.Rise(previous, step.First)
			}
			cells[i].add(step, entry)
			previous, seen = step.Last, true
		}
	}

	var points []Point
	for i, c := range cells {
		if c.count > 0 {
			points = append(points, Point{At: q.From + int64(i)*q.Step, Value: c.value(q.Function)})
		}
	}
	return points
}
