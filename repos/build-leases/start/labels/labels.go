// Package labels matches what a job asks for with what an agent offers.
package labels

import (
	"fmt"
	"slices"
	"strings"
)

// Set is what an agent says about itself, such as os=linux.
type Set map[string]string

type term struct {
	key     string
	values  []string // any will do; none means that the key need only be present
	negated bool
}

// Selector is a list of terms, all of which must hold. The zero value fits every agent.
type Selector struct {
	terms []term
}

// Parse reads terms parted by spaces: gpu, !spot, os=linux|bsd, arch!=arm64.
func Parse(text string) (Selector, error) {
	var s Selector
	for _, word := range strings.Fields(text) {
		t, ok := parseTerm(word)
		if !ok {
			return Selector{}, fmt.Errorf("labels: cannot read %q", word)
		}
		s.terms = append(s.terms, t)
	}
	return s, nil
}

func parseTerm(word string) (term, bool) {
	var t term
	if key, values, compares := strings.Cut(word, "="); compares {
		t.key, t.negated = strings.CutSuffix(key, "!")
		t.values = strings.Split(values, "|")
	} else {
		t.key, t.negated = strings.CutPrefix(word, "!")
	}
	return t, t.key != "" && !strings.Contains(t.key, "!") && !slices.Contains(t.values, "")
}

// Fits reports whether an agent with these labels may run the job.
func (s Selector) Fits(set Set) bool {
	for _, t := range s.terms {
		value, holds := set[t.key]
		if len(t.values) > 0 {
			holds = holds && slices.Contains(t.values, value)
		}
		if holds == t.negated {
			return false
		}
	}
	return true
}
