package payout_test

import (
	"errors"
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"payouts/bank"
	"payouts/courier"
	"payouts/money"
	"payouts/payout"
)

func TestPausesComeOnlyBetweenTries(t *testing.T) {
	w := owed(t)
	w.bank.Script(outage...)
	var pauses []time.Duration
	payout.NewRunner(w.couriers, w.ledger, w.store, w.bank, func(d time.Duration) { pauses = append(pauses, d) }).Run(w.now)
	if !slices.Equal(pauses, []time.Duration{2 * time.Second, 4 * time.Second}) {
		t.Fatalf("paused for %v", pauses)
	}
}

func TestReportNamesThePayoutAndTheBanksError(t *testing.T) {
	w := owed(t)
	w.bank.SetClosed("A1", true)
	report := w.run(0)
	id := w.store.ForCourier("c1")[0].ID
	if len(report.Errors) != 1 || !errors.Is(report.Errors[0], bank.ErrDeclined) || !strings.Contains(report.Errors[0].Error(), id) {
		t.Fatal(report)
	}
}

func TestBooksSayWhenAndHowOftenAPayoutWasSent(t *testing.T) {
	w := owed(t)
	opened := w.now
	w.run(0, repliesLost...)
	w.run(24)
	if p := w.store.ForCourier("c1")[0]; !p.OpenedAt.Equal(opened) || !p.SentAt.Equal(w.now) || p.Runs != 2 {
		t.Fatalf("got %+v", p)
	}
}

// dying is a gateway whose process ends just after the bank has acted.
type dying struct{ bank.Gateway }

func (d dying) Send(t bank.Transfer) (bank.Receipt, error) {
	d.Gateway.Send(t)
	panic("killed")
}

func TestRunThatDiesAfterSendingIsNotForgotten(t *testing.T) {
	w := owed(t)
	func() {
		defer func() { recover() }()
		payout.NewRunner(w.couriers, w.ledger, w.store, dying{w.bank}, func(time.Duration) {}).Run(w.now)
	}()
	w.run(1, outage...)
	w.books("c1", payout.Pending)
	w.run(1)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
}

// slip is a payout as the README describes it, with what the bank made of it.
type slip struct {
	account string
	gross   money.Cents
	status  payout.Status
	answer  payout.Status // empty until the bank has read it
	doubt   bool
}

type paperBooks struct {
	script   []bank.Trouble
	closed   map[string]bool
	received map[string]money.Cents
	unpaid   map[string]money.Cents
	slips    map[string][]*slip
	report   payout.Report
}

func (b *paperBooks) send(id string, s *slip) {
	for try := 0; try < 3 && s.status == payout.Pending; try++ {
		trouble := bank.Fine
		if len(b.script) > 0 {
			trouble, b.script = b.script[0], b.script[1:]
		}
		if (trouble == bank.Fine || trouble == bank.ReplyLost) && s.answer == "" {
			s.answer = payout.Cancelled
			if !b.closed[s.account] {
				s.answer = payout.Paid
				b.received[s.account] += s.gross - 25
			}
		}
		if trouble == bank.Fine {
			s.status = s.answer
		}
		s.doubt = s.doubt || trouble != bank.Down
	}
	switch {
	case s.status == payout.Paid:
		b.report.Paid++
		b.report.Sent += s.gross - 25
	case s.status == payout.Cancelled || !s.doubt:
		s.status = payout.Cancelled
		b.unpaid[id] += s.gross
		b.report.Cancelled++
	default:
		b.report.Pending++
	}
}

func (b *paperBooks) pay(c courier.Courier) {
	if slips := b.slips[c.ID]; len(slips) > 0 && slips[len(slips)-1].status == payout.Pending {
		last := slips[len(slips)-1]
		if b.send(c.ID, last); last.status == payout.Pending {
			return
		}
	}
	if !c.Suspended && b.unpaid[c.ID] >= 1000 {
		s := &slip{account: c.Account, gross: b.unpaid[c.ID], status: payout.Pending}
		b.unpaid[c.ID], b.slips[c.ID] = 0, append(b.slips[c.ID], s)
		b.send(c.ID, s)
	}
}

func TestRandomWeeksAgreeWithAModel(t *testing.T) {
	ids, accounts := []string{"c1", "c2", "c3"}, []string{"A1", "B1", "C1", "D1"}
	for seed := range int64(150) {
		random, w := rand.New(rand.NewSource(seed)), newWorld(t)
		b := paperBooks{closed: map[string]bool{}, received: map[string]money.Cents{}, unpaid: map[string]money.Cents{}, slips: map[string][]*slip{}}
		for run := range 20 {
			at := fmt.Sprintf("seed %d, run %d", seed, run)
			for range 3 {
				id, amount := ids[random.Intn(3)], []money.Cents{-300, 1, 500, 999, 1000, 2000}[random.Intn(6)]
				w.earn(id, amount)
				b.unpaid[id] += amount
			}
			w.couriers.Put(courier.Courier{ID: ids[random.Intn(3)], Account: accounts[random.Intn(4)], Suspended: random.Intn(5) == 0})
			account := accounts[random.Intn(4)]
			b.closed[account] = random.Intn(3) == 0
			w.bank.SetClosed(account, b.closed[account])
			b.script, b.report = nil, payout.Report{}
			for range random.Intn(10) {
				b.script = append(b.script, []bank.Trouble{bank.Fine, bank.Down, bank.Down, bank.Down, bank.RequestLost, bank.ReplyLost}[random.Intn(6)])
			}

			got := w.run([]int{0, 6, 24}[random.Intn(3)], b.script...)
			for _, c := range w.couriers.All() {
				b.pay(c)
			}
			if want := b.report; got.Paid != want.Paid || got.Pending != want.Pending || got.Cancelled != want.Cancelled || got.Sent != want.Sent {
				t.Fatalf("%s: the report is %v, want %v", at, got, want)
			}
			for _, account := range accounts {
				if got := w.bank.Received(account); got != b.received[account] {
					t.Fatalf("%s: %s received %s, want %s", at, account, got, b.received[account])
				}
			}
			same := func(p payout.Payout, s *slip) bool {
				return p.Account == s.account && p.Gross == s.gross && p.Status == s.status
			}
			for _, id := range ids {
				if got := w.store.ForCourier(id); !slices.EqualFunc(got, b.slips[id], same) || w.ledger.Unpaid(id) != b.unpaid[id] {
					t.Fatalf("%s: %s has %s unpaid, and the payouts %+v", at, id, w.ledger.Unpaid(id), got)
				}
			}
		}
	}
}
