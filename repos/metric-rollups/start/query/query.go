// Package query turns series into the points of a graph.
package query

import (
	"errors"
	"fmt"

	"metrics/series"
)

const maxSteps = 10_000

var (
	ErrInvalid = errors.New("query: invalid")
	ErrExpired = errors.New("query: too long ago for this step")
)

type Query struct {
	Select string // see label.ParseSelector
	// By names the labels that tell lines apart. Series that agree in these make one line.
	By       []string
	Function Function
	From, To int64
	Step     int64
}

// Point is the value for the step that begins at At.
type Point struct {
	At    int64
	Value float64
}

// Line has at least one point.
type Line struct {
	Name   string
	Points []Point
}

// Level checks the query, and returns the index of the tier that serves it.
func (q Query) Level(layout series.Layout, now int64) (int, error) {
	switch {
	case !q.Function.known():
		return 0, fmt.Errorf("%w: no function %q", ErrInvalid, q.Function)
	case q.Step <= 0 || layout.Serving(q.Step) < 0:
		return 0, fmt.Errorf("%w: no tier fits a step of %d", ErrInvalid, q.Step)
	case q.From%q.Step != 0 || q.To%q.Step != 0 || q.To <= q.From:
		return 0, fmt.Errorf("%w: the range is not a whole number of steps", ErrInvalid)
	case (q.To-q.From)/q.Step > maxSteps:
		return 0, fmt.Errorf("%w: over %d steps", ErrInvalid, maxSteps)
	}
	level := layout.Serving(q.Step)
	if keep := layout.Tiers[level].Keep; keep != 0 && q.From < now-keep {
		return 0, ErrExpired
	}
	return level, nil
}
