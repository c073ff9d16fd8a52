package hum_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/stage/hum"
	"github.com/rffbank/rffbank/internal/synth"
)

// A hum is a fundamental and a third harmonic of 0.3 times its size.
type mains struct {
	rate, nominal  float64 // Hz
	offset, wander float64 // Hz
	period         float64 // of the wander, in seconds a radian
	size           func(seconds float64) float64
}

func usualHum() mains {
	return mains{rate: 500, nominal: 50, wander: 0.05, period: 5, size: func(float64) float64 { return 3 }}
}

// addTo returns the signal with the hum, whose size is in units of the deviation.
func (h mains) addTo(signal []float64, deviation float64) []float64 {
	mixed := make([]float64, len(signal))
	phase := 1.0
	for i := range mixed {
		seconds := float64(i) / h.rate
		phase += 2 * math.Pi * (h.nominal + h.offset + h.wander*math.Sin(seconds/h.period)) / h.rate
		wave := math.Sin(phase)
		if 3*h.nominal < h.rate/2 {
			wave += 0.3 * math.Sin(3*phase)
		}
		mixed[i] = signal[i] + deviation*h.size(seconds)*wave
	}
	return mixed
}

func newCanceller(t testing.TB, channels int, frequency float64) *hum.Canceller {
	c, err := hum.New(channels, frequency)
	require.NoError(t, err)
	return c
}

func step(c *hum.Canceller, in []float32) []float32 {
	out := make([]float32, len(in))
	c.Step(hum.Block{In: in, Out: out}, 0, 1)
	return out
}

func cancel(t *testing.T, signal []float64, frequency float64) []float64 {
	return synth.Channel(step(newCanceller(t, 1, frequency), synth.Interleave(signal)), 1, 0)
}

// notch is the usual tool, with a quality factor of 30.
func notch(x []float64, frequency float64) []float64 {
	gain := 1 / (1 + math.Tan(math.Pi*frequency/30))
	middle := -2 * gain * math.Cos(2*math.Pi*frequency)
	y := make([]float64, len(x))
	for i := 2; i < len(x); i++ {
		y[i] = gain*(x[i]+x[i-2]) + middle*(x[i-1]-y[i-1]) - (2*gain-1)*y[i-2]
	}
	return y
}

// errorDB returns the mean square of out − truth where truth has a sample, in dB of the deviation. An offset counts.
func errorDB(out, truth []float64, deviation float64) float64 {
	sum, n := 0.0, 0.0
	for i, want := range truth {
		if !math.IsNaN(want) {
			miss := (out[i] - want) / deviation
			sum += miss * miss
			n++
		}
	}
	return 10 * math.Log10(sum/n+1e-12)
}

func lateErrorDB(out, truth []float64, deviation float64) float64 {
	return errorDB(out[len(out)/2:], truth[len(out)/2:], deviation)
}

func TestWanderingHumIsTenDecibelsBelowWhatANotchLeaves(t *testing.T) {
	for name, change := range map[string]func(*mains){
		"the scoreboard's": func(*mains) {},
		"60 Hz":            func(h *mains) { h.nominal = 60 },
		"at 250 Hz":        func(h *mains) { h.rate = 250 },
		"at 360 Hz":        func(h *mains) { h.rate = 360 },
		"at 2048 Hz":       func(h *mains) { h.rate = 2048 },
		"faster wander":    func(h *mains) { h.period = 1 },
		"larger wander":    func(h *mains) { h.wander = 0.3 },
		"off nominal":      func(h *mains) { h.offset = -0.8 },
		"changing size":    func(h *mains) { h.size = func(s float64) float64 { return 3 + 1.5*math.Sin(s) } },
		"starts late":      func(h *mains) { h.size = func(s float64) float64 { return 3 * math.Floor(min(s/27, 1)) } },
		"stops":            func(h *mains) { h.size = func(s float64) float64 { return 3 - 3*math.Floor(min(s/27, 1)) } },
	} {
		h := usualHum()
		change(&h)
		frequency := h.nominal / h.rate
		for seed := range uint64(3) {
			truth := synth.ECG(int(60*h.rate), h.rate, seed)
			deviation := stat.StdDev(truth, nil)
			mixed := h.addTo(truth, deviation)
			notched := notch(mixed, frequency)
			if 3*frequency < 0.5 {
				notched = notch(notched, 3*frequency)
			}
			left := lateErrorDB(cancel(t, mixed, frequency), truth, deviation)
			assert.Less(t, left, min(lateErrorDB(notched, truth, deviation)-10, -30), name)
		}
	}
}

