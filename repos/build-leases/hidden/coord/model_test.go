package coord_test

import (
	"errors"
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"buildfarm/coord"
	"buildfarm/job"
	"buildfarm/kv"
)

// Every build of the model has this pipeline. Its jobs are numbered build*4 + position.
const modelled = `
job unit
job image
  group registry
job arm
  on arm
  group registry
job deploy
  needs unit image
  group production
`

var (
	buildIDs = [...]string{"b1", "b10", "b2"}
	names    = [...]string{"unit", "image", "arm", "deploy"}
	groups   = [...]string{"", "registry", "registry", "production"}
)

type modelJob struct {
	state               job.State
	attempts            int
	agent               string
	lease               *call // the claim that gave it
	notBefore, deadline time.Time
}

// model is the README for calls that come one at a time. A copy is independent of the original.
type model struct {
	now       time.Time
	jobs      [len(buildIDs) * 4]modelJob
	submitted [len(buildIDs)]time.Time
	told      [len(buildIDs)][2]int // how often it was red, and green
}

// call is a request, and then what the farm answered.
type call struct {
	kind  string
	build int
	agent string
	lease *call
	green bool

	err   error
	job   int
	token string
	swept []int
}

func (c *call) String() string {
	on := buildIDs[c.build]
	switch {
	case c.lease != nil:
		on = c.lease.token
	case c.kind == "claim":
		on = c.agent + " " + c.token
	case c.kind == "sweep":
		on = fmt.Sprint(c.swept)
	}
	return fmt.Sprintf("%s(%s: %v)", c.kind, on, c.err)
}

func number(id string) int {
	build, name, _ := strings.Cut(id, "/")
	return slices.Index(buildIDs[:], build)*4 + slices.Index(names[:], name)
}

func (c *call) make(on *coord.Coordinator) {
	switch c.kind {
	case "submit":
		c.err = on.Submit(buildIDs[c.build], modelled)
	case "cancel":
		c.err = on.Cancel(buildIDs[c.build])
	case "rerun":
		c.err = on.Rerun(buildIDs[c.build])
	case "claim":
		lease, err := on.Claim(coord.Agent{Name: c.agent, Labels: map[string]string{c.agent: ""}})
		c.err, c.job, c.token = err, number(lease.Job), lease.Token
	case "heartbeat":
		c.err = on.Heartbeat(c.lease.token)
	case "finish":
		c.err = on.Finish(c.lease.token, c.green)
	case "release":
		c.err = on.Release(c.lease.token)
	case "sweep":
		var ids []string
		ids, c.err = on.Sweep()
		for _, id := range ids {
			c.swept = append(c.swept, number(id))
		}
	}
}

func (m *model) of(build int) []modelJob {
	return m.jobs[build*4 : build*4+4]
}

func (m *model) count(build int, states ...job.State) (n int) {
	for _, j := range m.of(build) {
		if slices.Contains(states, j.state) {
			n++
		}
	}
	return n
}

func (m *model) over(build int) bool {
	return m.count(build, job.Waiting, job.Queued, job.Running) == 0
}

func (m *model) settle(build int) {
	if jobs := m.of(build); jobs[3].state == job.Waiting {
		if jobs[0].state == job.Failed || jobs[1].state == job.Failed {
			jobs[3].state = job.Skipped
		} else if jobs[0].state == job.Succeeded && jobs[1].state == job.Succeeded {
			jobs[3].state = job.Queued
		}
	}
	if m.over(build) {
		m.told[build][m.count(build, job.Succeeded)/4]++
	}
}

func (m *model) stop(n int, state job.State) {
	m.jobs[n] = modelJob{state: state, attempts: m.jobs[n].attempts}
	m.settle(n / 4)
}

func (m *model) restart(build int) {
	for i, j := range m.of(build) {
		if j.state != job.Succeeded {
			m.of(build)[i] = modelJob{state: []job.State{job.Queued, job.Waiting}[i/3]}
		}
	}
	m.settle(build)
}

