package paper

import (
	"fmt"
	"image/color"
	"math"
	"path/filepath"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cmd/gpubench/internal/chart"
)

var (
	errorAxis = chart.Axis{Label: "test MSE (dB)"}
	colourOf  = map[bank.Algorithm]color.Color{
		bank.RFFKLMS: chart.Orange, bank.QKRLS: chart.Purple, bank.RFFCG: chart.Vermilion,
		bank.RFFMC: chart.Sky, bank.KRMC: chart.Green, bank.RFFCCG: chart.Blue,
		bank.KLMS: chart.Orange, bank.KRLS: chart.Purple, bank.KCG: chart.Vermilion,
	}
)

type figure struct {
	number, title string
	panels        []chart.Panel
}

// WriteFigures draws the paper's figures as figure1.png and so on, and costs.png, in a directory that exists.
func (r *Results) WriteFigures(dir string) error {
	figures := []figure{lossFigure(), r.gammaFigure(), r.featuresFigure()}
	for _, t := range r.Tables {
		figures = append(figures, t.curvesFigure())
	}
	for _, f := range figures {
		c := chart.Chart{Title: heading("Figure", f.number, f.title), Panels: f.panels}
		if err := c.Save(filepath.Join(dir, "figure"+f.number+".png")); err != nil {
			return err
		}
	}
	return r.costChart().Save(filepath.Join(dir, "costs.png"))
}

func (r *Results) costChart() chart.Chart {
	x := chart.Axis{Label: "samples seen", Log: true}
	for _, p := range r.Costs[0].Points {
		x.Ticks = append(x.Ticks, float64(p.Samples))
	}
	time := chart.Panel{X: x, Y: chart.Axis{Label: "time a step (µs)", Log: true}}
	size := chart.Panel{X: x, Y: chart.Axis{Label: "state (KiB)", Log: true}}
	for _, c := range r.Costs {
		seconds := chart.Series{Name: strings.ToUpper(string(c.Algorithm)), Colour: colourOf[c.Algorithm], Dots: true}
		bytes := chart.Series{Colour: seconds.Colour, Dots: true}
		for _, p := range c.Points {
			seconds.Add(float64(p.Samples), 1e6*p.Seconds)
			bytes.Add(float64(p.Samples), float64(p.Bytes)/1024)
		}
		time.Series, size.Series = append(time.Series, seconds), append(size.Series, bytes)
	}
	return chart.Chart{Title: costHeading, Panels: []chart.Panel{time, size}}
}

func lossFigure() figure {
	p := chart.Panel{X: chart.Axis{Label: "error e"}, Y: chart.Axis{Label: "loss"}}
	add := func(name string, colour color.Color, loss func(e float64) float64) {
		s := chart.Series{Name: name, Colour: colour}
		for k := -200; k <= 200; k++ {
			s.Add(float64(k)/50, loss(float64(k)/50))
		}
		p.Series = append(p.Series, s)
	}
	add("e²", chart.Black, func(e float64) float64 { return e * e })
	for k, gamma := range []float64{0.1, 0.3, 1, 2} {
		add(fmt.Sprint("γ = ", gamma), []color.Color{chart.Vermilion, chart.Blue, chart.Green, chart.Orange}[k],
			func(e float64) float64 { return math.Log1p(e * e / (gamma * gamma)) })
	}
	return figure{"1", "squared error and the Cauchy loss ln(1 + e²/γ²)", []chart.Panel{p}}
}

func (s Sweeps) gammaFigure() figure {
	line := chart.Series{Colour: chart.Blue, Dots: true}
	for _, p := range s.Gammas {
		line.Add(p.Gamma, p.MSE)
	}
	x := chart.Axis{Label: "γ", Log: true, Ticks: []float64{0.01, 0.1, 0.3, 0.5, 1, 2, 4, 6}}
	return figure{"2", gammaTitle, []chart.Panel{{X: x, Y: errorAxis, Series: []chart.Series{line}}}}
}

func (s Sweeps) featuresFigure() figure {
	mse, time := chart.Series{Colour: chart.Blue, Dots: true}, chart.Series{Colour: chart.Vermilion, Dots: true}
	for _, p := range s.Features {
		mse.Add(float64(p.Features), p.MSE)
		time.Add(float64(p.Features), 1000*p.Seconds)
	}
	return figure{"3", featuresTitle, []chart.Panel{
		{Y: errorAxis, Series: []chart.Series{mse}},
		{X: chart.Axis{Label: "features m"}, Y: chart.Axis{Label: "time a run (ms)"}, Series: []chart.Series{time}},
	}}
}

// curvesFigure draws each published level as a dashed line over its phase.
func (t Table) curvesFigure() figure {
	p := chart.Panel{X: chart.Axis{Label: "training samples"}, Y: errorAxis}
	for _, row := range t.Rows {
		curve := chart.Series{Name: printedName(row.Algorithm), Colour: colourOf[row.Algorithm]}
		for k, dB := range row.curve {
			curve.Add(float64((k+1)*testEvery), dB)
		}
		p.Series = append(p.Series, curve)
		for phase, dB := range row.Published.MSE {
			level := chart.Series{Colour: curve.Colour, Dashed: true}
			level.Add(float64(phase*trainRows), dB)
			level.Add(float64((phase+1)*trainRows), dB)
			p.Series = append(p.Series, level)
		}
	}
	p.Series = append(p.Series, chart.Series{Name: "published", Colour: chart.Black, Dashed: true})
	return figure{t.Figure, t.Title, []chart.Panel{p}}
}
