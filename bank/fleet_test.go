package bank_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
)

func openFleet(t testing.TB, c bank.Config) *bank.Fleet {
	t.Helper()
	f, err := bank.NewFleet(c)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f
}

// twin is one series as a bank of its own.
type twin struct {
	*bank.Bank
	settings bank.Settings
	// gain is that of its signal, which changes now and then.
	gain float32
}

// fleetTrial does random things to a fleet, and the same to a twin of each series.
type fleetTrial struct {
	*testing.T
	rng    *rand.Rand
	config bank.Config
	fleet  *bank.Fleet
	twins  map[string]*twin
	// longest is the most samples that a series has in one step.
	longest int
}

// The first settings are the commonest, so that they fill several pages.
var fleetSettings = []bank.Settings{{}, {}, {}, {}, {}, {Algorithm: bank.RFFKLMS}, {Season: bank.Periods{5}, Features: 16}, {Plain: true, Forget: 0.99}}

func (ft *fleetTrial) names() []string { return slices.Sorted(maps.Keys(ft.twins)) }

// some returns about a share of the series, in any order.
func (ft *fleetTrial) some(share float64) []string {
	names := slices.DeleteFunc(ft.names(), func(string) bool { return ft.rng.Float64() > share })
	ft.rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names
}

func (ft *fleetTrial) signal(tw *twin, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = tw.gain * (5 + float32(math.Sin(float64(i))+0.1*ft.rng.NormFloat64()))
		switch ft.rng.IntN(60) {
		case 0:
			values[i] = nan
		case 1:
			values[i] *= 30
		}
	}
	return values
}

// begin gives a series that is new, or has been reset, a new twin. It calibrates some.
func (ft *fleetTrial) begin(name string, s bank.Settings) {
	c := ft.config
	c.Channels, c.Names, c.Filters = 1, []string{name}, []bank.Filter{{Settings: s}}
	tw := &twin{open(ft, c, nil), s, 1}
	ft.twins[name] = tw
	if ft.rng.IntN(2) == 0 {
		window := ft.signal(tw, 40)
		require.NoError(ft, tw.Calibrate(window))
		require.NoError(ft, ft.fleet.Calibrate(name, window))
	}
}

func (ft *fleetTrial) add(count int) {
	for range count {
		name, s := strconv.Itoa(ft.rng.IntN(70)), fleetSettings[ft.rng.IntN(len(fleetSettings))]
		err := ft.fleet.Add(name, s)
		if ft.twins[name] != nil {
			require.ErrorIs(ft, err, bank.ErrSeriesExists)
			continue
		}
		require.NoError(ft, err)
		ft.begin(name, s)
	}
}

func (ft *fleetTrial) remove(share float64) {
	for _, name := range ft.some(share) {
		require.NoError(ft, ft.fleet.Remove(name))
		require.NoError(ft, ft.twins[name].Close())
		delete(ft.twins, name)
	}
}

func (ft *fleetTrial) reset() {
	for _, name := range ft.some(0.05) {
		require.NoError(ft, ft.fleet.Reset(name))
		require.NoError(ft, ft.twins[name].Close())
		ft.begin(name, ft.twins[name].settings)
	}
}

// stepTwin returns the results that a fleet should give.
func (ft *fleetTrial) stepTwin(tw *twin, in []float32, frozen bool) (results []bank.Result) {
	zeros := func() []float32 { return make([]float32, len(in)) }
	all := bank.Block{In: in, Frozen: frozen, Out: zeros(), Scores: zeros(), Deviations: zeros(), ZScores: zeros(), Lower: zeros(), Upper: zeros()}
	block := all
	if ft.config.Job == bank.Clean {
		block.Deviations, block.ZScores, block.Lower, block.Upper = nil, nil, nil, nil
	}
	require.NoError(ft, tw.StepBlock(ft.Context(), block))
	for i := range in {
		results = append(results, bank.Result{
			Out: all.Out[i], Score: all.Scores[i], Deviation: all.Deviations[i], ZScore: all.ZScores[i], Lower: all.Lower[i], Upper: all.Upper[i],
		})
	}
	return results
}

