package coord

import (
	"errors"

	"buildfarm/job"
	"buildfarm/txn"
)

// Sweep takes away the leases that are overdue, and returns the IDs of their jobs.
// Every coordinator calls it every few seconds.
func (c *Coordinator) Sweep() ([]string, error) {
	jobs, err := c.scan("")
	if err != nil {
		return nil, err
	}
	now := c.now()
	var swept []string
	for _, listed := range jobs {
		if !listed.Overdue(now) {
			continue
		}
		err := c.withLease(listed.Token(), func(tx *txn.Tx, j job.Job) error {
			if !j.Overdue(now) {
				return nil
			}
			j.Expire(now)
			return c.leaseEnded(tx, j)
		})
		if errors.Is(err, ErrLeaseLost) {
			continue
		}
		if err != nil {
			return swept, err
		}
		swept = append(swept, listed.ID())
	}
	return swept, nil
}
