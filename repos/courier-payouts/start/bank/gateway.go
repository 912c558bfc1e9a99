// Package bank is our side of the bank's transfer API.
package bank

import (
	"errors"

	"payouts/money"
)

// Errors from a Gateway wrap one of these.
var (
	// ErrTimeout: no answer came. The bank may or may not have acted.
	ErrTimeout = errors.New("bank: timed out")
	// ErrUnavailable: this call was turned away before the bank read it.
	ErrUnavailable = errors.New("bank: unavailable")
	// ErrDeclined: no money has moved under this key, and none will.
	ErrDeclined = errors.New("bank: declined")
	// ErrKeyConflict: the key belongs to a transfer with other details.
	ErrKeyConflict = errors.New("bank: key already used")
)

type Transfer struct {
	Key     string
	Account string
	Amount  money.Cents
	Memo    string
}

type Receipt struct {
	Reference string
}

type Gateway interface {
	Send(Transfer) (Receipt, error)
}
