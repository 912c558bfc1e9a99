// Package ledger records what couriers earn and which payout covers it.
package ledger

import (
	"errors"

	"payouts/money"
)

var ErrEventChanged = errors.New("ledger: event repeated with different details")

// Earning is a delivery fee, a tip or a correction.
type Earning struct {
	EventID   string
	CourierID string
	Amount    money.Cents
}

type entry struct {
	Earning
	payoutID string
}

type Ledger struct {
	entries []*entry
	byEvent map[string]*entry
}

func New() *Ledger {
	return &Ledger{byEvent: map[string]*entry{}}
}

// Record books an event from the order system.
func (l *Ledger) Record(e Earning) error {
	if known, ok := l.byEvent[e.EventID]; ok {
		if known.Earning != e {
			return ErrEventChanged
		}
		return nil
	}
	added := &entry{Earning: e}
	l.entries = append(l.entries, added)
	l.byEvent[e.EventID] = added
	return nil
}

// Unpaid totals the courier's earnings that no payout covers.
func (l *Ledger) Unpaid(courierID string) money.Cents {
	var total money.Cents
	for _, e := range l.entries {
		if e.CourierID == courierID && e.payoutID == "" {
			total += e.Amount
		}
	}
	return total
}

// Reserve gives all of the courier's unpaid earnings to a payout.
func (l *Ledger) Reserve(courierID, payoutID string) {
	for _, e := range l.entries {
		if e.CourierID == courierID && e.payoutID == "" {
			e.payoutID = payoutID
		}
	}
}

// Release makes a payout's earnings unpaid again.
func (l *Ledger) Release(payoutID string) {
	for _, e := range l.entries {
		if e.payoutID == payoutID {
			e.payoutID = ""
		}
	}
}
