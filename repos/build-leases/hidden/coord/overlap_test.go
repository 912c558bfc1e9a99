package coord_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"buildfarm/coord"
	"buildfarm/job"
	"buildfarm/kv"
	"buildfarm/pipeline"
	"buildfarm/txn"
)

// stalling is one coordinator's way to the store. It calls before ahead of each call, counted from 0.
type stalling struct {
	kv.Store
	calls  int
	before func(call int) error
}

func (s *stalling) next() error {
	s.calls++
	return s.before(s.calls - 1)
}

func (s *stalling) Get(key string) (kv.Entry, error) {
	if err := s.next(); err != nil {
		return kv.Entry{}, err
	}
	return s.Store.Get(key)
}

func (s *stalling) List(prefix string) ([]kv.Entry, error) {
	if err := s.next(); err != nil {
		return nil, err
	}
	return s.Store.List(prefix)
}

func (s *stalling) Commit(checks []kv.Check, writes []kv.Write) error {
	if err := s.next(); err != nil {
		return err
	}
	return s.Store.Commit(checks, writes)
}

// everyOverlap plays a scene once for each call to the store that its slow half makes, with the
// quick half run whole just before that call. The last time, the quick half comes afterwards.
func everyOverlap(t *testing.T, scene func(f *farm) (slow func(*coord.Coordinator), quick, check func())) {
	for at, reached := 0, true; reached; at++ {
		f := newFarm(t)
		slow, quick, check := scene(f)
		reached = false
		slow(f.on(&stalling{Store: f.store, before: func(call int) error {
			if call == at {
				reached = true
				quick()
			}
			return nil
		}}))
		if !reached {
			quick()
		}
		check()
	}
}

func (f *farm) heard(want ...coord.Outcome) {
	f.t.Helper()
	if !slices.Equal(f.told, want) {
		f.t.Fatalf("the forge was told %v, want %v", f.told, want)
	}
}

func (f *farm) sweep(want ...string) {
	f.t.Helper()
	if got, err := f.any().Sweep(); err != nil || !slices.Equal(got, want) {
		f.t.Fatalf("swept %v, %v; want %v", got, err, want)
	}
}

func (f *farm) lost(token string) {
	f.t.Helper()
	f.is(f.any().Heartbeat(token), coord.ErrLeaseLost)
	f.is(f.any().Release(token), coord.ErrLeaseLost)
	f.is(f.any().Finish(token, true), coord.ErrLeaseLost)
}

// claims has two agents claim at once, and checks which jobs are given out.
func claims(t *testing.T, first, second string, want ...string) {
	everyOverlap(t, func(f *farm) (func(*coord.Coordinator), func(), func()) {
		f.is(f.any().Submit("b1", first), nil)
		f.is(f.any().Submit("b2", second), nil)
		var given []string
		claim := func(c *coord.Coordinator, name string) {
			if lease, err := c.Claim(coord.Agent{Name: name, Labels: map[string]string{name: ""}}); err == nil {
				given = append(given, lease.Job)
			} else {
				f.is(err, coord.ErrNoWork)
			}
		}
		return func(c *coord.Coordinator) { claim(c, "m1") }, func() { claim(f.any(), "m2") }, func() {
			slices.Sort(given)
			if !slices.Contains(want, fmt.Sprint(given)) {
				t.Fatalf("gave out %v, want one of %v", given, want)
			}
		}
	})
}

func TestOneJobGoesToOneAgent(t *testing.T) {
	claims(t, single, single+"\n on gpu", "[b1/test]")
}

func TestLoserOfAClaimGetsTheNextJob(t *testing.T) {
	claims(t, single, single, "[b1/test b2/test]")
}

func TestOneAgentIsGivenAGroup(t *testing.T) {
	claims(t, deploy+"\n on m1", deploy+"\n on m2", "[b1/deploy]", "[b2/deploy]")
}

func TestJobsThatFinishTogetherFreeTheNext(t *testing.T) {
	for _, text := range []string{diamond, "job lint\njob test"} {
		everyOverlap(t, func(f *farm) (func(*coord.Coordinator), func(), func()) {
			f.is(f.any().Submit("b1", text), nil)
			lint, test := f.claim("m1", "b1/lint"), f.claim("m2", "b1/test")
			return func(c *coord.Coordinator) { f.is(c.Finish(lint, true), nil) },
				func() { f.is(f.any().Finish(test, true), nil) },
				func() {
					if text == diamond {
						f.is(f.any().Finish(f.claim("m1", "b1/pack"), true), nil)
					}
					f.heard(coord.Outcome{Build: "b1", Green: true})
				}
		})
	}
}

func TestRepeatedRequestDoesNotRestartABuild(t *testing.T) {
	everyOverlap(t, func(f *farm) (func(*coord.Coordinator), func(), func()) {
		var slow, quick error
		var token string
		return func(c *coord.Coordinator) { slow = c.Submit("b1", single) },
			func() { quick, token = f.any().Submit("b1", single), f.claim("m1", "b1/test") },
			func() {
				if (slow == nil) == (quick == nil) || !errors.Is(errors.Join(slow, quick), coord.ErrDuplicate) {
					t.Fatalf("got %v and %v", slow, quick)
				}
				f.is(f.any().Heartbeat(token), nil)
			}
	})
}

