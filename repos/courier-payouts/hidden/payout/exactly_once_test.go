package payout_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"payouts/bank"
	"payouts/courier"
	"payouts/ledger"
	"payouts/money"
	"payouts/payout"
)

var (
	repliesLost  = []bank.Trouble{bank.ReplyLost, bank.ReplyLost, bank.ReplyLost}
	requestsLost = []bank.Trouble{bank.RequestLost, bank.RequestLost, bank.RequestLost}
	outage       = []bank.Trouble{bank.Down, bank.Down, bank.Down}
)

// owed is a world in which c1 has earned 20.00, and so is due 19.75.
func owed(t *testing.T) *world {
	w := newWorld(t)
	w.earn("c1", 2000)
	return w
}

func (w *world) unpaid(want money.Cents) {
	w.t.Helper()
	if got := w.ledger.Unpaid("c1"); got != want {
		w.t.Fatalf("unpaid earnings are %s, want %s", got, want)
	}
}

func (w *world) calls(want int) {
	w.t.Helper()
	if w.bank.Calls != want {
		w.t.Fatalf("the bank had %d calls, want %d", w.bank.Calls, want)
	}
}

func TestPendingForDaysIsPaidOnce(t *testing.T) {
	w := owed(t)
	for range 4 {
		w.run(24, repliesLost...)
		w.books("c1", payout.Pending)
	}
	w.run(24)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
	if got := w.store.ForCourier("c1")[0].Reference; got != "TX00001" {
		t.Fatalf("reference is %q", got)
	}
}

func TestLostRequestsArePaidByTheNextRun(t *testing.T) {
	w := owed(t)
	w.run(0, requestsLost...)
	w.received("A1", 0)
	w.run(1)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
}

func TestTwoRunsInADayWithDifferentAmounts(t *testing.T) {
	w := owed(t)
	w.run(0)
	w.earn("c1", 3000)
	if report := w.run(8); len(report.Errors) != 0 {
		t.Fatal(report)
	}
	w.received("A1", 1975+2975)
	w.books("c1", payout.Paid, payout.Paid)
}

func TestTwoRunsInADayWithTheSameAmount(t *testing.T) {
	w := owed(t)
	w.run(0)
	w.earn("c1", 2000)
	w.run(8)
	w.received("A1", 2*1975)
	w.books("c1", payout.Paid, payout.Paid)
}

func TestTwoRunsAtTheSameClockReading(t *testing.T) {
	w := owed(t)
	w.run(0)
	w.earn("c1", 2000)
	w.run(0)
	w.received("A1", 2*1975)
}

func TestDeclinedEarningsArePaidOnceTheAccountReopens(t *testing.T) {
	w := owed(t)
	w.bank.SetClosed("A1", true)
	w.run(0)
	w.calls(1)
	w.unpaid(2000)
	w.bank.SetClosed("A1", false)
	w.run(1)
	w.received("A1", 1975)
	w.books("c1", payout.Cancelled, payout.Paid)
}

func TestTimeoutThenOutageStaysPending(t *testing.T) {
	w := owed(t)
	report := w.run(0, bank.ReplyLost, bank.Down, bank.Down)
	w.books("c1", payout.Pending)
	w.unpaid(0)
	if report.Pending != 1 || report.Cancelled != 0 {
		t.Fatal(report)
	}
	w.run(24)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
}

func TestEveryMixOfThreeFailedTries(t *testing.T) {
	troubles := []bank.Trouble{bank.Down, bank.RequestLost, bank.ReplyLost}
	for n := range 27 {
		script := []bank.Trouble{troubles[n/9], troubles[n/3%3], troubles[n%3]}
		t.Run(fmt.Sprintf("%d%d%d", script[0], script[1], script[2]), func(t *testing.T) {
			w := owed(t)
			w.run(0, script...)
			w.calls(3)
			if slices.Equal(script, outage) {
				w.books("c1", payout.Cancelled)
			} else {
				w.books("c1", payout.Pending)
			}
			w.run(24)
			w.received("A1", 1975)
			w.unpaid(0)
		})
	}
}

func TestOutageInALaterRunStaysPending(t *testing.T) {
	w := owed(t)
	w.run(0, repliesLost...)
	w.run(24, outage...)
	w.books("c1", payout.Pending)
	w.run(24)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
}

