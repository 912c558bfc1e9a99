package label

import (
	"fmt"
	"slices"
	"strings"
)

type condition struct {
	key      string
	patterns []string
	negated  bool
}

// Selector picks series of one metric.
type Selector struct {
	metric     string
	conditions []condition
}

// ParseSelector reads a metric and conditions, as in "requests,service=cart|checkout,shop!=test*".
// A star at the end of a value stands for any ending.
func ParseSelector(text string) (Selector, error) {
	parts := strings.Split(text, ",")
	s := Selector{metric: parts[0]}
	if !word(s.metric) {
		return Selector{}, fmt.Errorf("%w: metric %q", ErrSyntax, s.metric)
	}
	for _, part := range parts[1:] {
		key, values, _ := strings.Cut(part, "=")
		c := condition{patterns: strings.Split(values, "|")}
		c.key, c.negated = strings.CutSuffix(key, "!")
		if !word(c.key) || slices.ContainsFunc(c.patterns, badPattern) {
			return Selector{}, fmt.Errorf("%w: condition %q", ErrSyntax, part)
		}
		s.conditions = append(s.conditions, c)
	}
	return s, nil
}

func badPattern(pattern string) bool {
	return pattern != "*" && !word(strings.TrimSuffix(pattern, "*"))
}

// Picks reports whether the series meets every condition. A label that it lacks matches no pattern.
func (s Selector) Picks(name Name) bool {
	if name.Metric != s.metric {
		return false
	}
	for _, c := range s.conditions {
		value, present := name.Labels[c.key]
		matches := present && slices.ContainsFunc(c.patterns, func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return value == pattern || open && strings.HasPrefix(value, prefix)
		})
		if matches == c.negated {
			return false
		}
	}
	return true
}