func TestAcceptedHeartbeatSavesALease(t *testing.T) {
	everyOverlap(t, func(f *farm) (func(*coord.Coordinator), func(), func()) {
		f.is(f.any().Submit("b1", diamond), nil)
		lint, _ := f.claim("m1", "b1/lint"), f.claim("m2", "b1/test")
		f.now = f.now.Add(job.LeaseTime)
		var swept []string
		var err, beat error
		return func(c *coord.Coordinator) { swept, err = c.Sweep() },
			func() { beat = f.any().Heartbeat(lint) },
			func() {
				f.is(err, nil)
				want, state := []string{"b1/test"}, job.Running
				if beat != nil {
					want, state = []string{"b1/lint", "b1/test"}, job.Queued
				}
				if slices.Sort(swept); !slices.Equal(swept, want) {
					t.Fatalf("the heartbeat got %v, and the sweep took %v", beat, swept)
				}
				f.shows("b1", state, job.Queued, job.Waiting)
			}
	})
}

func TestCancelStopsAllOfARerunOrNoneOfIt(t *testing.T) {
	everyOverlap(t, func(f *farm) (func(*coord.Coordinator), func(), func()) {
		f.is(f.any().Submit("b1", "job lint\njob test"), nil)
		f.is(f.any().Finish(f.claim("m1", "b1/lint"), false), nil)
		test := f.claim("m2", "b1/test")
		return func(c *coord.Coordinator) { f.is(c.Cancel("b1"), nil) },
			func() {
				f.any().Finish(test, false)
				f.is(f.any().Rerun("b1"), nil)
			},
			func() {
				if rows, err := f.any().Page("b1"); err != nil || rows[0].State != rows[1].State {
					t.Fatalf("b1 shows %v, %v", rows, err)
				}
			}
	})
}

func TestTokenFromBeforeARerunStaysLost(t *testing.T) {
	f := newFarm(t)
	f.is(f.any().Submit("b1", single), nil)
	var old []string
	for range 4 {
		token := f.claim("m1", "b1/test")
		for _, earlier := range old {
			f.lost(earlier)
		}
		f.is(f.any().Heartbeat(token), nil)
		f.is(f.any().Cancel("b1"), nil)
		f.is(f.any().Rerun("b1"), nil)
		old = append(old, token)
	}
}

func TestReleasedTokenStaysLostAndUsesNoAttempt(t *testing.T) {
	f := newFarm(t)
	f.is(f.any().Submit("b1", deploy), nil)
	token := f.claim("m1", "b1/deploy")
	for range 5 {
		old := token
		f.is(f.any().Release(old), nil)
		token = f.claim("m1", "b1/deploy")
		f.lost(old)
	}
	for _, pause := range []time.Duration{30 * time.Second, time.Minute} {
		f.now = f.now.Add(time.Minute - 1)
		f.sweep()
		f.now = f.now.Add(1)
		f.sweep("b1/deploy")
		f.now = f.now.Add(pause - 1)
		_, err := f.any().Claim(coord.Agent{Name: "m1"})
		f.is(err, coord.ErrNoWork)
		f.now = f.now.Add(1)
		f.claim("m1", "b1/deploy")
	}
	f.now = f.now.Add(time.Minute)
	f.sweep("b1/deploy")
	f.shows("b1", job.Failed)
	f.heard(coord.Outcome{Build: "b1"})
}

func TestLeaseCarriesItsCommandsAndDeadline(t *testing.T) {
	f := newFarm(t)
	f.is(f.any().Submit("b1", single+"\n run make clean"), nil)
	lease, err := f.any().Claim(coord.Agent{Name: "m1"})
	if err != nil || !slices.Equal(lease.Commands, []string{"make test", "make clean"}) || !lease.Deadline.Equal(f.now.Add(time.Minute)) {
		t.Fatalf("got %+v, %v", lease, err)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	f := newFarm(t)
	f.is(f.any().Submit("b/1", single), coord.ErrBadID)
	f.is(f.any().Submit("b1", "job a\n needs b"), pipeline.ErrInvalid)
	f.is(f.any().Cancel("b1"), coord.ErrNoBuild)
	f.is(f.any().Rerun("b1"), coord.ErrNoBuild)
	f.lost("")
	f.lost("nonsense")
}

// contested is a store in which every commit loses its race.
type contested struct{ kv.Store }

func (contested) Commit([]kv.Check, []kv.Write) error { return kv.ErrConflict }

func TestEndlessConflictsGiveUp(t *testing.T) {
	f := newFarm(t)
	f.is(f.any().Submit("b1", single), nil)
	_, err := f.on(contested{f.store}).Claim(coord.Agent{Name: "m1"})
	f.is(err, txn.ErrBusy)
	f.is(f.on(contested{f.store}).Cancel("b1"), txn.ErrBusy)
	f.shows("b1", job.Queued)
	f.heard()
}
