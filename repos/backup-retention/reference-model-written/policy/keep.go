package policy

import (
	"slices"
	"time"
)

// A period gives the same number for two times in one day, week, month or year.
type period func(time.Time) int

func day(t time.Time) int   { return t.Year()*1000 + t.YearDay() }
func month(t time.Time) int { return t.Year()*100 + int(t.Month()) }
func year(t time.Time) int  { return t.Year() }

func week(t time.Time) int {
	year, number := t.ISOWeek()
	return year*100 + number
}

// Keep takes the times of a dataset's snapshots, oldest first, and says for each whether a rule keeps it.
func (p Policy) Keep(times []time.Time) []bool {
	keep := make([]bool, len(times))
	for i := max(len(times)-max(p.Last, 1), 0); i < len(times); i++ {
		keep[i] = true
	}
	keepNewest(keep, times, p.Daily, day)
	keepNewest(keep, times, p.Weekly, week)
	keepNewest(keep, times, p.Monthly, month)
	keepNewest(keep, times, p.Yearly, year)
	return keep
}

func keepNewest(keep []bool, times []time.Time, count int, of period) {
	seen := map[int]bool{}
	for i, t := range slices.Backward(times) {
		if len(seen) == count {
			return
		}
		if n := of(t.UTC()); !seen[n] {
			seen[n], keep[i] = true, true
		}
	}
}
