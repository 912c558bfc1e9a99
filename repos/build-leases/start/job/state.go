package job

import "time"

const (
	// LeaseTime is how long a lease lasts without a heartbeat.
	LeaseTime = time.Minute
	// MaxAttempts is how many leases a job may lose before it fails.
	MaxAttempts = 3
	// Pause is the wait after a lost lease, for each attempt used.
	Pause = 30 * time.Second
)

type State string

const (
	Waiting   State = "waiting"
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Skipped   State = "skipped"
	Cancelled State = "cancelled"
)

// Live reports whether a job in this state has yet to reach its end.
func (s State) Live() bool {
	return s == Waiting || s == Queued || s == Running
}
