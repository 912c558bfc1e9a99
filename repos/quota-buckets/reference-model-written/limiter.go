package quota

import (
	"sync"
	"time"
)

// Limiter holds every customer's bucket. It is safe for concurrent use.
type Limiter struct {
	mu      sync.Mutex
	now     func() time.Time
	plans   map[string]Plan
	buckets map[string]*bucket
}

// New returns a limiter for the given plans, keyed by customer.
func New(plans map[string]Plan, now func() time.Time) *Limiter {
	return &Limiter{now: now, plans: plans, buckets: map[string]*bucket{}}
}

// Take charges a request to a customer.
func (l *Limiter) Take(customer string, cost int) (Decision, error) {
	l.mu.Lock()
	defer l.mu.Unlock()

	plan, known := l.plans[customer]
	if !known {
		return Decision{}, ErrUnknownCustomer
	}
	if cost < 1 || cost > plan.Burst {
		return Decision{}, ErrBadCost
	}
	now := l.now()
	b := l.buckets[customer]
	if b == nil {
		b = newBucket(plan, now)
		l.buckets[customer] = b
	}
	ok, retryAfter := b.take(cost, now)
	return Decision{Allowed: ok, Remaining: b.tokens, RetryAfter: retryAfter}, nil
}
