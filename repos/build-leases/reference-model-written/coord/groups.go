package coord

import (
	"buildfarm/job"
	"buildfarm/txn"
)

// enterGroup takes the job's group for it, unless another job has it.
func enterGroup(tx *txn.Tx, j job.Job) (bool, error) {
	if j.Step.Group == "" {
		return true, nil
	}
	_, taken, err := txn.Load[string](tx, groupKey(j.Step.Group))
	if err != nil || taken {
		return false, err
	}
	tx.Put(groupKey(j.Step.Group), j.ID())
	return true, nil
}

// leaveGroup frees the group of a job whose lease is ending.
func leaveGroup(tx *txn.Tx, j job.Job) {
	if j.Step.Group != "" {
		tx.Delete(groupKey(j.Step.Group))
	}
}
