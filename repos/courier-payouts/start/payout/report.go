package payout

import (
	"fmt"
	"strings"

	"payouts/money"
)

// Report is what operations sees after a run.
type Report struct {
	Paid      int
	Pending   int
	Cancelled int
	Sent      money.Cents // net total of the paid payouts
	Errors    []error
}

func (r *Report) count(p Payout) {
	switch p.Status {
	case Paid:
		r.Paid++
		r.Sent += p.Net()
	case Pending:
		r.Pending++
	case Cancelled:
		r.Cancelled++
	}
}

func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d paid (%s), %d pending, %d cancelled", r.Paid, r.Sent, r.Pending, r.Cancelled)
	for _, err := range r.Errors {
		fmt.Fprintf(&b, "\n  %v", err)
	}
	return b.String()
}
