// Package quota limits how fast each customer may call the API.
package quota

import (
	"errors"
	"time"
)

var (
	ErrUnknownCustomer = errors.New("quota: unknown customer")
	ErrBadCost         = errors.New("quota: cost outside the plan's range")
)

// Plan is what a customer pays for. Both fields are positive.
type Plan struct {
	Burst    int
	Interval time.Duration
}

// Decision is the answer to one request.
type Decision struct {
	Allowed    bool
	Remaining  int
	RetryAfter int // seconds
}
