package coord_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"buildfarm/coord"
	"buildfarm/job"
	"buildfarm/kv"
)

const (
	single  = "job test\n run make test"
	deploy  = "job deploy\n group production\n run ./deploy.sh"
	diamond = "job lint\njob test\njob pack\n needs lint test"
)

type farm struct {
	t     *testing.T
	store kv.Store
	now   time.Time
	told  []coord.Outcome
}

func newFarm(t *testing.T) *farm {
	return &farm{t: t, store: kv.NewMemory(), now: time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC)}
}

// on starts a coordinator that reaches the store in the given way.
func (f *farm) on(store kv.Store) *coord.Coordinator {
	return coord.New(store, func() time.Time { return f.now }, func(o coord.Outcome) { f.told = append(f.told, o) })
}

// any is whichever coordinator the load balancer picks.
func (f *farm) any() *coord.Coordinator {
	return f.on(f.store)
}

func (f *farm) is(err, want error) {
	f.t.Helper()
	if !errors.Is(err, want) {
		f.t.Fatalf("got %v, want %v", err, want)
	}
}

func (f *farm) claim(agent, want string) string {
	f.t.Helper()
	lease, err := f.any().Claim(coord.Agent{Name: agent})
	if err != nil || lease.Job != want {
		f.t.Fatalf("%s got %q, %v; want %s", agent, lease.Job, err, want)
	}
	return lease.Token
}

func (f *farm) shows(build string, want ...job.State) {
	f.t.Helper()
	rows, err := f.any().Page(build)
	if err != nil || !slices.EqualFunc(rows, want, func(r coord.Row, s job.State) bool { return r.State == s }) {
		f.t.Fatalf("%s shows %v, %v; want %v", build, rows, err, want)
	}
}

// slowCommit lets something else happen just before its first commit arrives.
type slowCommit struct {
	kv.Store
	meanwhile func()
}

func (s *slowCommit) Commit(checks []kv.Check, writes []kv.Write) error {
	if happen := s.meanwhile; happen != nil {
		s.meanwhile = nil
		happen()
	}
	return s.Store.Commit(checks, writes)
}

func TestBuildRunsToItsEnd(t *testing.T) {
	f := newFarm(t)
	f.is(f.any().Submit("b1", diamond), nil)
	lint, test := f.claim("m1", "b1/lint"), f.claim("m2", "b1/test")
	f.is(f.any().Finish(lint, true), nil)
	f.shows("b1", job.Succeeded, job.Running, job.Waiting)
	f.is(f.any().Finish(test, true), nil)
	f.is(f.any().Finish(f.claim("m1", "b1/pack"), true), nil)
	if !slices.Equal(f.told, []coord.Outcome{{Build: "b1", Green: true}}) {
		t.Fatalf("the forge was told %v", f.told)
	}
}

func TestQuietAgentLosesItsJob(t *testing.T) {
	f := newFarm(t)
	f.is(f.any().Submit("b1", single), nil)
	token := f.claim("m1", "b1/test")
	f.now = f.now.Add(job.LeaseTime)
	_, err := f.any().Sweep()
	f.is(err, nil)
	f.now = f.now.Add(job.Pause)
	f.claim("m2", "b1/test")
	f.is(f.any().Finish(token, true), coord.ErrLeaseLost)
}

func TestTwoDeploysAtOnce(t *testing.T) {
	f := newFarm(t)
	f.is(f.any().Submit("b1", deploy+"\n on !arm"), nil)
	f.is(f.any().Submit("b2", deploy+"\n on arm"), nil)
	slow := f.on(&slowCommit{f.store, func() { f.claim("m1", "b1/deploy") }})
	slow.Claim(coord.Agent{Name: "m2", Labels: map[string]string{"arm": ""}})
	f.shows("b1", job.Running)
	f.shows("b2", job.Queued)
}