// offers lists the jobs that an agent could be given, best first.
func (m *model) offers(agent string) (offers []int) {
	for n, j := range m.jobs {
		free := j.state == job.Queued && !j.notBefore.After(m.now) && (n%4 != 2 || agent == "arm")
		for other := range m.jobs {
			free = free && (n%4 == 0 || groups[other%4] != groups[n%4] || m.jobs[other].state != job.Running)
		}
		if free {
			offers = append(offers, n)
		}
	}
	slices.SortStableFunc(offers, func(a, b int) int { return m.submitted[a/4].Compare(m.submitted[b/4]) })
	return offers
}

// due lists what a claim or a sweep must not overlook.
func (m *model) due(c *call) (jobs []int) {
	if c.kind == "claim" {
		return m.offers(c.agent)
	}
	for n, j := range m.jobs {
		if j.state == job.Running && !j.deadline.After(m.now) {
			jobs = append(jobs, n)
		}
	}
	return jobs
}

func (m *model) expire(n int) bool {
	j := &m.jobs[n]
	if j.state != job.Running || j.deadline.After(m.now) {
		return false
	}
	if j.attempts == 3 {
		m.stop(n, job.Failed)
	} else {
		m.stop(n, job.Queued)
		j.notBefore = m.now.Add(time.Duration(j.attempts) * 30 * time.Second)
	}
	return true
}

// play makes a call, and reports whether the farm's answer was one that it could give now.
// A claim may overlook the jobs that are not in due.
func (m *model) play(c *call, due []int) bool {
	var want error
	switch {
	case c.kind == "expire":
		return m.expire(c.job)
	case c.kind == "sweep":
		for _, n := range due {
			m.expire(n)
		}
		return c.err == nil && slices.Equal(slices.Sorted(slices.Values(c.swept)), due)
	case c.kind == "claim":
		for _, n := range m.offers(c.agent) {
			if c.err == nil && n == c.job {
				m.jobs[n] = modelJob{state: job.Running, attempts: m.jobs[n].attempts + 1, agent: c.agent, lease: c, deadline: m.now.Add(time.Minute)}
				return true
			}
			if slices.Contains(due, n) {
				return false
			}
		}
		want = coord.ErrNoWork
	case c.lease != nil && m.jobs[c.lease.job].lease != c.lease:
		want = coord.ErrLeaseLost
	case c.kind == "heartbeat":
		m.jobs[c.lease.job].deadline = m.now.Add(time.Minute)
	case c.kind == "release":
		m.jobs[c.lease.job].attempts--
		m.stop(c.lease.job, job.Queued)
	case c.kind == "finish" && c.green:
		m.stop(c.lease.job, job.Succeeded)
	case c.kind == "finish":
		m.stop(c.lease.job, job.Failed)
	case c.kind == "submit" && m.submitted[c.build].IsZero():
		m.submitted[c.build] = m.now
		m.restart(c.build)
	case c.kind == "submit":
		want = coord.ErrDuplicate
	case m.submitted[c.build].IsZero():
		want = coord.ErrNoBuild
	case c.kind == "cancel" && !m.over(c.build):
		for i, j := range m.of(c.build) {
			if j.state.Live() {
				m.of(c.build)[i] = modelJob{state: job.Cancelled, attempts: j.attempts}
			}
		}
		m.settle(c.build)
	case c.kind == "rerun" && !m.over(c.build):
		want = coord.ErrNotOver
	case c.kind == "rerun" && m.count(c.build, job.Succeeded) == 4:
		want = coord.ErrAllGreen
	case c.kind == "rerun":
		m.restart(c.build)
	}
	return errors.Is(c.err, want)
}

// seen is all that can be seen of a farm from outside.
type seen struct {
	rows [len(buildIDs) * 4]coord.Row
	told [len(buildIDs)][2]int
}

func (f *farm) look() (s seen) {
	for build, id := range buildIDs {
		rows, _ := f.any().Page(id)
		copy(s.rows[build*4:], rows)
	}
	for _, outcome := range f.told {
		s.told[slices.Index(buildIDs[:], outcome.Build)][slices.Index([]bool{false, true}, outcome.Green)]++
	}
	return s
}

