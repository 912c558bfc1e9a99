// Package policy decides which snapshots of a dataset are worth keeping.
package policy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

var ErrInvalid = errors.New("invalid policy")

// Policy says how many snapshots each rule keeps.
type Policy struct {
	Last, Daily, Weekly, Monthly, Yearly int
}

type field struct {
	name  string
	count *int
}

func (p *Policy) fields() []field {
	return []field{{"last", &p.Last}, {"daily", &p.Daily}, {"weekly", &p.Weekly}, {"monthly", &p.Monthly}, {"yearly", &p.Yearly}}
}

// Parse reads rules parted by spaces, such as "last=3 weekly=4". It needs at least one.
func Parse(text string) (Policy, error) {
	var p Policy
	unset := map[string]*int{}
	for _, f := range p.fields() {
		unset[f.name] = f.count
	}
	for _, rule := range strings.Fields(text) {
		name, number, _ := strings.Cut(rule, "=")
		count, known := unset[name]
		if !known {
			return Policy{}, fmt.Errorf("%w: %q is unknown or repeated", ErrInvalid, name)
		}
		n, err := strconv.Atoi(number)
		if err != nil || n < 1 {
			return Policy{}, fmt.Errorf("%w: %q needs a positive number", ErrInvalid, name)
		}
		*count = n
		delete(unset, name)
	}
	if p == (Policy{}) {
		return Policy{}, fmt.Errorf("%w: no rules", ErrInvalid)
	}
	return p, nil
}

func (p Policy) String() string {
	var rules []string
	for _, f := range p.fields() {
		if *f.count > 0 {
			rules = append(rules, fmt.Sprintf("%s=%d", f.name, *f.count))
		}
	}
	return strings.Join(rules, " ")
}
