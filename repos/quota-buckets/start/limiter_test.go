package quota_test

import (
	"testing"
	"time"

	"quota"
)

type rig struct {
	t       *testing.T
	now     time.Time
	limiter *quota.Limiter
}

func newRig(t *testing.T, burst int, interval time.Duration) *rig {
	r := &rig{t: t, now: time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC)}
	plan := quota.Plan{Burst: burst, Interval: interval}
	r.limiter = quota.New(map[string]quota.Plan{"c1": plan, "c2": plan}, func() time.Time { return r.now })
	return r
}

// take moves the clock by ms milliseconds, then makes a request as c1.
func (r *rig) take(ms, cost int, allowed bool) quota.Decision {
	r.t.Helper()
	r.now = r.now.Add(time.Duration(ms) * time.Millisecond)
	d, err := r.limiter.Take("c1", cost)
	if err != nil || d.Allowed != allowed {
		r.t.Fatalf("got %+v, %v; want Allowed=%v", d, err, allowed)
	}
	return d
}

func TestBurstThenRefusal(t *testing.T) {
	r := newRig(t, 3, 10*time.Second)
	r.take(0, 3, true)
	if d := r.take(0, 2, false); d.RetryAfter != 20 {
		t.Fatalf("RetryAfter = %d, want 20", d.RetryAfter)
	}
}

func TestPollingCustomerGetsThrough(t *testing.T) {
	r := newRig(t, 3, 10*time.Second)
	r.take(0, 3, true)
	r.take(6000, 1, false)
	r.take(6000, 1, true)
}
