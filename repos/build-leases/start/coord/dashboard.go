package coord

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"buildfarm/job"
)

// Row is one job on a build's page.
type Row struct {
	Name     string
	State    job.State
	Attempts int       // used so far, with the one that is running
	Agent    string    // while running
	Deadline time.Time // while running
}

func (r Row) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s", r.Name, r.State)
	if r.Agent != "" {
		fmt.Fprintf(&b, " on %s until %s", r.Agent, r.Deadline.Format(time.TimeOnly))
	}
	if r.Attempts > 0 {
		fmt.Fprintf(&b, " (%d of %d)", r.Attempts, job.MaxAttempts)
	}
	return b.String()
}

// Page lists a build's jobs in pipeline order.
func (c *Coordinator) Page(id string) ([]Row, error) {
	jobs, err := c.scan(id + "/")
	if err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return nil, ErrNoBuild
	}
	rows := make([]Row, len(jobs))
	for _, j := range jobs {
		rows[j.Position] = Row{Name: j.Step.Name, State: j.State, Attempts: j.Attempts, Agent: j.Agent, Deadline: j.Deadline}
	}
	return rows, nil
}

// Load is the farm at a glance. The autoscaler reads it.
type Load struct {
	Queued     int
	Running    int
	BusyAgents []string      // sorted
	OldestWait time.Duration // since the build of a queued job was submitted
}

func (c *Coordinator) Load() (Load, error) {
	jobs, err := c.scan("")
	if err != nil {
		return Load{}, err
	}
	var load Load
	now := c.now()
	for _, j := range jobs {
		switch j.State {
		case job.Queued:
			load.Queued++
			load.OldestWait = max(load.OldestWait, now.Sub(j.Submitted))
		case job.Running:
			load.Running++
			load.BusyAgents = append(load.BusyAgents, j.Agent)
		}
	}
	slices.Sort(load.BusyAgents)
	load.BusyAgents = slices.Compact(load.BusyAgents)
	return load, nil
}
