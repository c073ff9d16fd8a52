package hum_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/stage"
	"github.com/rffbank/rffbank/internal/stage/hum"
	"github.com/rffbank/rffbank/internal/stage/stagetest"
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

func newStage(t testing.TB, channels int, frequency float64) *hum.Stage {
	s, err := hum.NewStage(channels, frequency, 2)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// A way is live or offline.
type way func(*hum.Stage, stage.Pass) stage.Pass

func live(s *hum.Stage, recording stage.Pass) stage.Pass { return recording.Then(s.Step) }

var (
	offline  way = (*hum.Stage).Offline
	bothWays     = map[string]way{"live": live, "offline": offline}
)

func (w way) cancel(t testing.TB, signal []float64, frequency float64, breaks ...int) []float64 {
	recording := stagetest.Recording{In: synth.Interleave(signal), Channels: 1, Breaks: breaks}
	return synth.Channel(stagetest.Inputs(t, w(newStage(t, 1, frequency), recording.Pass)), 1, 0)
}

func cancel(t testing.TB, signal []float64, frequency float64) []float64 {
	return way(live).cancel(t, signal, frequency)
}

// withTone returns the signal plus a sine, whose frequency is in cycles a sample.
func withTone(signal []float64, frequency, size float64) []float64 {
	sum := slices.Clone(signal)
	for i := range sum {
		sum[i] += size * math.Sin(2*math.Pi*frequency*float64(i))
	}
	return sum
}

// bandPower returns a signal's mean power over the frequencies from low to high, in cycles a sample.
func bandPower(signal []float64, low, high float64) float64 {
	fft, sum, n := fourier.NewFFT(len(signal)), 0.0, 0.0
	for i, z := range fft.Coefficients(nil, window.Hann(slices.Clone(signal))) {
		if frequency := fft.Freq(i); frequency >= low && frequency <= high {
			sum, n = sum+real(z)*real(z)+imag(z)*imag(z), n+1
		}
	}
	return sum / n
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
		"the usual":     func(*mains) {},
		"60 Hz":         func(h *mains) { h.nominal = 60 },
		"at 250 Hz":     func(h *mains) { h.rate = 250 },
		"at 360 Hz":     func(h *mains) { h.rate = 360 },
		"at 2048 Hz":    func(h *mains) { h.rate = 2048 },
		"faster wander": func(h *mains) { h.period = 1 },
		"larger wander": func(h *mains) { h.wander = 0.3 },
		"off nominal":   func(h *mains) { h.offset = -0.5 },
		"changing size": func(h *mains) { h.size = func(s float64) float64 { return 3 + 1.5*math.Sin(s) } },
		"starts late":   func(h *mains) { h.size = func(s float64) float64 { return 3 * math.Floor(min(s/27, 1)) } },
		"stops":         func(h *mains) { h.size = func(s float64) float64 { return 3 - 3*math.Floor(min(s/27, 1)) } },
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
		for how, w := range bothWays {
			out := w.cancel(t, usualHum().addTo(truth, deviation), 0.1)
			assert.Less(t, lateErrorDB(out, truth, deviation), -35.0, "%s, %s", name, how)
			assert.True(t, slices.EqualFunc(out, truth, func(a, b float64) bool { return math.IsNaN(a) == math.IsNaN(b) }), name)
		}
	}
}

func TestABlankStretchStaysBlank(t *testing.T) {
	const from, to = 3000, 13000
	truth := synth.ECG(30000, 500, 2)
	deviation := stat.StdDev(truth, nil)
	mixed := usualHum().addTo(truth, deviation)
	clear(mixed[from:to])
	for how, w := range bothWays {
		out := w.cancel(t, mixed, 0.1)
		assert.Equal(t, mixed[from:to], out[from:to], how)
		assert.Less(t, lateErrorDB(out, truth, deviation), -35.0, how)
	}
}

func TestACoarseConvertersRepeatsAreNoBlanks(t *testing.T) {
	noise := synth.Noise{Sigma: 0.5}.Series(30000, 1)
	mixed := withTone(noise, 0.02, 3)
	for i := range mixed {
		mixed[i] = math.Round(mixed[i])
	}
	want := withTone(mixed, 0.02, -3)
	for how, w := range bothWays {
		assert.Less(t, lateErrorDB(w.cancel(t, mixed, 0.02), want, 3), -35.0, how)
	}
}

func TestAToneBesideTheLineIsKept(t *testing.T) {
	noise := synth.Noise{Sigma: 0.3}.Series(15000, 1)
	for _, hertz := range []float64{47, 48.5, 49, 51, 52.5, 101} {
		for _, size := range []float64{0, 10} {
			wanted := withTone(noise, hertz/500, 1)
			for how, w := range bothWays {
				out := w.cancel(t, withTone(wanted, 0.1, size), 0.1)
				assert.Less(t, lateErrorDB(out, wanted, 1), -25.0, "%g Hz beside a hum of %g, %s", hertz, size, how)
			}
		}
	}
}

