// Package job holds one job of a build, and its changes of state.
package job

import (
	"fmt"
	"strings"
	"time"

	"buildfarm/pipeline"
)

// Job is stored by value. Its Step is shared between copies, and never changes.
type Job struct {
	Build     string
	Step      pipeline.Step
	Position  int // in the pipeline
	Submitted time.Time

	State     State
	Attempts  int       // used so far, with the one that is running
	Leases    int       // ever given; it never goes down, so no token is used twice
	NotBefore time.Time // of the next claim
	Agent     string    // while running
	Deadline  time.Time // while running
}

// ID is unique in the farm.
func (j Job) ID() string {
	return j.Build + "/" + j.Step.Name
}

// Token names the lease of a running job.
func (j Job) Token() string {
	return fmt.Sprintf("%s#lease-%d", j.ID(), j.Leases)
}

// IDOf returns the ID of the job that a token was given for.
func IDOf(token string) string {
	id, _, _ := strings.Cut(token, "#")
	return id
}

// HeldBy reports whether the token is that of the job's lease.
func (j Job) HeldBy(token string) bool {
	return j.State == Running && j.Token() == token
}

// Ready reports whether the job can be claimed, leaving its group aside.
func (j Job) Ready(now time.Time) bool {
	return j.State == Queued && !now.Before(j.NotBefore)
}

// Overdue reports whether the job has a lease that may be swept.
func (j Job) Overdue(now time.Time) bool {
	return j.State == Running && !now.Before(j.Deadline)
}

// Start leases the job to an agent.
func (j *Job) Start(agent string, now time.Time) {
	j.State, j.Agent = Running, agent
	j.Attempts++
	j.Leases++
	j.Extend(now)
}

// Extend moves the lease's deadline on.
func (j *Job) Extend(now time.Time) {
	j.Deadline = now.Add(LeaseTime)
}

// Stop ends the lease, if there is one, and leaves the job in the given state.
func (j *Job) Stop(state State) {
	j.State, j.Agent, j.Deadline = state, "", time.Time{}
}

// HandBack ends the lease at the agent's wish.
func (j *Job) HandBack() {
	j.Attempts--
	j.Stop(Queued)
}

// Expire ends the lease of an agent that has gone quiet.
func (j *Job) Expire(now time.Time) {
	if j.Attempts >= MaxAttempts {
		j.Stop(Failed)
		return
	}
	j.NotBefore = now.Add(time.Duration(j.Attempts) * Pause)
	j.Stop(Queued)
}

// Reset makes the job as it was when its build was submitted, except that its old tokens stay used.
func (j *Job) Reset() {
	*j = Job{Build: j.Build, Step: j.Step, Position: j.Position, Submitted: j.Submitted, State: Waiting, Leases: j.Leases}
}
