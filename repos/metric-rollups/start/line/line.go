// Package line reads what agents send, one reading to a line:
//
//	requests,service=checkout,shop=12 48211 1741000000
//
// The timestamp may be left out, and then means now.
package line

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"metrics/label"
)

var ErrSyntax = errors.New("line: bad syntax")

type Reading struct {
	Name  label.Name
	Value int64
	At    int64
}

// All yields the lines that are neither blank nor comments, with their numbers from 1.
func All(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, line := range strings.Split(text, "\n") {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' && !yield(i+1, line) {
				return
			}
		}
	}
}

// Parse reads one line.
func Parse(line string, now int64) (Reading, error) {
	fields := strings.Fields(line)
	if len(fields) < 2 || len(fields) > 3 {
		return Reading{}, fmt.Errorf("%w: %d fields", ErrSyntax, len(fields))
	}
	name, err := label.ParseName(fields[0])
	if err != nil {
		return Reading{}, err
	}
	r := Reading{Name: name, At: now}
	if r.Value, err = strconv.ParseInt(fields[1], 10, 64); err != nil {
		return Reading{}, fmt.Errorf("%w: value %q", ErrSyntax, fields[1])
	}
	if len(fields) == 3 {
		if r.At, err = strconv.ParseInt(fields[2], 10, 64); err != nil {
			return Reading{}, fmt.Errorf("%w: timestamp %q", ErrSyntax, fields[2])
		}
	}
	return r, nil
}