func TestAFoldedHarmonicIsRemovedOnlyBesideALargerFundamental(t *testing.T) {
	const fundamental, third = 60.0 / 250, 180.0 / 250
	noise := synth.Noise{Sigma: 1}.Series(15000, 1)
	for how, w := range bothWays {
		out := w.cancel(t, withTone(withTone(noise, third, 2), fundamental, 5), fundamental)
		assert.Less(t, lateErrorDB(out, noise, 1), -18.0, how)
		for _, size := range []float64{0, 1} {
			wanted := withTone(noise, third, 2)
			assert.Less(t, lateErrorDB(w.cancel(t, withTone(wanted, fundamental, size), fundamental), wanted, 1), -18.0, how)
		}
	}
}

func TestOfflineASplicedHumIsLoweredToTheFloorAndNothingElseChanges(t *testing.T) {
	const frequency, hertz, trial = 60.0 / 128, 1.0 / 128, 384
	mixed, phases := synth.Noise{Sigma: 1}.Series(80*trial, 1), synth.Noise{Sigma: 10}.Series(80, 2)
	for i := range mixed {
		mixed[i] += math.Sin(2*math.Pi*frequency*float64(i) + phases[i/trial])
	}
	out := offline.cancel(t, mixed, frequency)
	floor := bandPower(mixed, 56*hertz, 58*hertz)
	for low := 58.5; low < 61.5; low += 0.5 {
		assert.InDelta(t, 0, 10*math.Log10(bandPower(out, low*hertz, (low+0.5)*hertz)/floor), 2.5, "at %g Hz", low)
	}
	floats.Sub(out, mixed)
	assert.Less(t, bandPower(out, hertz, 57.5*hertz), 1e-5*floor)
}

func TestLiveAHumWhosePhaseJumpsIsSoonFoundAgain(t *testing.T) {
	const trial, relearned = 1500, 90
	noise := synth.Noise{Sigma: 1}.Series(10*trial, 1)
	mixed := slices.Clone(noise)
	for i := range mixed {
		mixed[i] += 10 * math.Sin(0.2*math.Pi*float64(i)+float64(2*(i/trial)))
	}
	out := cancel(t, mixed, 0.1)
	for row := 2*trial + relearned; row < len(out); row += trial {
		assert.Less(t, errorDB(out[row:row+200], noise[row:row+200], 10), -25.0, "row %d", row)
	}
}

func TestTheHumsPhaseIsFoundAgainAfterABreak(t *testing.T) {
	truth := synth.Noise{Sigma: 1}.Series(12000, 1)
	var mixed []float64
	breaks := []int{4003, 4010, 8107}
	for k, from := range append([]int{0}, breaks...) {
		mixed = append(mixed, withTone(truth[from:append(breaks, len(truth))[k]], 0.1, 10)...)
	}
	for how, relearned := range map[string]int{"live": 100, "offline": 0} {
		out := bothWays[how].cancel(t, mixed, 0.1, breaks...)
		for _, row := range []int{4010 + relearned, 8107 + relearned, 8107 - 200} {
			assert.Less(t, errorDB(out[row:row+200], truth[row:row+200], 10), -25.0, "row %d, %s", row, how)
		}
	}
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
		for how, w := range bothWays {
			assert.Less(t, errorDB(w.cancel(t, signal, 0.1), signal, stat.StdDev(signal, nil)), -40.0, "%s, %s", name, how)
		}
	}
}

func TestOfflineThereIsNoWarmUp(t *testing.T) {
	// The shortest is too short to be smoothed.
	for rows, overall := range map[int]float64{600: -30, 1500: -35, 20000: -35} {
		h := usualHum()
		h.offset = 0.2
		truth := synth.ECG(rows, 500, 3)
		deviation := stat.StdDev(truth, nil)
		out := offline.cancel(t, h.addTo(truth, deviation), 0.1)
		assert.Less(t, errorDB(out[:50], truth[:50], deviation), -30.0, "%d rows", rows)
		assert.Less(t, errorDB(out, truth, deviation), overall, "%d rows", rows)
	}
}

func TestOfflineTakesNoMemoryForRowsThatAreNotThere(t *testing.T) {
	const channels = 100
	recording := stagetest.Recording{In: make([]float32, 100*channels), Channels: channels}
	pass := newStage(t, channels, 50.0/30000).Offline(recording.Pass)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	stagetest.Inputs(t, pass)
	runtime.ReadMemStats(&after)
	// Ten seconds of these channels are 115 MB.
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(30e6))
}

func BenchmarkStep(b *testing.B) {
	f := &stage.Frame{In: synth.Interleave(usualHum().addTo(synth.ECG(30000, 500, 1), 0.2))}
	s := newStage(b, 1, 0.1)
	for b.Loop() {
		f.Begin(1)
		require.NoError(b, s.Step(f))
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(f.In)), "ns/sample")
}
