package bench

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/rffbank/rffbank/bank"
)

// track is a loop of rows that a bank goes round, with a row of output for each.
type track struct {
	bank           *bank.Bank
	filters, block int
	in, out        []float32
	source         *source
	signal         Signal
	// period is the number of rows, a multiple of block. at is the next to be stepped.
	period, at int
	warm       bool
}

func newTrack(b *bank.Bank, p Point, signal Signal) (*track, error) {
	// A wide bank gets a shorter loop, so that the buffers do not outgrow it.
	rows := min(max(1<<24/p.Filters, warmRows), 4*warmRows)
	t := &track{bank: b, filters: p.Filters, block: p.Block, signal: signal, period: roundUp(rows, p.Block)}
	var err error
	if t.in, err = b.NewBuffer(t.period * p.Filters); err != nil {
		return nil, err
	}
	if t.out, err = b.NewBuffer(len(t.in)); err != nil {
		return nil, err
	}
	t.source = newSource(p.Filters, t.period)
	t.source.fill(t.in, Live)
	return t, nil
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// warmUp trains the bank, ending with a block of the size to be timed, and returns what it has gained.
func (t *track) warmUp(ctx context.Context, lags int) (gain float64, err error) {
	if err := t.bank.Calibrate(t.in[:calibrationRows*t.filters]); err != nil {
		return 0, err
	}
	for _, rows := range []int{roundUp(warmRows, t.block) - t.block, t.block} {
		if _, err := t.step(ctx, rows); err != nil {
			return 0, err
		}
	}
	t.warm = true
	return t.checkLearned(judgedRows, lags)
}

// step passes the next rows through the bank, and returns how long the bank took.
func (t *track) step(ctx context.Context, rows int) (time.Duration, error) {
	from, to := t.at*t.filters, (t.at+rows)*t.filters
	if t.warm && t.signal != Live {
		t.source.fill(t.in[from:to], t.signal)
	}
	t.at = (t.at + rows) % t.period
	start := time.Now()
	err := t.bank.Step(ctx, t.in[from:to], t.out[from:to])
	return time.Since(start), err
}

func (t *track) spoilOutput() {
	for i := range t.out {
		t.out[i] = float32(math.NaN())
	}
}

// back returns the row of a buffer that was stepped n rows ago, the latest being 1.
func (t *track) back(buffer []float32, n int) []float32 {
	return buffer[(t.at-n+t.period)%t.period*t.filters:][:t.filters]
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
	// leastGain is in dB.
	leastGain = 3
)

// checkLearned returns the gain of the worst group of filters over the better of two predictions that need
// no learning: zero, and the last sample.
func (t *track) checkLearned(rows, lags int) (float64, error) {
	worst, least := math.Inf(1), float64(leastGain)
	if lags == 1 {
		// One sample does not tell a rising wave from a falling one, so there is little to gain.
		least = -leastGain
	}
	groups := max(t.filters/judgedFilters, 1)
	for g := range groups {
		var ours, zero, repeat float64
		first, last := g*t.filters/groups, (g+1)*t.filters/groups-1
		for n := 1; n <= rows; n++ {
			in, before, out := t.back(t.in, n), t.back(t.in, n+1), t.back(t.out, n)
			for i := first; i <= last; i++ {
				d, e, change := float64(in[i]), float64(in[i]-out[i]), float64(in[i]-before[i])
				ours, zero, repeat = ours+e*e, zero+d*d, repeat+change*change
			}
		}
		gain := 10 * math.Log10(min(zero, repeat)/ours)
		if !(gain >= least) {
			return 0, fmt.Errorf("filters %d to %d have not learned: they gain %.1f dB and should gain %g, so no speed is reported",
				first, last, gain, least)
		}
		worst = min(worst, gain)
	}
	return worst, nil
}
