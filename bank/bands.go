package bank

import (
	"errors"
	"fmt"
	"math"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/engine/arbiter"
	"github.com/rffbank/rffbank/internal/stage/bands"
)

func (c *Config) checkCoverage() error {
	const least, most = 0.01, 0.9999
	switch {
	case c.Coverage == 0:
		return nil
	case c.Job != Predict:
		return &SettingError{Field: "Coverage", problem: fmt.Sprintf("the %s job takes no $Coverage", c.Job)}
	case !(c.Coverage >= least && c.Coverage <= most):
		return &SettingError{"Coverage", fmt.Sprint(c.Coverage), fmt.Sprintf("it is a share of the samples, from %v to %v", least, most)}
	}
	return nil
}

func (b *Bank) startBands() {
	if b.config.Coverage == 0 {
		return
	}
	b.bandRule, b.bands = bands.NewRule(b.config.Coverage, b.config.Horizon), make([]bands.Band, len(b.wires))
	for i := range b.bands {
		b.bands[i] = b.bandRule.New()
	}
}

// checkErrorResults checks the parts of a block that describe its predictions' errors.
func (b *Bank) checkErrorResults(block *Block) error {
	bounds := block.Lower != nil || block.Upper != nil
	switch {
	case !bounds && block.Deviations == nil && block.ZScores == nil:
		return nil
	case b.config.Job != Predict:
		return fmt.Errorf("the %s job gives no Deviations, ZScores or bounds; only %s does", b.config.Job, Predict)
	case block.FreeRun:
		return errors.New("a FreeRun sees no errors, and so gives no Deviations, ZScores or bounds")
	case bounds && b.bands == nil:
		return errors.New("the bank keeps no bands; give it a Coverage, or leave Lower and Upper nil")
	}
	return nil
}

// judgeErrors fills in the z-scores and bounds of some rows that have been stepped. in is as the backend read it.
func (b *Bank) judgeErrors(rows *Block, in []float32) {
	if b.bands == nil && rows.ZScores == nil {
		return
	}
	delayed := b.spec.Channels - b.config.Channels
	for at := 0; len(in) > 0; in = in[b.spec.Channels:] {
		for i := range b.wires {
			sample := in[delayed+b.wires[i].Target]
			if rows.ZScores != nil {
				rows.ZScores[at] = zScore(sample, rows.Out[at], rows.Deviations[at])
			}
			if b.bands != nil {
				b.stepBand(i, sample, rows, at)
			}
			at++
		}
	}
}

func (b *Bank) stepBand(filter int, sample float32, rows *Block, at int) {
	// An idle filter's output is NaN, and so are its bounds.
	lower, upper := rows.Out[at], rows.Out[at]
	if !math.IsNaN(float64(rows.Out[at])) {
		lower, upper = b.bandRule.Step(&b.bands[filter], sample, rows.Out[at])
	}
	if rows.Lower != nil {
		rows.Lower[at] = lower
	}
	if rows.Upper != nil {
		rows.Upper[at] = upper
	}
}

func zScore(sample, prediction, deviation float32) float32 {
	if sample-sample != 0 {
		return float32(math.NaN())
	}
	z := (float64(sample) - float64(prediction)) / max(float64(deviation), arbiter.Negligible)
	return float32(min(max(z, -arbiter.GreatestScore), arbiter.GreatestScore))
}

func writeBand(out *records.Writer, s *bands.Band) {
	out.Floats(s.Age, s.Fast, s.Slow, s.Multiple)
	widths := make([]float64, len(s.Widths))
	for k := range widths {
		widths[k] = s.Width(k)
	}
	out.Floats(widths...)
}

// readBand takes the coverage that the band was kept for, which is 0 if there was none.
func (b *Bank) readBand(in *records.Reader, filter int, coverage float64) {
	s := b.bandRule.New()
	if coverage > 0 {
		in.Scalars(&s.Age, &s.Fast, &s.Slow, &s.Multiple)
		in.Floats(s.Widths)
	}
	if !s.IsSound() {
		in.Fail("has a band out of range")
	}
	if coverage != b.config.Coverage {
		b.bandRule.Adopt(&s)
	}
	b.bands[filter] = s
}
