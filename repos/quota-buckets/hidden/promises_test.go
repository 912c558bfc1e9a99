package quota_test

import (
	"errors"
	"testing"
	"time"

	"quota"
)

func (r *rig) expect(ms, cost int, want quota.Decision) {
	r.t.Helper()
	if got := r.take(ms, cost, want.Allowed); got != want {
		r.t.Fatalf("got %+v, want %+v", got, want)
	}
}

func allowed(remaining int) quota.Decision {
	return quota.Decision{Allowed: true, Remaining: remaining}
}

func refused(remaining, retryAfter int) quota.Decision {
	return quota.Decision{Remaining: remaining, RetryAfter: retryAfter}
}

func TestSteadyPollingEarnsExactlyThePlanRate(t *testing.T) {
	for _, step := range []int{100, 700, 3000, 6000, 9999} {
		r := newRig(t, 3, 10*time.Second)
		r.take(0, 3, true)
		for at := step; at <= 300_000; at += step {
			r.take(step, 1, at/10_000 > (at-step)/10_000)
		}
	}
}

func TestSlowCallerBuildsUpTokens(t *testing.T) {
	r := newRig(t, 10, 10*time.Second)
	r.take(0, 10, true)
	for _, remaining := range []int{0, 1, 1, 2, 2, 3} {
		r.expect(15_000, 1, allowed(remaining))
	}
}

func TestTokenArrivesExactlyOnTheInterval(t *testing.T) {
	r := newRig(t, 2, 10*time.Second)
	r.take(0, 2, true)
	r.expect(9999, 1, refused(0, 1))
	r.expect(1, 1, allowed(0))
}

func TestLongIdleSpellGivesOneBurst(t *testing.T) {
	r := newRig(t, 3, 10*time.Second)
	r.take(0, 1, true)
	r.now = r.now.AddDate(1, 0, 0)
	r.expect(0, 3, allowed(0))
	r.expect(0, 1, refused(0, 10))
}

func TestFullBucketKeepsNoPartOfAToken(t *testing.T) {
	// The bucket is full again after 20 seconds.
	for _, idle := range []int{20_000, 27_000, 97_000} {
		r := newRig(t, 2, 10*time.Second)
		r.take(0, 2, true)
		r.expect(idle, 2, allowed(0))
		r.take(9999, 1, false)
		r.take(1, 1, true)
	}
}

func TestRetryAfterCountsTimeAlreadyWaited(t *testing.T) {
	r := newRig(t, 5, 10*time.Second)
	r.take(0, 5, true)
	r.expect(6000, 1, refused(0, 4))
	r.expect(7000, 4, refused(1, 27))
}

func TestRetryAfterRoundsUp(t *testing.T) {
	r := newRig(t, 4, 250*time.Millisecond)
	r.take(0, 4, true)
	r.expect(0, 1, refused(0, 1))
	r.expect(0, 4, refused(0, 1))

	r = newRig(t, 1, 2*time.Second+time.Nanosecond)
	r.take(0, 1, true)
	r.expect(0, 1, refused(0, 3))
}

func TestRetryAfterIsTheShortestWaitThatWorks(t *testing.T) {
	for _, waited := range []int{0, 300, 1500, 2499, 2500, 4100} {
		r := newRig(t, 5, 2500*time.Millisecond)
		r.take(0, 5, true)
		d := r.take(waited, 3, false)
		r.take((d.RetryAfter-1)*1000, 3, false)
		r.take(1000, 3, true)
	}
}

func TestRefusalTakesNothing(t *testing.T) {
	r := newRig(t, 5, time.Second)
	r.expect(0, 3, allowed(2))
	r.expect(0, 3, refused(2, 1))
	r.expect(0, 2, allowed(0))
}

func TestClockSetBackNeitherAddsNorRemovesTokens(t *testing.T) {
	r := newRig(t, 5, 10*time.Second)
	r.take(0, 3, true)
	r.expect(-60_000, 2, allowed(0))
	r.take(60_000, 1, false)
	r.expect(10_000, 1, allowed(0))
}

func TestCustomersHaveSeparateBuckets(t *testing.T) {
	r := newRig(t, 3, time.Second)
	r.take(0, 3, true)
	if d, err := r.limiter.Take("c2", 1); err != nil || d != allowed(2) {
		t.Fatalf("got %+v, %v", d, err)
	}
}

func TestBadRequestsAreErrors(t *testing.T) {
	r := newRig(t, 3, time.Second)
	for _, cost := range []int{-1, 0, 4} {
		if _, err := r.limiter.Take("c1", cost); !errors.Is(err, quota.ErrBadCost) {
			t.Errorf("cost %d: got %v", cost, err)
		}
	}
	if _, err := r.limiter.Take("c3", 1); !errors.Is(err, quota.ErrUnknownCustomer) {
		t.Errorf("unknown customer: got %v", err)
	}
	r.expect(0, 3, allowed(0))
}
