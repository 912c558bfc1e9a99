// Package coord is the farm's coordinator.
package coord

import (
	"errors"
	"time"

	"buildfarm/job"
	"buildfarm/kv"
	"buildfarm/labels"
)

var (
	ErrBadID     = errors.New("coord: bad build ID")
	ErrDuplicate = errors.New("coord: build already submitted")
	ErrNoBuild   = errors.New("coord: no such build")
	ErrNotOver   = errors.New("coord: build is not over")
	ErrAllGreen  = errors.New("coord: nothing to run again")
	ErrNoWork    = errors.New("coord: no job for this agent")
	ErrLeaseLost = errors.New("coord: lease lost")
)

// Agent is a build machine.
type Agent struct {
	Name   string
	Labels labels.Set
}

// Lease is an agent's right to run a job.
type Lease struct {
	Job      string // BUILD/NAME
	Token    string
	Commands []string
	Deadline time.Time
}

// Outcome is what the forge is told when a build is over.
type Outcome struct {
	Build string
	Green bool // every job succeeded
}

// Coordinator keeps nothing between calls, and is safe for concurrent use.
type Coordinator struct {
	store kv.Store
	now   func() time.Time
	tell  func(Outcome)
}

// New returns a coordinator that calls tell to inform the forge.
func New(store kv.Store, now func() time.Time, tell func(Outcome)) *Coordinator {
	return &Coordinator{store: store, now: now, tell: tell}
}

// build is the stored record of a build. It never changes.
type build struct {
	ID   string
	Jobs []string // IDs, in pipeline order
}

func buildKey(id string) string   { return "build/" + id }
func jobKey(id string) string     { return "job/" + id }
func groupKey(name string) string { return "group/" + name }

// scan lists the jobs whose IDs begin with prefix, as they were at one moment.
func (c *Coordinator) scan(prefix string) ([]job.Job, error) {
	entries, err := c.store.List(jobKey(prefix))
	if err != nil {
		return nil, err
	}
	jobs := make([]job.Job, len(entries))
	for i, entry := range entries {
		jobs[i] = entry.Value.(job.Job)
	}
	return jobs, nil
}