// explain looks for places for the parts of a slow call, among the quick calls that overlapped it,
// that give every answer and end in what is seen. due shrinks to what was due all along.
func (m model) explain(slow *call, parts, quick []*call, due []int, end seen) (model, bool) {
	still := m.due(slow)
	due = slices.DeleteFunc(slices.Clone(due), func(n int) bool { return !slices.Contains(still, n) })
	for i, part := range parts {
		if next := m; next.play(part, due) {
			if next, ok := next.explain(slow, slices.Concat(parts[:i], parts[i+1:]), quick, due, end); ok {
				return next, true
			}
		}
	}
	if len(quick) > 0 {
		if !m.play(quick[0], m.due(quick[0])) {
			return m, false
		}
		return m.explain(slow, parts, quick[1:], due, end)
	}
	for n, j := range m.jobs {
		if row := end.rows[n]; row.State != j.state || row.Attempts != j.attempts || row.Agent != j.agent || !row.Deadline.Equal(j.deadline) {
			return m, false
		}
	}
	missed := slow.kind == "sweep" && slow.err == nil && len(due) > 0
	return m, len(parts) == 0 && !missed && m.told == end.told
}

func randomCall(random *rand.Rand, leases []*call) *call {
	kinds := []string{"submit", "cancel", "rerun", "rerun", "sweep", "sweep", "claim", "claim", "claim", "claim", "claim"}
	if len(leases) == 0 || random.Intn(5) < 3 {
		return &call{kind: kinds[random.Intn(len(kinds))], build: random.Intn(3), agent: []string{"arm", "x86"}[random.Intn(2)]}
	}
	kinds = []string{"heartbeat", "heartbeat", "release", "finish", "finish"}
	lease := leases[len(leases)-1-random.Intn(1+random.Intn(min(len(leases), 8)))]
	return &call{kind: kinds[random.Intn(len(kinds))], lease: lease, green: random.Intn(4) > 0}
}

// simulate makes random calls. At one of its calls to the store, each may meet the given trouble.
func simulate(t *testing.T, seeds int64, trouble string) {
	for seed := range seeds {
		random, f := rand.New(rand.NewSource(seed)), newFarm(t)
		var m model
		var leases []*call
		run := func(c *call, on *coord.Coordinator) {
			if c.make(on); c.kind == "claim" && c.err == nil {
				leases = append(leases, c)
			}
		}
		for step := range 80 {
			f.now = f.now.Add([]time.Duration{0, 0, 0, 15, 30, 60}[random.Intn(6)] * time.Second)
			m.now = f.now
			slow, at, failed := randomCall(random, leases), random.Intn(1+random.Intn(9)), false
			var quick []*call
			run(slow, f.on(&stalling{Store: f.store, before: func(n int) error {
				if n >= at && trouble == "outage" && step%2 == 0 || n == at && trouble == "outage" {
					failed = true
					return kv.ErrUnavailable
				}
				if n == at && trouble == "overlap" {
					for range 1 + random.Intn(4) {
						quick = append(quick, randomCall(random, leases))
						run(quick[len(quick)-1], f.any())
					}
				}
				return nil
			}}))

			parts := []*call{slow}
			if refused := failed && errors.Is(slow.err, kv.ErrUnavailable); refused || slow.kind == "sweep" && slow.err == nil {
				parts = nil
				for _, n := range slow.swept {
					parts = append(parts, &call{kind: "expire", job: n})
				}
			}
			end, ok := f.look(), false
			if m, ok = m.explain(slow, parts, quick, m.due(slow), end); !ok {
				t.Fatalf("seed %d, step %d: no order explains %v, overlapped by %v, which left %v", seed, step, slow, quick, end)
			}
		}
	}
}

func TestCallsOneAtATimeAgreeWithAModel(t *testing.T) {
	simulate(t, 30, "")
}

func TestOverlappingCallsHaveSomeOrder(t *testing.T) {
	simulate(t, 100, "overlap")
}

func TestFailingStoreChangesNothing(t *testing.T) {
	simulate(t, 50, "outage")
}
