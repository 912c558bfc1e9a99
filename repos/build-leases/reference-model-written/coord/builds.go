package coord

import (
	"slices"

	"buildfarm/job"
	"buildfarm/pipeline"
	"buildfarm/txn"
)

// Submit creates a build from the text of a pipeline file.
func (c *Coordinator) Submit(id, text string) error {
	if !pipeline.ValidName(id) {
		return ErrBadID
	}
	steps, err := pipeline.Parse(text)
	if err != nil {
		return err
	}
	return txn.Run(c.store, func(tx *txn.Tx) error {
		_, found, err := txn.Load[build](tx, buildKey(id))
		if err != nil {
			return err
		}
		if found {
			return ErrDuplicate
		}
		b, now := build{ID: id}, c.now()
		for i, step := range steps {
			j := job.Job{Build: id, Step: step, Position: i, Submitted: now, State: job.Waiting}
			b.Jobs = append(b.Jobs, j.ID())
			save(tx, j)
		}
		tx.Put(buildKey(id), b)
		return c.advance(tx, id)
	})
}

// Cancel stops a build. Its agents learn of it at their next heartbeat.
func (c *Coordinator) Cancel(id string) error {
	return txn.Run(c.store, func(tx *txn.Tx) error {
		jobs, err := loadBuild(tx, id)
		if err != nil || !slices.ContainsFunc(jobs, live) {
			return err
		}
		for _, j := range jobs {
			if j.State == job.Running {
				leaveGroup(tx, j)
			}
			if live(j) {
				j.Stop(job.Cancelled)
				save(tx, j)
			}
		}
		return c.advance(tx, id)
	})
}

// Rerun starts the jobs that did not succeed again.
func (c *Coordinator) Rerun(id string) error {
	return txn.Run(c.store, func(tx *txn.Tx) error {
		jobs, err := loadBuild(tx, id)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(jobs, live):
			return ErrNotOver
		case !slices.ContainsFunc(jobs, unsuccessful):
			return ErrAllGreen
		}
		for _, j := range jobs {
			if unsuccessful(j) {
				j.Reset()
				save(tx, j)
			}
		}
		return c.advance(tx, id)
	})
}