func TestOutageFromTheStartCancels(t *testing.T) {
	w := owed(t)
	w.run(0, outage...)
	w.books("c1", payout.Cancelled)
	w.unpaid(2000)
	w.couriers.Put(courier.Courier{ID: "c1", Account: "B1"})
	w.run(1)
	w.received("A1", 0)
	w.received("B1", 1975)
}

func TestThirdTryCanSucceed(t *testing.T) {
	w := owed(t)
	w.run(0, bank.ReplyLost, bank.Down)
	w.calls(3)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
}

func TestDeclineAfterATimeoutCancels(t *testing.T) {
	w := owed(t)
	w.bank.SetClosed("A1", true)
	w.run(0, bank.ReplyLost)
	w.calls(2)
	w.books("c1", payout.Cancelled)
	w.unpaid(2000)
}

func TestNewDetailsAfterTheMoneyMoved(t *testing.T) {
	w := owed(t)
	w.run(0, repliesLost...)
	w.couriers.Put(courier.Courier{ID: "c1", Account: "B1"})
	w.run(24)
	w.received("A1", 1975)
	w.received("B1", 0)
	w.books("c1", payout.Paid)
	if got := w.store.ForCourier("c1")[0].Account; got != "A1" {
		t.Fatalf("the books say it went to %q", got)
	}
}

func TestNewDetailsApplyOnlyToLaterPayouts(t *testing.T) {
	w := owed(t)
	w.run(0, requestsLost...)
	w.couriers.Put(courier.Courier{ID: "c1", Account: "B1"})
	w.earn("c1", 3000)
	w.run(24)
	w.received("A1", 1975)
	w.received("B1", 2975)
	w.books("c1", payout.Paid, payout.Paid)
}

func TestDeclinedPendingPayoutIsReplacedInTheSameRun(t *testing.T) {
	w := owed(t)
	w.run(0, requestsLost...)
	w.bank.SetClosed("A1", true)
	w.couriers.Put(courier.Courier{ID: "c1", Account: "B1"})
	w.earn("c1", 500)
	w.run(24)
	w.received("B1", 2475)
	w.books("c1", payout.Cancelled, payout.Paid)
}

func TestNoNewPayoutWhileOneIsPending(t *testing.T) {
	w := owed(t)
	w.run(0, repliesLost...)
	w.earn("c1", 2000)
	w.run(24, repliesLost...)
	w.books("c1", payout.Pending)
	w.unpaid(2000)
	w.run(24)
	w.received("A1", 2*1975)
	w.books("c1", payout.Paid, payout.Paid)
}

func TestSuspendedCourierOnlyHasThePendingPayoutSettled(t *testing.T) {
	w := owed(t)
	w.run(0, repliesLost...)
	w.couriers.Put(courier.Courier{ID: "c1", Account: "A1", Suspended: true})
	w.earn("c1", 3000)
	w.run(24)
	w.received("A1", 1975)
	w.books("c1", payout.Paid)
	w.unpaid(3000)
}

func TestOneCouriersTroubleDoesNotAffectTheNext(t *testing.T) {
	w := owed(t)
	for _, id := range []string{"c2", "c3"} {
		w.couriers.Put(courier.Courier{ID: id, Account: "SHARED"})
		w.earn(id, 2000)
	}
	report := w.run(0, slices.Concat(repliesLost, outage)...)
	w.books("c1", payout.Pending)
	w.books("c2", payout.Cancelled)
	w.books("c3", payout.Paid)
	if report.Paid != 1 || report.Pending != 1 || report.Cancelled != 1 || report.Sent != 1975 || len(report.Errors) != 2 {
		t.Fatal(report)
	}
	w.run(1)
	w.received("A1", 1975)
	w.received("SHARED", 2*1975)
}

func TestMinimumCountsCorrections(t *testing.T) {
	w := owed(t)
	w.earn("c1", -1001)
	w.run(0)
	w.books("c1")
	w.earn("c1", 1)
	w.run(1)
	w.received("A1", 975)
}

func TestRepeatedEventCountsOnce(t *testing.T) {
	w := newWorld(t)
	event := ledger.Earning{EventID: "e", CourierID: "c1", Amount: 2000}
	for range 2 {
		if err := errors.Join(w.ledger.Record(event), w.ledger.Record(event)); err != nil {
			t.Fatal(err)
		}
		w.run(24)
	}
	w.received("A1", 1975)
	event.Amount++
	if err := w.ledger.Record(event); !errors.Is(err, ledger.ErrEventChanged) {
		t.Fatalf("got %v", err)
	}
}
