package coord

import (
	"buildfarm/job"
	"buildfarm/txn"
)

// Heartbeat keeps a lease alive.
func (c *Coordinator) Heartbeat(token string) error {
	return c.withLease(token, func(tx *txn.Tx, j job.Job) error {
		j.Extend(c.now())
		save(tx, j)
		return nil
	})
}

// Finish records a job's result.
func (c *Coordinator) Finish(token string, succeeded bool) error {
	result := job.Failed
	if succeeded {
		result = job.Succeeded
	}
	return c.withLease(token, func(tx *txn.Tx, j job.Job) error {
		j.Stop(result)
		return c.leaseEnded(tx, j)
	})
}

// Release hands a job back unfinished.
func (c *Coordinator) Release(token string) error {
	return c.withLease(token, func(tx *txn.Tx, j job.Job) error {
		j.HandBack()
		return c.leaseEnded(tx, j)
	})
}

func (c *Coordinator) withLease(token string, change func(*txn.Tx, job.Job) error) error {
	return txn.Run(c.store, func(tx *txn.Tx) error {
		j, err := loadJob(tx, job.IDOf(token))
		if err != nil {
			return err
		}
		if !j.HeldBy(token) {
			return ErrLeaseLost
		}
		return change(tx, j)
	})
}

// leaseEnded saves a job that has just stopped running.
func (c *Coordinator) leaseEnded(tx *txn.Tx, j job.Job) error {
	leaveGroup(tx, j)
	save(tx, j)
	if live(j) {
		// A job that is queued again changes nothing for the rest of its build.
		return nil
	}
	return c.advance(tx, j.Build)
}