// A notch's own damage to the signal is then most of its error, and there is less to gain.
func TestAWeakHumIsRemovedWithUnderAQuarterOfTheErrorOfANotch(t *testing.T) {
	h := usualHum()
	h.size = func(float64) float64 { return 0.1 }
	frequency := h.nominal / h.rate
	for seed := range uint64(3) {
		truth := synth.ECG(int(60*h.rate), h.rate, seed)
		deviation := stat.StdDev(truth, nil)
		mixed := h.addTo(truth, deviation)
		notched := lateErrorDB(notch(notch(mixed, frequency), 3*frequency), truth, deviation)
		assert.Less(t, lateErrorDB(cancel(t, mixed, frequency), truth, deviation), notched-6)
	}
}

func TestDamageComesThroughAndDoesNotSpoilTheTracking(t *testing.T) {
	ecg := synth.ECG(30000, 500, 1)
	deviation := stat.StdDev(ecg, nil)
	changed := func(change func(i int, v float64) float64) []float64 {
		signal := make([]float64, len(ecg))
		for i, v := range ecg {
			signal[i] = change(i, v)
		}
		return signal
	}
	replaced := func(from, to int, value float64) []float64 {
		return changed(func(i int, v float64) float64 {
			if i >= from && i < to {
				return value
			}
			return v
		})
	}
	for name, truth := range map[string][]float64{
		"impulses":           synth.Damage{Impulses: 0.02}.Apply(ecg, 1),
		"gaps":               synth.Damage{Gaps: 0.05, GapLength: 20}.Apply(ecg, 1),
		"a long gap":         replaced(4000, 14000, math.NaN()),
		"a corrupt start":    replaced(1, 2, 1e30),
		"a corrupt stretch":  replaced(5000, 5010, 1e30),
		"offset and drift":   changed(func(i int, v float64) float64 { return v + 1000 + float64(i)/100 }),
		"steps of the level": changed(func(i int, v float64) float64 { return v + float64(i/1777%2*10) }),
	} {
		out := cancel(t, usualHum().addTo(truth, deviation), 0.1)
		assert.Less(t, lateErrorDB(out, truth, deviation), -35.0, name)
		for i := range out {
			require.Equal(t, math.IsNaN(truth[i]), math.IsNaN(out[i]), name)
		}
	}
}

func TestAChannelThatWasStuckRecovers(t *testing.T) {
	truth := synth.ECG(30000, 500, 2)
	deviation := stat.StdDev(truth, nil)
	mixed := usualHum().addTo(truth, deviation)
	clear(mixed[3000:13000])
	out := cancel(t, mixed, 0.1)
	assert.Less(t, errorDB(out[5000:13000], mixed[5000:13000], deviation), -60.0)
	assert.Less(t, lateErrorDB(out, truth, deviation), -35.0)
}

func TestWithNoHumItDoesNoHarm(t *testing.T) {
	const n = 30000
	noise := synth.Noise{Sigma: 1}.Series(n, 1)
	tone := make([]float64, n)
	for i := range tone {
		tone[i] = math.Sin(2*math.Pi*0.09*float64(i)) + 0.1*noise[i]
	}
	for name, signal := range map[string][]float64{
		"ECG":             synth.ECG(n, 500, 1),
		"EEG":             synth.EEG(n, 500, 1),
		"white noise":     noise,
		"random walk":     floats.CumSum(make([]float64, n), noise),
		"a tone at 45 Hz": tone,
	} {
		assert.Less(t, errorDB(cancel(t, signal, 0.1), signal, stat.StdDev(signal, nil)), -40.0, name)
	}
}

func TestPrimingLeavesNoWarmUp(t *testing.T) {
	for _, rows := range []int{1500, 20000} {
		h := usualHum()
		h.offset = 0.2
		truth := synth.ECG(rows, 500, 3)
		deviation := stat.StdDev(truth, nil)
		in := synth.Interleave(h.addTo(truth, deviation))
		c := newCanceller(t, 1, 0.1)
		c.Prime(hum.Block{In: in[:min(rows, c.LeadRows())]}, 0, 1)
		out := synth.Channel(step(c, in), 1, 0)
		assert.Less(t, errorDB(out[:50], truth[:50], deviation), -30.0)
		assert.Less(t, errorDB(out, truth, deviation), -35.0)
	}
}

func BenchmarkStep(b *testing.B) {
	in := synth.Interleave(usualHum().addTo(synth.ECG(30000, 500, 1), 0.2))
	block := hum.Block{In: in, Out: make([]float32, len(in))}
	c := newCanceller(b, 1, 0.1)
	for b.Loop() {
		c.Step(block, 0, 1)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(in)), "ns/sample")
}
