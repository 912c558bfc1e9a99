// Package worker is the loop that runs on an agent, once for each job that it can run at a time.
package worker

import (
	"context"
	"errors"
	"time"

	"buildfarm/coord"
)

// Farm is the coordinators, as reached through the load balancer.
type Farm interface {
	Claim(coord.Agent) (coord.Lease, error)
	Heartbeat(token string) error
	Finish(token string, succeeded bool) error
	Release(token string) error
}

// Shell runs one command, and kills it if the context ends.
type Shell func(ctx context.Context, command string) error

type Worker struct {
	Agent coord.Agent
	Farm  Farm
	Shell Shell
	// Ticks paces polls, heartbeats and retries. It should tick several times in a lease.
	Ticks <-chan time.Time
}

// Run works until the context ends.
func (w *Worker) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if lease, err := w.Farm.Claim(w.Agent); err == nil {
			w.work(ctx, lease)
		} else {
			w.pause(ctx)
		}
	}
}

func (w *Worker) work(ctx context.Context, lease coord.Lease) {
	running, kill := context.WithCancel(ctx)
	defer kill()
	done := make(chan error, 1)
	go func() { done <- w.execute(running, lease.Commands) }()

	for {
		select {
		case <-w.Ticks:
			if errors.Is(w.Farm.Heartbeat(lease.Token), coord.ErrLeaseLost) {
				kill()
				<-done
				return
			}
		case err := <-done:
			if err != nil && ctx.Err() != nil {
				// If this does not get through, a sweep will free the job.
				_ = w.Farm.Release(lease.Token)
			} else {
				w.report(ctx, lease, err == nil)
			}
			return
		}
	}
}

func (w *Worker) execute(ctx context.Context, commands []string) error {
	for _, command := range commands {
		if err := w.Shell(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// report keeps trying, since a result is dear.
func (w *Worker) report(ctx context.Context, lease coord.Lease, succeeded bool) {
	for {
		err := w.Farm.Finish(lease.Token, succeeded)
		if err == nil || errors.Is(err, coord.ErrLeaseLost) || !w.pause(ctx) {
			return
		}
	}
}

// pause waits for a tick, and reports whether one came.
func (w *Worker) pause(ctx context.Context) bool {
	select {
	case <-w.Ticks:
		return true
	case <-ctx.Done():
		return false
	}
}