func (ft *fleetTrial) step() {
	frozen := ft.rng.IntN(10) == 0
	var samples []bank.Sample
	inputs, want := map[string][]float32{}, map[string][]bank.Result{}
	for _, name := range ft.some(ft.rng.Float64()) {
		tw := ft.twins[name]
		if ft.rng.IntN(20) == 0 {
			tw.gain = float32(math.Pow(1000, ft.rng.Float64()*2-1))
		}
		inputs[name] = ft.signal(tw, 1+ft.rng.IntN(1+ft.rng.IntN(ft.longest)))
		want[name] = ft.stepTwin(tw, inputs[name], frozen)
		samples = append(samples, slices.Repeat([]bank.Sample{{Series: name}}, len(inputs[name]))...)
	}
	ft.rng.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	for i, s := range samples {
		samples[i].Value, inputs[s.Series] = inputs[s.Series][0], inputs[s.Series][1:]
	}

	results, step := make([]bank.Result, len(samples)), ft.fleet.Step
	if frozen {
		step = ft.fleet.StepFrozen
	}
	require.NoError(ft, step(ft.Context(), samples, results))
	fields := func(r bank.Result) []float32 {
		return []float32{r.Out, r.Score, r.Deviation, r.ZScore, r.Lower, r.Upper}
	}
	for i, s := range samples {
		requireIdentical(ft, fields(want[s.Series][0]), fields(results[i]))
		want[s.Series] = want[s.Series][1:]
	}
}

func (ft *fleetTrial) forecast() {
	names, rows := ft.some(0.2), 1+ft.rng.IntN(8)
	got, err := ft.fleet.Forecast(ft.Context(), rows, names...)
	if ft.config.Job == bank.Clean {
		require.ErrorContains(ft, err, "makes no forecast")
		return
	}
	require.NoError(ft, err)
	for column, name := range names {
		// A copy forecasts, so that a forecast which moved the fleet would show.
		copied := load(ft, save(ft, ft.twins[name].Bank), bank.LoadOptions{Runtime: ft.config.Runtime})
		want, err := copied.Forecast(ft.Context(), rows)
		require.NoError(ft, err)
		require.NoError(ft, copied.Close())
		requireIdentical(ft, want.Out, columns(got.Out, len(names), column))
		requireIdentical(ft, want.Lower, columns(got.Lower, len(names), column))
		requireIdentical(ft, want.Upper, columns(got.Upper, len(names), column))
	}
}

func (ft *fleetTrial) saved(names []string) *bytes.Buffer {
	var checkpoint bytes.Buffer
	require.NoError(ft, ft.fleet.SaveSeries(&checkpoint, names))
	return &checkpoint
}

// restart replaces the fleet by one that is loaded from some checkpoints.
func (ft *fleetTrial) restart(checkpoints ...*bytes.Buffer) {
	require.NoError(ft, ft.fleet.Close())
	ft.fleet = openFleet(ft, ft.config)
	for _, checkpoint := range checkpoints {
		require.NoError(ft, ft.fleet.Load(checkpoint))
	}
}

func (ft *fleetTrial) saveAndLoad() {
	var checkpoint bytes.Buffer
	require.NoError(ft, ft.fleet.Save(&checkpoint))
	before := ft.fleet.Names()
	ft.restart(&checkpoint)
	require.Equal(ft, before, ft.fleet.Names())
}

// splitAndMerge cuts the fleet in two, and joins the halves in one of three ways.
func (ft *fleetTrial) splitAndMerge() {
	names := ft.some(1)
	cut := ft.rng.IntN(len(names) + 1)
	first, second := ft.saved(names[:cut]), ft.saved(names[cut:])
	switch way := ft.rng.IntN(3); {
	case way == 0 && cut > 0 && cut < len(names):
		var whole bytes.Buffer
		require.NoError(ft, bank.Merge(&whole, first, second))
		ft.restart(&whole)
	case way == 1:
		for _, name := range names[cut:] {
			require.NoError(ft, ft.fleet.Remove(name))
		}
		require.NoError(ft, ft.fleet.Load(second))
	default:
		ft.restart(second, first)
	}
}

