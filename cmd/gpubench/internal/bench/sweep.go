package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Sweep is a measurement at each of many points.
type Sweep struct {
	Results  []Result  `json:"results"`
	Failures []Failure `json:"failures"`
}

// Failure is a point that gave no result, such as one too large for the machine.
type Failure struct {
	Point
	Error string `json:"error"`
}

// Grid returns every combination.
func Grid(filters, features, blocks []int) (points []Point) {
	for _, c := range filters {
		for _, m := range features {
			for _, b := range blocks {
				if p := (Point{c, m, b}); !slices.Contains(points, p) {
					points = append(points, p)
				}
			}
		}
	}
	return points
}

// RunSweep measures each point, going on past those that fail. It tells progress of each as it starts.
func RunSweep(ctx context.Context, points []Point, o Options, progress func(string)) (Sweep, error) {
	if len(points) == 0 {
		return Sweep{}, errors.New("a sweep needs at least one value each for filters, features and block")
	}
	for _, p := range points {
		if err := p.check(o); err != nil {
			return Sweep{}, err
		}
	}
	s := Sweep{[]Result{}, []Failure{}}
	for i, p := range points {
		progress(fmt.Sprintf("%d of %d: %v", i+1, len(points), p))
		switch r, err := Run(ctx, p, o); {
		case ctx.Err() != nil:
			return Sweep{}, ctx.Err()
		case err != nil:
			s.Failures = append(s.Failures, Failure{p, err.Error()})
		default:
			s.Results = append(s.Results, r)
		}
	}
	return s, nil
}

// Err is nil if every point gave a result.
func (s Sweep) Err() error {
	if n := len(s.Failures); n > 0 {
		return fmt.Errorf("%d of %d points failed; the first: %s", n, n+len(s.Results), s.Failures[0].Error)
	}
	return nil
}
