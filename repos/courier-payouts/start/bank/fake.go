package bank

import (
	"fmt"

	"payouts/money"
)

// Trouble is what happens to one call to a Fake.
type Trouble int

const (
	Fine Trouble = iota
	Down
	RequestLost
	ReplyLost
)

type answer struct {
	transfer Transfer
	receipt  Receipt
	err      error
}

// Fake is an in-memory bank, for tests and staging.
type Fake struct {
	Calls    int
	script   []Trouble
	answers  map[string]answer
	closed   map[string]bool
	balances map[string]money.Cents
}

func NewFake() *Fake {
	return &Fake{
		answers:  map[string]answer{},
		closed:   map[string]bool{},
		balances: map[string]money.Cents{},
	}
}

// Script sets what happens to the next calls. Those after them are Fine.
func (f *Fake) Script(calls ...Trouble) {
	f.script = calls
}

// SetClosed decides whether new transfers to an account are declined.
func (f *Fake) SetClosed(account string, closed bool) {
	f.closed[account] = closed
}

// Received totals the money that has reached an account.
func (f *Fake) Received(account string) money.Cents {
	return f.balances[account]
}

func (f *Fake) Send(t Transfer) (Receipt, error) {
	f.Calls++
	trouble := Fine
	if len(f.script) > 0 {
		trouble, f.script = f.script[0], f.script[1:]
	}
	switch trouble {
	case Down:
		return Receipt{}, fmt.Errorf("status 503: %w", ErrUnavailable)
	case RequestLost:
		return Receipt{}, fmt.Errorf("30s: %w", ErrTimeout)
	case ReplyLost:
		f.process(t)
		return Receipt{}, fmt.Errorf("30s: %w", ErrTimeout)
	}
	return f.process(t)
}

func (f *Fake) process(t Transfer) (Receipt, error) {
	if earlier, ok := f.answers[t.Key]; ok {
		if earlier.transfer != t {
			return Receipt{}, ErrKeyConflict
		}
		return earlier.receipt, earlier.err
	}
	a := answer{transfer: t}
	if f.closed[t.Account] {
		a.err = fmt.Errorf("account closed: %w", ErrDeclined)
	} else {
		f.balances[t.Account] += t.Amount
		a.receipt.Reference = fmt.Sprintf("TX%05d", len(f.answers)+1)
	}
	f.answers[t.Key] = a
	return a.receipt, a.err
}
