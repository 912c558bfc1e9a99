package bank

import (
	"errors"
	"fmt"
	"time"
)

const (
	maxTries   = 3
	firstPause = 2 * time.Second
)

// Retrying is a Gateway that rides out short spells of trouble.
type Retrying struct {
	next  Gateway
	sleep func(time.Duration)
}

func NewRetrying(next Gateway, sleep func(time.Duration)) *Retrying {
	return &Retrying{next: next, sleep: sleep}
}

// Send returns ErrUnavailable only if every try was turned away. If any try
// timed out and none was answered, it returns ErrTimeout: money may have moved.
func (r *Retrying) Send(t Transfer) (Receipt, error) {
	var failure error
	for try := range maxTries {
		if try > 0 {
			r.sleep(firstPause << (try - 1))
		}
		receipt, err := r.next.Send(t)
		if !temporary(err) {
			return receipt, err
		}
		if !errors.Is(failure, ErrTimeout) {
			failure = err
		}
	}
	return Receipt{}, fmt.Errorf("after %d tries: %w", maxTries, failure)
}

func temporary(err error) bool {
	return errors.Is(err, ErrTimeout) || errors.Is(err, ErrUnavailable)
}
