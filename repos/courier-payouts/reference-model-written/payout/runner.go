package payout

import (
	"errors"
	"fmt"
	"time"

	"payouts/bank"
	"payouts/courier"
	"payouts/ledger"
)

type Runner struct {
	couriers *courier.Directory
	ledger   *ledger.Ledger
	store    *Store
	gateway  bank.Gateway
}

// NewRunner builds a runner. It calls sleep to pause between tries.
func NewRunner(d *courier.Directory, l *ledger.Ledger, s *Store, g bank.Gateway, sleep func(time.Duration)) *Runner {
	return &Runner{couriers: d, ledger: l, store: s, gateway: bank.NewRetrying(g, sleep)}
}

// Run pays everyone who is due, and reports on each payout that it sent.
func (r *Runner) Run(now time.Time) Report {
	var report Report
	for _, c := range r.couriers.All() {
		if p, ok := r.store.Pending(c.ID); ok {
			if r.send(p, now, &report) == Pending {
				continue
			}
		}
		if p, ok := r.open(c, now); ok {
			r.send(p, now, &report)
		}
	}
	return report
}

func (r *Runner) open(c courier.Courier, now time.Time) (Payout, bool) {
	gross := r.ledger.Unpaid(c.ID)
	if c.Suspended || gross < Minimum {
		return Payout{}, false
	}
	p := r.store.Add(Payout{CourierID: c.ID, Account: c.Account, Gross: gross, Status: Pending, OpenedAt: now})
	r.ledger.Reserve(c.ID, p.ID)
	return p, true
}

func (r *Runner) send(p Payout, now time.Time, report *Report) Status {
	p.SentAt = now
	p.Runs++
	r.store.Update(p)

	receipt, err := r.gateway.Send(transferFor(p))
	// A payout that an earlier run left pending may already have moved money.
	neverReachedBank := errors.Is(err, bank.ErrUnavailable) && p.Runs == 1
	switch {
	case err == nil:
		p.Status, p.Reference = Paid, receipt.Reference
	case errors.Is(err, bank.ErrDeclined), neverReachedBank:
		p.Status = Cancelled
		r.ledger.Release(p.ID)
	}
	r.store.Update(p)

	if err != nil {
		report.Errors = append(report.Errors, fmt.Errorf("%s: %w", p.ID, err))
	}
	report.count(p)
	return p.Status
}
