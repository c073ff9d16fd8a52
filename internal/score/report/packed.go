package report

import (
	"math"

	"github.com/rffbank/rffbank/internal/score/summary"
)

// packed is a series quantised to a little more than a screen can show. Value i is
// Low + Step·(code − 1), where code is Size little-endian bytes, and code 0 is a missing value.
type packed struct {
	Low   float64 `json:"l"`
	Step  float64 `json:"s"`
	Size  int     `json:"n"`
	Codes []byte  `json:"c"`
}

func pack(values []float64, size int) packed {
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if summary.Finite(v) {
			low, high = min(low, v), max(high, v)
		}
	}
	p := packed{Size: size, Codes: make([]byte, size*len(values))}
	if low > high {
		return p
	}
	p.Low, p.Step = low, (high-low)/float64(int(1)<<(8*size)-2)
	for i, v := range values {
		if !summary.Finite(v) {
			continue
		}
		code := 1
		if p.Step > 0 {
			code += int(math.Round((v - low) / p.Step))
		}
		for b := range size {
			p.Codes[i*size+b] = byte(code >> (8 * b))
		}
	}
	return p
}