// states returns the content of a checkpoint's frames after the header, in which a bank counts its frozen rows too.
func states(checkpoint []byte) (content []byte) {
	const start = len("RFFBANK\n") + 4
	for rest, frame := checkpoint[start:], 0; len(rest) > 0; frame++ {
		end := 4 + binary.LittleEndian.Uint32(rest)
		if frame > 0 {
			content = append(content, rest[:end]...)
		}
		rest = rest[end+4:]
	}
	return content
}

// checkFleet does so many random things to a fleet of each job, from each of some seeds.
func checkFleet(t *testing.T, r bank.Runtime, seeds, actions int) {
	for seed := range uint64(seeds) {
		for i, c := range []bank.Config{{Coverage: 0.9}, {Coverage: 0.8, Horizon: 3}, {Job: bank.Clean}} {
			t.Run(fmt.Sprintf("seed %d, config %d", seed, i), func(t *testing.T) {
				c.Settings, c.Runtime = bank.Settings{Features: 8, Lags: 2}, r
				ft := &fleetTrial{t, rand.New(rand.NewPCG(seed, uint64(i))), c, openFleet(t, c), map[string]*twin{}, 200}
				if r.Backend == bank.GPU {
					ft.longest = 6
				}
				choices := []func(){
					ft.step, ft.step, ft.step, ft.step, ft.step, ft.reset, ft.forecast, ft.saveAndLoad, ft.splitAndMerge,
					func() { ft.add(3) }, func() { ft.add(20) }, func() { ft.remove(0.05) }, func() { ft.remove(math.Pow(ft.rng.Float64(), 4)) },
				}
				ft.add(50)
				for range actions {
					choices[ft.rng.IntN(len(choices))]()
				}
				require.ElementsMatch(t, ft.names(), ft.fleet.Names())
				for name, tw := range ft.twins {
					require.True(t, bytes.Equal(states(save(t, tw.Bank)), states(ft.saved([]string{name}).Bytes())), name)
				}
			})
		}
	}
}

func TestEachSeriesOfAFleetGetsTheBitsOfABankOfItsOwn(t *testing.T) {
	t.Run("cpu", func(t *testing.T) { checkFleet(t, onCPU, 2, 150) })
	t.Run("reference", func(t *testing.T) { checkFleet(t, bank.Runtime{Backend: bank.Reference}, 1, 60) })
}

