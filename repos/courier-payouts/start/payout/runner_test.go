package payout_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"payouts/bank"
	"payouts/courier"
	"payouts/ledger"
	"payouts/money"
	"payouts/payout"
)

type world struct {
	t        *testing.T
	couriers *courier.Directory
	ledger   *ledger.Ledger
	store    *payout.Store
	bank     *bank.Fake
	now      time.Time
	events   int
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, couriers: courier.NewDirectory(), ledger: ledger.New(), store: payout.NewStore(), bank: bank.NewFake()}
	w.now = time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC)
	w.couriers.Put(courier.Courier{ID: "c1", Account: "A1"})
	return w
}

func (w *world) earn(courierID string, amount money.Cents) {
	w.t.Helper()
	w.events++
	if err := w.ledger.Record(ledger.Earning{EventID: fmt.Sprint(w.events), CourierID: courierID, Amount: amount}); err != nil {
		w.t.Fatal(err)
	}
}

// run moves the clock on and starts a run, in a new process as in production.
func (w *world) run(hours int, calls ...bank.Trouble) payout.Report {
	w.now = w.now.Add(time.Duration(hours) * time.Hour)
	w.bank.Script(calls...)
	return payout.NewRunner(w.couriers, w.ledger, w.store, w.bank, func(time.Duration) {}).Run(w.now)
}

func (w *world) received(account string, want money.Cents) {
	w.t.Helper()
	if got := w.bank.Received(account); got != want {
		w.t.Fatalf("%s received %s, want %s", account, got, want)
	}
}

func (w *world) books(courierID string, want ...payout.Status) {
	w.t.Helper()
	var got []payout.Status
	for _, p := range w.store.ForCourier(courierID) {
		got = append(got, p.Status)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("%s has payouts %v, want %v", courierID, got, want)
	}
}

func TestPaysEarningsLessTheFee(t *testing.T) {
	w := newWorld(t)
	w.earn("c1", 1500)
	w.earn("c1", 700)
	w.run(0)
	w.run(24)
	w.received("A1", 2175)
	w.books("c1", payout.Paid)
}

func TestRidesOutOneTimeout(t *testing.T) {
	w := newWorld(t)
	w.earn("c1", 2000)
	w.run(0, bank.ReplyLost)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
}

func TestClosedAccountCancels(t *testing.T) {
	w := newWorld(t)
	w.bank.SetClosed("A1", true)
	w.earn("c1", 2000)
	w.run(0)
	w.books("c1", payout.Cancelled)
}

func TestSlowMondayThenTuesday(t *testing.T) {
	w := newWorld(t)
	w.earn("c1", 2000)
	w.run(0, bank.ReplyLost, bank.ReplyLost, bank.ReplyLost)
	w.books("c1", payout.Pending)
	w.run(24)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
}
