// Package label names series, and picks them by name.
package label

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

var ErrSyntax = errors.New("label: bad syntax")

// Name is a metric and its labels, written as in "requests,service=checkout,shop=12".
type Name struct {
	Metric string
	Labels map[string]string
}

// ParseName accepts the labels in any order.
func ParseName(text string) (Name, error) {
	parts := strings.Split(text, ",")
	name := Name{Metric: parts[0], Labels: map[string]string{}}
	if !word(name.Metric) {
		return Name{}, fmt.Errorf("%w: metric %q", ErrSyntax, name.Metric)
	}
	for _, part := range parts[1:] {
		key, value, _ := strings.Cut(part, "=")
		if _, repeated := name.Labels[key]; repeated || !word(key) || !word(value) {
			return Name{}, fmt.Errorf("%w: label %q", ErrSyntax, part)
		}
		name.Labels[key] = value
	}
	return name, nil
}

// String has the labels in order, so that one series has one spelling.
func (n Name) String() string {
	var b strings.Builder
	b.WriteString(n.Metric)
	for _, key := range slices.Sorted(maps.Keys(n.Labels)) {
		b.WriteString("," + key + "=" + n.Labels[key])
	}
	return b.String()
}

// Only returns the name with no labels but the given ones.
func (n Name) Only(keys []string) Name {
	kept := maps.Clone(n.Labels)
	maps.DeleteFunc(kept, func(key, _ string) bool { return !slices.Contains(keys, key) })
	return Name{Metric: n.Metric, Labels: kept}
}

func word(text string) bool {
	return text != "" && !strings.ContainsAny(text, ",=!|* \t")
}
