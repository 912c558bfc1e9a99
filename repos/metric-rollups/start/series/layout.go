package series

import (
	"errors"
	"fmt"
)

const (
	Minute int64 = 60
	Hour         = 60 * Minute
	Day          = 24 * Hour
)

var ErrLayout = errors.New("series: bad layout")

// Tier is one size of bucket. Buckets begin at the multiples of Step.
type Tier struct {
	Step int64
	Keep int64 // 0 means for ever
}

// Layout is how every series of a database is stored.
type Layout struct {
	Lateness int64
	Tiers    []Tier // finest first
}

// Production is the layout that the dashboards use.
func Production() Layout {
	return Layout{
		Lateness: 12 * Hour,
		Tiers:    []Tier{{Step: Minute, Keep: 12 * Hour}, {Step: Hour, Keep: 30 * Day}, {Step: Day}},
	}
}

// Check says what is wrong with a layout, if anything is.
func (l Layout) Check() error {
	if l.Lateness <= 0 || len(l.Tiers) == 0 {
		return fmt.Errorf("%w: it needs a lateness and a tier", ErrLayout)
	}
	finer := Tier{Step: 1, Keep: l.Lateness}
	for i, tier := range l.Tiers {
		last := i == len(l.Tiers)-1
		switch {
		case tier.Step <= finer.Step || tier.Step%finer.Step != 0:
			return fmt.Errorf("%w: step %d is not a multiple of %d", ErrLayout, tier.Step, finer.Step)
		case last && tier.Keep != 0:
			return fmt.Errorf("%w: the last tier must be kept for ever", ErrLayout)
		case !last && tier.Keep < finer.Keep:
			return fmt.Errorf("%w: step %d must be kept for at least %d", ErrLayout, tier.Step, finer.Keep)
		}
		finer = tier
	}
	return nil
}

// Serving returns the index of the coarsest tier whose step divides this one, or -1.
func (l Layout) Serving(step int64) int {
	level := len(l.Tiers) - 1
	for level >= 0 && step%l.Tiers[level].Step != 0 {
		level--
	}
	return level
}

// Floor returns the latest multiple of step that is not after t.
func Floor(t, step int64) int64 {
	return t - (t%step+step)%step
}
