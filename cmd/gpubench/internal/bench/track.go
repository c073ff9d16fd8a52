package bench

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/engine/scalar"
)

// track is a loop of rows that a bank goes round, with a row of output for each.
type track struct {
	task
	bank *bank.Bank
	// A row of in has a sample for each channel, and a row of out one for each filter.
	channels, filters, block int
	// want is what the output should be, in rows like those of in.
	in, out, want []float32
	source        *source
	signal        Signal
	// period is the number of rows, a multiple of block. at is the next to be stepped.
	period, at int
	warm       bool
	// leastGain is what the filters must gain, and warmGain what they had gained after the warm-up. Both are in dB.
	leastGain, warmGain float64
}

func newTrack(b *bank.Bank, k task, block int, signal Signal) (*track, error) {
	config := b.Config()
	t := &track{task: k, bank: b, channels: config.Channels, filters: len(config.Filters), block: block, signal: signal, leastGain: usualGain}
	if config.Filters[0].Lags == 1 {
		// One sample does not tell a rising wave from a falling one, so there is little to gain.
		t.leastGain = -usualGain
	}
	// A wide bank gets a shorter loop, so that the buffers do not outgrow it.
	t.period = scalar.RoundUp(min(max(1<<24/t.filters, warmRows), 4*warmRows), block)
	var err error
	if t.in, err = b.NewBuffer(t.period * t.channels); err != nil {
		return nil, err
	}
	if t.out, err = b.NewBuffer(t.period * t.filters); err != nil {
		return nil, err
	}
	t.source = newSource(t.channels, t.period)
	t.source.fill(t.in, Live)
	t.want = t.in
	if k.spoil != nil {
		t.want = slices.Clone(t.in)
		k.spoil(t)
	}
	return t, nil
}

// warmUp trains the bank, ending with a block of the size to be timed.
func (t *track) warmUp(ctx context.Context) (err error) {
	if err := t.bank.Calibrate(t.in[:calibrationRows*t.channels]); err != nil {
		return err
	}
	for _, rows := range []int{scalar.RoundUp(warmRows, t.block) - t.block, t.block} {
		if _, err := t.step(ctx, rows); err != nil {
			return err
		}
	}
	t.warm = true
	t.warmGain, err = t.checkLearned(judgedRows)
	return err
}

// step passes the next rows through the bank, and returns how long the bank took.
func (t *track) step(ctx context.Context, rows int) (time.Duration, error) {
	in, out := t.in[t.at*t.channels:][:rows*t.channels], t.out[t.at*t.filters:][:rows*t.filters]
	if t.warm && t.signal != Live {
		t.source.fill(in, t.signal)
	}
	t.at = (t.at + rows) % t.period
	start := time.Now()
	err := t.bank.Step(ctx, in, out)
	return time.Since(start), err
}

func (t *track) spoilOutput() {
	for i := range t.out {
		t.out[i] = float32(math.NaN())
	}
}

// back returns the row of a buffer that was stepped n rows ago, the latest being 1.
func (t *track) back(buffer []float32, n int) []float32 {
	width := len(buffer) / t.period
	return buffer[(t.at-n+t.period)%t.period*width:][:width]
}

// checkFinite looks at as many of the latest rows as the loop still holds.
func (t *track) checkFinite(rows int) error {
	for n := 1; n <= min(rows, t.period); n++ {
		for i, y := range t.back(t.out, n) {
			if !(math.Abs(float64(y)) <= math.MaxFloat32) {
				return fmt.Errorf("filter %d gave %v, so no speed is reported", i, y)
			}
		}
	}
	return nil
}

const (
	// judgedRows is how many of the latest rows show whether filters have learned.
	judgedRows = 64
	// Filters are judged in groups, so that a part of the bank cannot hide behind the rest.
	judgedFilters = 256
	// usualGain is in dB.
	usualGain = 3
)

// checkLearned returns the gain of the worst group of filters over the better of two outputs that need
// no learning: zero, and the task's own.
func (t *track) checkLearned(rows int) (float64, error) {
	worst := math.Inf(1)
	groups := max(t.filters/judgedFilters, 1)
	for g := range groups {
		var ours, zero, unlearned float64
		first, last := g*t.filters/groups, (g+1)*t.filters/groups-1
		for n := 1; n <= rows; n++ {
			in, out, want, before := t.back(t.in, n), t.back(t.out, n), t.back(t.want, n), t.back(t.want, n+1)
			for i := first; i <= last; i++ {
				ours += square(want[i] - out[i])
				zero += square(want[i])
				unlearned += square(want[i] - t.unlearned(in[i], before[i]))
			}
		}
		gain := 10 * math.Log10((1-t.untouched)*min(zero, unlearned)/ours)
		if !(gain >= t.leastGain) {
			return 0, fmt.Errorf("filters %d to %d have not learned: they gain %.1f dB and should gain %g, so no speed is reported",
				first, last, gain, t.leastGain)
		}
		worst = min(worst, gain)
	}
	return worst, nil
}

func square(v float32) float64 { return float64(v) * float64(v) }
