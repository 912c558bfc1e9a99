package query

import (
	"slices"

	"metrics/summary"
)

type Function string

const (
	Count    Function = "count"
	Sum      Function = "sum"
	Min      Function = "min"
	Max      Function = "max"
	Mean     Function = "mean"
	Last     Function = "last"
	Increase Function = "increase"
)

func (f Function) known() bool {
	return slices.Contains([]Function{Count, Sum, Min, Max, Mean, Last, Increase}, f)
}

// cell gathers one step of the series of a group.
type cell struct {
	count, sum     int64
	min, max       int64
	last, increase int64
}

// add takes in one series. entry is the rise of its first sample in the step.
func (c *cell) add(s summary.Summary, entry int64) {
	if c.count == 0 {
		c.min, c.max = s.Min, s.Max
	}
	c.count += s.Count
	c.sum += s.Sum
	c.min, c.max = min(c.min, s.Min), max(c.max, s.Max)
	c.last += s.Last.Value
	c.increase += entry + s.Rises
}

func (c *cell) value(f Function) float64 {
	switch f {
	case Count:
		return float64(c.count)
	case Sum:
		return float64(c.sum)
	case Min:
		return float64(c.min)
	case Max:
		return float64(c.max)
	case Mean:
		return float64(c.sum) / float64(c.count)
	case Last:
		return float64(c.last)
	}
	return float64(c.increase)
}
