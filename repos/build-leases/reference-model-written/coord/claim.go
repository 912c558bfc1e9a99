package coord

import (
	"cmp"
	"slices"

	"buildfarm/job"
	"buildfarm/txn"
)

// Claim leases the next job to an agent, or returns ErrNoWork.
func (c *Coordinator) Claim(agent Agent) (Lease, error) {
	candidates, err := c.candidates(agent)
	if err != nil {
		return Lease{}, err
	}
	for _, candidate := range candidates {
		lease, err := c.claim(agent, candidate.ID())
		if err != nil {
			return Lease{}, err
		}
		if lease != nil {
			return *lease, nil
		}
	}
	return Lease{}, ErrNoWork
}

// candidates lists the jobs that are worth trying for, best first.
func (c *Coordinator) candidates(agent Agent) ([]job.Job, error) {
	jobs, err := c.scan("")
	if err != nil {
		return nil, err
	}
	now := c.now()
	jobs = slices.DeleteFunc(jobs, func(j job.Job) bool {
		return !j.Ready(now) || !j.Step.On.Fits(agent.Labels)
	})
	slices.SortFunc(jobs, func(a, b job.Job) int {
		return cmp.Or(a.Submitted.Compare(b.Submitted), cmp.Compare(a.Build, b.Build), cmp.Compare(a.Position, b.Position))
	})
	return jobs, nil
}

// claim returns nil if the job is not to be had.
func (c *Coordinator) claim(agent Agent, id string) (*Lease, error) {
	var lease *Lease
	err := txn.Run(c.store, func(tx *txn.Tx) error {
		lease = nil // an earlier try was not committed
		j, err := loadJob(tx, id)
		if err != nil || !j.Ready(c.now()) {
			return err
		}
		if entered, err := enterGroup(tx, j); !entered {
			return err
		}
		j.Start(agent.Name, c.now())
		save(tx, j)
		lease = &Lease{Job: id, Token: j.Token(), Commands: slices.Clone(j.Step.Commands), Deadline: j.Deadline}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return lease, nil
}
