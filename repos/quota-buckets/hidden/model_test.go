package quota_test

import (
	"math/rand"
	"testing"
	"time"

	"quota"
)

// purse keeps a customer's credit in milliseconds, as of the latest time that it has seen.
type purse struct {
	burst, interval, credit, latest int
}

func (p *purse) take(now, cost int) quota.Decision {
	if now > p.latest {
		p.credit = min(p.credit+now-p.latest, p.burst*p.interval)
		p.latest = now
	}
	if short := cost*p.interval - p.credit; short > 0 {
		return refused(p.credit/p.interval, (p.latest-now+short+999)/1000)
	}
	p.credit -= cost * p.interval
	return allowed(p.credit / p.interval)
}

func TestRandomCallsAgreeWithAModel(t *testing.T) {
	for seed := range int64(300) {
		random := rand.New(rand.NewSource(seed))
		burst, interval := 1+random.Intn(6), []int{250, 1000, 1700, 2500, 10_000}[random.Intn(5)]
		r := newRig(t, burst, time.Duration(interval)*time.Millisecond)
		model, now := purse{burst: burst, interval: interval, credit: burst * interval}, 0
		r.expect(0, 1, model.take(0, 1))
		for call := range 60 {
			steps := []int{0, 1, interval - 1, interval, random.Intn(interval), random.Intn(8 * interval), -random.Intn(3 * interval)}
			step, cost := steps[random.Intn(len(steps))], 1+random.Intn(burst)
			now += step
			r.now = r.now.Add(time.Duration(step) * time.Millisecond)
			got, err := r.limiter.Take("c1", cost)
			if want := model.take(now, cost); err != nil || got != want {
				t.Fatalf("seed %d, call %d, cost %d at %d ms: got %+v, %v; want %+v", seed, call, cost, now, got, err, want)
			}
		}
	}
}
