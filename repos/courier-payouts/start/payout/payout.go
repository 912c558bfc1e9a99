// Package payout turns unpaid earnings into bank transfers.
package payout

import (
	"time"

	"payouts/money"
)

const (
	Minimum money.Cents = 1000
	Fee     money.Cents = 25
)

type Status string

const (
	Pending   Status = "pending"
	Paid      Status = "paid"
	Cancelled Status = "cancelled"
)

type Payout struct {
	ID        string
	CourierID string
	Account   string
	Gross     money.Cents
	Status    Status
	OpenedAt  time.Time
	SentAt    time.Time // when the latest run sent it
	Runs      int       // how many runs have sent it
	Reference string    // the bank's, once paid
}

// Net is what the courier receives.
func (p Payout) Net() money.Cents {
	return p.Gross - Fee
}
