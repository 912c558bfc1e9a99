// Package pipeline reads the file in which a project describes its build:
//
//	job test
//	  run go test ./...
//	job deploy
//	  needs test
//	  on os=linux !spot
//	  group production
//	  run ./deploy.sh
//
// A job can need only jobs that stand above it, so there are no loops.
package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"buildfarm/labels"
)

var ErrInvalid = errors.New("pipeline: invalid")

// Step is a job as the file describes it.
type Step struct {
	Name     string
	Needs    []string
	On       labels.Selector
	Group    string
	Commands []string
}

// Parse returns the steps in the file's order.
func Parse(text string) ([]Step, error) {
	var p parser
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		word, rest, _ := strings.Cut(line, " ")
		if err := p.read(word, strings.TrimSpace(rest)); err != nil {
			return nil, fmt.Errorf("%w: line %d: %v", ErrInvalid, i+1, err)
		}
	}
	if len(p.steps) == 0 {
		return nil, fmt.Errorf("%w: no jobs", ErrInvalid)
	}
	return p.steps, nil
}

// ValidName reports whether a build, a job or a group may have this name.
func ValidName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !('a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' || r == '.')
	})
}

type parser struct {
	steps []Step
}

func (p *parser) index(name string) int {
	return slices.IndexFunc(p.steps, func(s Step) bool { return s.Name == name })
}

func (p *parser) read(word, rest string) (err error) {
	if word == "job" {
		if !ValidName(rest) || p.index(rest) >= 0 {
			return fmt.Errorf("the name %q is bad or taken", rest)
		}
		p.steps = append(p.steps, Step{Name: rest})
		return nil
	}
	if len(p.steps) == 0 {
		return fmt.Errorf("%q before the first job", word)
	}
	step := &p.steps[len(p.steps)-1]
	switch word {
	case "needs":
		for _, name := range strings.Fields(rest) {
			if name == step.Name || p.index(name) < 0 {
				return fmt.Errorf("there is no job %q above", name)
			}
			step.Needs = append(step.Needs, name)
		}
	case "on":
		step.On, err = labels.Parse(rest)
	case "group":
		if !ValidName(rest) {
			return fmt.Errorf("bad group %q", rest)
		}
		step.Group = rest
	case "run":
		step.Commands = append(step.Commands, rest)
	default:
		return fmt.Errorf("unknown word %q", word)
	}
	return err
}
