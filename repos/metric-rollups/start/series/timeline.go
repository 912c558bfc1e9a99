package series

import (
	"cmp"
	"slices"
)

// timeline is values in order of time, at most one for each time.
type timeline[V any] struct {
	times  []int64
	values []V
}

func (l *timeline[V]) search(t int64) (int, bool) {
	return slices.BinarySearchFunc(l.times, t, cmp.Compare[int64])
}

// get returns the zero value if there is none at t.
func (l *timeline[V]) get(t int64) (value V, found bool) {
	i, found := l.search(t)
	if found {
		value = l.values[i]
	}
	return value, found
}

func (l *timeline[V]) set(t int64, value V) {
	i, found := l.search(t)
	if found {
		l.values[i] = value
		return
	}
	l.times = slices.Insert(l.times, i, t)
	l.values = slices.Insert(l.values, i, value)
}

// between returns the values from one time up to, but not including, another.
func (l *timeline[V]) between(from, to int64) []V {
	i, _ := l.search(from)
	j, _ := l.search(to)
	return l.values[i:max(i, j)]
}

// next returns the first time that is not before t.
func (l *timeline[V]) next(t int64) (int64, bool) {
	i, _ := l.search(t)
	if i == len(l.times) {
		return 0, false
	}
	return l.times[i], true
}

// before returns the last value before t.
func (l *timeline[V]) before(t int64) (value V, found bool) {
	i, _ := l.search(t)
	if i == 0 {
		return value, false
	}
	return l.values[i-1], true
}

func (l *timeline[V]) dropBefore(t int64) {
	i, _ := l.search(t)
	l.times = slices.Delete(l.times, 0, i)
	l.values = slices.Delete(l.values, 0, i)
}
