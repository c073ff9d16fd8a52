// Package formula is a trained filter as plain numbers, in the form that docs/reference.md describes.
package formula

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// The format's name and version.
const (
	Format  = "rffbank model"
	Version = 1
)

// File is a bank's filters.
type File struct {
	Header
	Filters []Filter `json:"filters"`
}

// Header is what they share.
type Header struct {
	Format  string   `json:"format"`
	Version int      `json:"version"`
	Names   []string `json:"names,omitempty"`
	Delay   int      `json:"delay"`
}

// Filter predicts Offset plus the sum of its parts, each times its share.
type Filter struct {
	Target   int       `json:"target"`
	Offset   float64   `json:"offset"`
	Parts    []Part    `json:"parts"`
	Fallback *Fallback `json:"fallback,omitempty"`
}

// Fallback says when the target's last sample is given in place of the prediction.
type Fallback struct {
	// The two are apart if they differ by more than Distance, and otherwise close.
	Distance  float64 `json:"distance"`
	WhenClose bool    `json:"when_close"`
	WhenApart bool    `json:"when_apart"`
}

// Units take a sample to (sample − Centre)/Scale, or to 0 if Scale is 0.
type Units struct {
	Centre float64 `json:"centre"`
	Scale  float64 `json:"scale"`
}

// Tap is one element of a part's input x.
type Tap struct {
	Channel int `json:"channel"`
	Lag     int `json:"lag"`
	Units
}

// Part is one model, with its target's units.
type Part struct {
	Share float64 `json:"share"`
	Units
	Limit float64 `json:"limit"`
	Taps  []Tap   `json:"taps"`

	Bias    float64   `json:"bias"`
	Linear  []float64 `json:"linear"`
	Cosines []Cosine  `json:"cosines"`
	Kernels []Kernel  `json:"kernels"`
}

// Cosine is the term Weight cos 2π(Frequency·x + Phase).
type Cosine struct {
	Weight    float64   `json:"weight"`
	Frequency []float64 `json:"frequency"`
	Phase     float64   `json:"phase"`
}

// Kernel is the term Weight exp(−|x − At|²/2 Width²).
type Kernel struct {
	Weight float64   `json:"weight"`
	At     []float64 `json:"at"`
	Width  float64   `json:"width"`
}

// Value is the part's prediction, before its share. It takes the sample of each tap, and overwrites those.
func (p *Part) Value(samples []float64) float64 {
	x := samples
	for j, tap := range p.Taps {
		if x[j] -= tap.Centre; tap.Scale == 0 {
			x[j] = 0
		} else {
			x[j] = min(max(x[j]/tap.Scale, -p.Limit), p.Limit)
		}
	}
	y := p.Bias + floats.Dot(p.Linear, x)
	for i := range p.Cosines {
		c := &p.Cosines[i]
		y += c.Weight * cosine(floats.Dot(c.Frequency, x)+c.Phase)
	}
	for _, k := range p.Kernels {
		y += k.value(x)
	}
	if math.IsNaN(y) {
		y = 0
	}
	return p.Centre + p.Scale*min(max(y, -p.Limit), p.Limit)
}

// Terms takes the taps in their units, as Value leaves them. It fills terms with what each weight multiplies: 1 for
// the bias, then each tap, then each cosine. It fills slopes with the derivative of the whole sum by each tap.
func (p *Part) Terms(x, terms, slopes []float64) {
	terms[0] = 1
	copy(terms[1:], x)
	copy(slopes, p.Linear)
	for i := range p.Cosines {
		c := &p.Cosines[i]
		turns := floats.Dot(c.Frequency, x) + c.Phase
		terms[1+len(x)+i] = cosine(turns)
		floats.AddScaled(slopes, 2*math.Pi*c.Weight*cosine(turns+0.25), c.Frequency)
	}
	for _, k := range p.Kernels {
		pull := k.value(x) / (k.Width * k.Width)
		floats.AddScaled(slopes, pull, k.At)
		floats.AddScaled(slopes, -pull, x)
	}
}

func (k *Kernel) value(x []float64) float64 {
	distance := floats.Distance(x, k.At, 2) / k.Width
	return k.Weight * math.Exp(-distance*distance/2)
}

// cosine is cos 2πt, by the polynomial that the backends use. math.Cos would take most of a free run's time.
func cosine(turns float64) float64 {
	t := 0.25 - math.Abs(turns-math.RoundToEven(turns))
	u := t * t
	return t * (backend.Sine1 + u*(backend.Sine3+u*(backend.Sine5+u*(backend.Sine7+u*backend.Sine9))))
}
