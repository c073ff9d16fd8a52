package bench

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"slices"

	"github.com/rffbank/rffbank/cmd/gpubench/internal/chart"
)

var blockColours = []color.Color{chart.Vermilion, chart.Green, chart.Blue, chart.Orange, chart.Purple, chart.Sky}

// SaveChart draws speed against features as a PNG file, with a panel for each number of filters and a line
// for each block.
func (s Sweep) SaveChart(path string) error {
	if len(s.Results) == 0 {
		return errors.New("there is no result to draw")
	}
	results := slices.SortedFunc(slices.Values(s.Results), func(a, b Result) int { return cmp.Compare(a.Features, b.Features) })
	first := results[0]
	c := chart.Chart{Title: fmt.Sprintf("Steps a second of %s, host to host, on %s", first.Algorithm, first.Hardware)}
	if first.Simulated {
		c.Title = meaningless
	}
	x := chart.Axis{Label: "features", Log: true}
	for _, m := range distinct(results, func(r Result) int { return r.Features }) {
		x.Ticks = append(x.Ticks, float64(m))
	}
	for _, filters := range distinct(results, func(r Result) int { return r.Filters }) {
		p := chart.Panel{X: x, Y: chart.Axis{Label: fmt.Sprintf("%d filters", filters), Log: true}}
		for k, block := range distinct(results, func(r Result) int { return r.Block }) {
			speed := chart.Series{Name: fmt.Sprint("block of ", block), Colour: blockColours[k%len(blockColours)], Dots: true}
			roofline := chart.Series{Colour: speed.Colour, Dashed: true}
			for _, r := range results {
				if r.Filters != filters || r.Block != block {
					continue
				}
				if speed.Add(float64(r.Features), r.StepsPerSecond); r.Roofline != nil {
					roofline.Add(float64(r.Features), r.Roofline.StepsPerSecond)
				}
			}
			p.Series = append(p.Series, speed, roofline)
		}
		if first.Roofline != nil {
			p.Series = append(p.Series, chart.Series{Name: "roofline", Colour: chart.Black, Dashed: true})
		}
		c.Panels = append(c.Panels, p)
	}
	return c.Save(path)
}

// distinct returns the values of a field, in order.
func distinct(results []Result, field func(Result) int) (values []int) {
	for _, r := range results {
		values = append(values, field(r))
	}
	slices.Sort(values)
	return slices.Compact(values)
}
