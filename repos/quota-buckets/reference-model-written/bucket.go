package quota

import (
	"math"
	"math/big"
	"time"
)

type bucket struct {
	plan   Plan
	tokens int
	// since is when the next token began to be earned. It never moves back,
	// so no stretch of time earns twice.
	since time.Time
}

func newBucket(plan Plan, now time.Time) *bucket {
	return &bucket{plan: plan, tokens: plan.Burst, since: now}
}

func (b *bucket) refill(now time.Time) {
	if !now.After(b.since) {
		return
	}
	earned := now.Sub(b.since) / b.plan.Interval
	if int64(earned) >= int64(b.plan.Burst-b.tokens) {
		// A full bucket keeps no part of a token.
		b.tokens = b.plan.Burst
		b.since = now
		return
	}
	b.tokens += int(earned)
	b.since = b.since.Add(earned * b.plan.Interval)
}

// take removes cost tokens, or says how many seconds it is until there are enough.
func (b *bucket) take(cost int, now time.Time) (ok bool, retryAfter int) {
	b.refill(now)
	if b.tokens < cost {
		return false, b.secondsToEarn(cost-b.tokens, now)
	}
	b.tokens -= cost
	return true, 0
}

// secondsToEarn is the wait for n more tokens, rounded up. It uses big integers
// because n intervals of a large, slow plan can overflow a time.Duration.
func (b *bucket) secondsToEarn(n int, now time.Time) int {
	wait := big.NewInt(int64(n))
	wait.Mul(wait, big.NewInt(int64(b.plan.Interval)))
	// The elapsed time is negative if the clock has been set back past since.
	wait.Sub(wait, big.NewInt(int64(now.Sub(b.since))))
	wait.Add(wait, big.NewInt(int64(time.Second-1)))
	wait.Quo(wait, big.NewInt(int64(time.Second)))
	if wait.Cmp(big.NewInt(math.MaxInt)) > 0 {
		return math.MaxInt
	}
	return int(wait.Int64())
}
