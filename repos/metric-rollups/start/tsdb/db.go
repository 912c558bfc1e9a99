// Package tsdb is the metrics database as agents and dashboards see it.
package tsdb

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"metrics/label"
	"metrics/line"
	"metrics/query"
	"metrics/series"
	"metrics/summary"
)

const maxEarly = series.Minute

var (
	ErrTooOld   = errors.New("tsdb: sample is too old")
	ErrTooEarly = errors.New("tsdb: sample is in the future")
)

type entry struct {
	name label.Name
	data *series.Series
}

// DB is safe for concurrent use.
type DB struct {
	mu      sync.RWMutex
	layout  series.Layout
	now     func() int64
	entries map[string]entry
}

func Open(layout series.Layout, now func() int64) (*DB, error) {
	if err := layout.Check(); err != nil {
		return nil, err
	}
	layout.Tiers = slices.Clone(layout.Tiers)
	return &DB{layout: layout, now: now, entries: map[string]entry{}}, nil
}

// Ingest stores what an agent has sent. A bad line does not stop the others.
func (db *DB) Ingest(text string) (accepted int, err error) {
	db.mu.Lock()
	defer db.mu.Unlock()

	now := db.now()
	var problems []error
	for number, text := range line.All(text) {
		reading, err := line.Parse(text, now)
		if err == nil {
			err = db.write(reading, now)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("line %d: %w", number, err))
		} else {
			accepted++
		}
	}
	return accepted, errors.Join(problems...)
}

func (db *DB) write(r line.Reading, now int64) error {
	switch {
	case r.At < now-db.layout.Lateness:
		return ErrTooOld
	case r.At > now+maxEarly:
		return ErrTooEarly
	}
	key := r.Name.String()
	e, known := db.entries[key]
	if !known {
		e = entry{name: r.Name, data: series.New(db.layout)}
		db.entries[key] = e
	}
	e.data.Write(summary.Sample{At: r.At, Value: r.Value})
	return nil
}

// Query returns the lines of a graph, in order of name.
func (db *DB) Query(q query.Query) ([]query.Line, error) {
	db.mu.RLock()
	defer db.mu.RUnlock()

	selector, err := label.ParseSelector(q.Select)
	if err != nil {
		return nil, err
	}
	level, err := q.Level(db.layout, db.now())
	if err != nil {
		return nil, err
	}
	groups := map[string][]*series.Series{}
	for _, e := range db.entries {
		if selector.Picks(e.name) {
			name := e.name.Only(q.By).String()
			groups[name] = append(groups[name], e.data)
		}
	}
	var lines []query.Line
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if points := query.Evaluate(q, level, groups[name]); len(points) > 0 {
			lines = append(lines, query.Line{Name: name, Points: points})
		}
	}
	return lines, nil
}
