package quota

import "time"

type bucket struct {
	plan    Plan
	tokens  int
	updated time.Time
}

func newBucket(plan Plan, now time.Time) *bucket {
	return &bucket{plan: plan, tokens: plan.Burst, updated: now}
}

func (b *bucket) refill(now time.Time) {
	if !now.After(b.updated) {
		return
	}
	earned := int(now.Sub(b.updated) / b.plan.Interval)
	if b.tokens+earned > b.plan.Burst {
		b.tokens, b.updated = b.plan.Burst, now
		return
	}
	b.tokens += earned
	b.updated = b.updated.Add(time.Duration(earned) * b.plan.Interval)
}

// take removes cost tokens, or says how long it is until there are enough.
func (b *bucket) take(cost int, now time.Time) (ok bool, wait time.Duration) {
	b.refill(now)
	if b.tokens < cost {
		ready := b.updated.Add(time.Duration(cost-b.tokens) * b.plan.Interval)
		return false, ready.Sub(now)
	}
	b.tokens -= cost
	return true, 0
}
