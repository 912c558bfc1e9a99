package coord

import (
	"errors"

	"buildfarm/job"
	"buildfarm/txn"
)

// errRenewed means that a heartbeat came after the sweep had listed the lease.
var errRenewed = errors.New("coord: lease is no longer overdue")

// Sweep takes away the leases that are overdue, and returns the IDs of their jobs.
// Every coordinator calls it every few seconds.
func (c *Coordinator) Sweep() ([]string, error) {
	jobs, err := c.scan("")
	if err != nil {
		return nil, err
	}
	listedAt := c.now()
	var swept []string
	for _, listed := range jobs {
		if !listed.Overdue(listedAt) {
			continue
		}
		err := c.withLease(listed.Token(), func(tx *txn.Tx, j job.Job) error {
			now := c.now()
			if !j.Overdue(now) {
				return errRenewed
			}
			j.Expire(now)
			return c.leaseEnded(tx, j)
		})
		if errors.Is(err, ErrLeaseLost) || errors.Is(err, errRenewed) {
			continue
		}
		if err != nil {
			return swept, err
		}
		swept = append(swept, listed.ID())
	}
	return swept, nil
}