func TestAFleetRefusesWholeAndLosesNothing(t *testing.T) {
	f := openFleet(t, bank.Config{Names: []string{"a", "b"}, Runtime: onCPU})
	state := func() []byte {
		var checkpoint bytes.Buffer
		require.NoError(t, f.Save(&checkpoint))
		return checkpoint.Bytes()
	}
	require.NoError(t, f.Step(t.Context(), []bank.Sample{{"a", 1}}, make([]bank.Result, 1)))
	before, results := state(), make([]bank.Result, 2)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	other := func(c bank.Config) []byte { return save(t, open(t, c, nil)) }
	good := other(bank.Config{Channels: 2, Names: []string{"c", "d"}})

	assert.ErrorIs(t, f.Step(t.Context(), []bank.Sample{{"a", 1}, {"z", 1}}, results), bank.ErrNoSeries)
	assert.ErrorIs(t, f.Step(ended, []bank.Sample{{"a", 1}, {"b", 1}}, results), context.Canceled)
	assert.ErrorIs(t, f.Remove("z"), bank.ErrNoSeries)
	assert.ErrorContains(t, f.Step(t.Context(), nil, results), "room for 2 results of 0")
	assert.ErrorContains(t, f.Add("c", bank.Settings{Forget: 2}), "Forget")
	assert.ErrorContains(t, f.Add("\xff", bank.Settings{}), "not UTF-8")
	assert.ErrorContains(t, f.Calibrate("a", []float32{1}), "already stepped")
	assert.ErrorContains(t, f.SaveSeries(&bytes.Buffer{}, []string{"a", "a"}), "listed twice")
	for want, checkpoint := range map[string][]byte{
		"such a series already":                   other(bank.Config{Channels: 2, Names: []string{"c", "a"}}),
		"Horizon is 2, where the others have 1":   other(bank.Config{Channels: 1, Names: []string{"c"}, Horizon: 2}),
		"no names":                                other(bank.Config{Channels: 1}),
		"one filter for each series, with no Inp": other(bank.Config{Channels: 2, Names: []string{"c", "d"}, Filters: []bank.Filter{{Inputs: []int{1}}}}),
		"cut off": good[:len(good)-5],
	} {
		assert.ErrorContains(t, f.Load(bytes.NewReader(checkpoint)), want)
	}
	assert.Equal(t, before, state())

	require.NoError(t, f.Close())
	assert.ErrorIs(t, f.Add("c", bank.Settings{}), bank.ErrClosed)
	_, err := bank.NewFleet(bank.Config{Job: bank.Cancel})
	assert.ErrorContains(t, err, "stands alone")
}

// churn holds a fleet at one size while its series come and go.
type churn struct {
	testing.TB
	fleet *bank.Fleet
	rng   *rand.Rand
	// samples has one for each series. added counts the names that have been used.
	samples []bank.Sample
	results []bank.Result
	added   int
}

func newChurn(tb testing.TB, c bank.Config, size int) *churn {
	ch := &churn{TB: tb, fleet: openFleet(tb, c), rng: rand.New(rand.NewPCG(1, 1)), results: make([]bank.Result, size)}
	for range size {
		ch.samples = append(ch.samples, bank.Sample{Series: ch.add(bank.Settings{}), Value: ch.rng.Float32()})
	}
	ch.step(ch.samples)
	return ch
}

func (ch *churn) add(s bank.Settings) string {
	ch.added++
	name := "series " + strconv.Itoa(ch.added)
	require.NoError(ch, ch.fleet.Add(name, s))
	return name
}

// replace removes a series and adds another, which it returns the sample of.
func (ch *churn) replace(s bank.Settings) []bank.Sample {
	at := ch.rng.IntN(len(ch.samples))
	require.NoError(ch, ch.fleet.Remove(ch.samples[at].Series))
	ch.samples[at].Series = ch.add(s)
	return ch.samples[at : at+1]
}

func (ch *churn) step(samples []bank.Sample) {
	require.NoError(ch, ch.fleet.Step(ch.Context(), samples, ch.results[:len(samples)]))
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func TestAFleetsMemoryStaysFlatAsSeriesComeAndGo(t *testing.T) {
	empty := heapBytes()
	ch := newChurn(t, bank.Config{Settings: bank.Settings{Features: 12}, Coverage: 0.9, Runtime: onCPU}, 2000)
	round := func() float64 {
		for i := range 20_000 {
			ch.replace(bank.Settings{})
			if i%100 == 0 {
				// Settings that are never seen again must leave nothing behind either.
				require.NoError(t, ch.fleet.Remove(ch.add(bank.Settings{Seed: uint64(ch.added)})))
			}
		}
		ch.step(ch.samples)
		return heapBytes() - empty
	}
	first := round()
	round()
	assert.InEpsilon(t, first, round(), 0.05)
}

func TestAWarmFleetStepAllocatesNothing(t *testing.T) {
	ch := newChurn(t, bank.Config{Settings: bank.Settings{Features: 12}, Coverage: 0.9, Runtime: onCPU}, 100)
	var err error
	assert.Zero(t, testing.AllocsPerRun(50, func() { err = ch.fleet.Step(t.Context(), ch.samples[:30], ch.results[:30]) }))
	assert.NoError(t, err)
}
