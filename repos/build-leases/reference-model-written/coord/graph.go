package coord

import (
	"slices"

	"buildfarm/job"
	"buildfarm/txn"
)

func live(j job.Job) bool         { return j.State.Live() }
func unsuccessful(j job.Job) bool { return j.State != job.Succeeded }

// loadJob returns the zero Job if there is none.
func loadJob(tx *txn.Tx, id string) (job.Job, error) {
	j, _, err := txn.Load[job.Job](tx, jobKey(id))
	return j, err
}

func save(tx *txn.Tx, j job.Job) {
	tx.Put(jobKey(j.ID()), j)
}

// loadBuild returns a build's jobs in pipeline order.
func loadBuild(tx *txn.Tx, id string) ([]job.Job, error) {
	b, found, err := txn.Load[build](tx, buildKey(id))
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, ErrNoBuild
	}
	jobs := make([]job.Job, len(b.Jobs))
	for i, jobID := range b.Jobs {
		if jobs[i], err = loadJob(tx, jobID); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

// advance draws the consequences of a change to a build that was not over, or is no longer.
func (c *Coordinator) advance(tx *txn.Tx, id string) error {
	jobs, err := loadBuild(tx, id)
	if err != nil {
		return err
	}
	states := map[string]job.State{}
	for i := range jobs {
		j := &jobs[i]
		if j.State == job.Waiting {
			if j.State = afterNeeds(j.Step.Needs, states); j.State != job.Waiting {
				save(tx, *j)
			}
		}
		states[j.Step.Name] = j.State
	}
	if !slices.ContainsFunc(jobs, live) {
		outcome := Outcome{Build: id, Green: !slices.ContainsFunc(jobs, unsuccessful)}
		tx.After(func() { c.tell(outcome) })
	}
	return nil
}

// afterNeeds is the state that a waiting job should be in.
func afterNeeds(needs []string, states map[string]job.State) job.State {
	next := job.Queued
	for _, name := range needs {
		switch state := states[name]; {
		case state.Live():
			next = job.Waiting
		case state != job.Succeeded:
			return job.Skipped
		}
	}
	return next
}
