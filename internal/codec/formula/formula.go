// Package formula is a trained filter as plain numbers, in the form that docs/reference.md describes.
package formula

import (
	"math"

	"gonum.org/v1/gonum/floats"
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

// Slopes returns the derivative of the sum of the terms by each element of x.
func (p *Part) Slopes(x []float64) []float64 {
	slopes := append([]float64(nil), p.Linear...)
	for _, c := range p.Cosines {
		angle := 2 * math.Pi * (floats.Dot(c.Frequency, x) + c.Phase)
		floats.AddScaled(slopes, -2*math.Pi*c.Weight*math.Sin(angle), c.Frequency)
	}
	for _, k := range p.Kernels {
		distance := floats.Distance(x, k.At, 2) / k.Width
		pull := k.Weight * math.Exp(-distance*distance/2) / (k.Width * k.Width)
		floats.AddScaled(slopes, pull, k.At)
		floats.AddScaled(slopes, -pull, x)
	}
	return slopes
}
