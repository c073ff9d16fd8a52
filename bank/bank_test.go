package bank_test

import (
	"context"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/cpu"
)

func TestNewNamesWhatIsWrong(t *testing.T) {
	type settings = bank.Settings
	crossed := []bank.Filter{{Inputs: []int{1}}}
	for want, c := range map[string]bank.Config{
		"Channels is -1":                    {Channels: -1},
		"Names":                             {Names: []string{"one"}},
		"Filters":                           {Filters: []bank.Filter{}},
		`Job is "wash"`:                     {Job: "wash"},
		`Algorithm is "magic"`:              {Settings: settings{Algorithm: "magic"}},
		"Features is 1025; it must be from": {Settings: settings{Features: 1025}},
		"to 16384":                          {Settings: settings{Features: 16385, Algorithm: bank.RFFKLMS}},
		"to 4096":                           {Settings: settings{Features: 4097, Algorithm: bank.QKRLS}},
		"need 9 for the linear terms":       {Settings: settings{Features: 8}},
		"Lags is 513":                       {Settings: settings{Lags: 513}},
		"600 inputs; the limit is 512":      {Settings: settings{Lags: 300}, Filters: []bank.Filter{{Inputs: []int{1, 1}}}},
		"Forget is 1.01":                    {Settings: settings{Forget: 1.01}},
		"Gamma is NaN":                      {Settings: settings{Gamma: math.NaN()}},
		"Bandwidth is +Inf":                 {Settings: settings{Bandwidth: math.Inf(1)}},
		"filter 1: setting Ridge is -2":     {Filters: []bank.Filter{{}, {Settings: settings{Ridge: -2}}}},
		"Target is 2":                       {Filters: []bank.Filter{{Target: 2}}},
		"Inputs hold -1":                    {Filters: []bank.Filter{{Inputs: []int{-1}}}},
		"both its Target and":               {Filters: []bank.Filter{{Inputs: []int{0}}}},
		"which the cancel job needs":        {Job: bank.Cancel},
		"which Delay needs":                 {Delay: 1},
		"clean job reads only":              {Job: bank.Clean, Filters: crossed},
		"Horizon is only for":               {Horizon: 2, Filters: crossed},
		"Horizon is 4097":                   {Horizon: 4097},
		`Backend is "tpu"`:                  {Runtime: bank.Runtime{Backend: "tpu"}},
		`InstructionSet is "mmx"`:           {Runtime: bank.Runtime{InstructionSet: "mmx"}},
		"Threads is -1":                     {Runtime: bank.Runtime{Threads: -1}},
		"runs only on the cpu":              {Settings: settings{Algorithm: bank.KRMC}, Runtime: bank.Runtime{Backend: bank.GPU}},
		"TiB of memory":                     {Channels: 1_000_000, Settings: settings{Features: 1024}, Runtime: onCPU},
	} {
		if c.Channels == 0 {
			c.Channels = 2
		}
		_, err := bank.New(c)
		assert.ErrorContains(t, err, want)
	}
}

func TestABadCallIsRefusedAndChangesNothing(t *testing.T) {
	b := open(t, bank.Config{Channels: 2, Runtime: onCPU}, nil)
	assert.ErrorContains(t, b.Calibrate(make([]float32, 3)), "has 3 values")
	assert.ErrorContains(t, b.Calibrate(nil), "has 0 values")
	step(t, b, tones(10, 2))
	before, in, out := save(t, b), tones(3, 2), make([]float32, 6)
	for want, block := range map[string]bank.Block{
		"input has 5 values":   {In: in[:5], Out: out},
		"output has 4 values":  {In: in, Out: out[:4]},
		"scores have 2 values": {In: in, Out: out, Scores: make([]float32, 2)},
		"share memory":         {In: in[:4], Out: in[2:]},
		"1 lengths for 2":      {In: in, Out: out, Lengths: []int{1}},
		"has length 4":         {In: in, Out: out, Lengths: []int{1, 4}},
	} {
		assert.ErrorContains(t, b.StepBlock(t.Context(), block), want)
	}
	assert.ErrorContains(t, b.Calibrate(in), "already stepped")
	assert.Equal(t, make([]float32, 6), out)
	assert.Equal(t, before, save(t, b))
}

func TestAutoSaysWhyItIsOnTheCPU(t *testing.T) {
	info := open(t, bank.Config{Channels: 1, Settings: bank.Settings{Algorithm: bank.QKRLS}}, nil).Info()
	assert.Equal(t, bank.CPU, info.Backend)
	assert.Contains(t, info.Reason, "dictionary")
	assert.Contains(t, open(t, bank.Config{Channels: 1, Runtime: onCPU}, nil).Info().Detail, cpu.InstructionSets()[0])
}

func TestAWarmStepAllocatesNothing(t *testing.T) {
	in := tones(600, 4)
	for name, c := range wirings(onCPU) {
		c.Filters = slices.DeleteFunc(c.Filters, func(f bank.Filter) bool { return f.Algorithm.HasDictionary() })
		c.Threads = 2
		b := open(t, c, in)
		out := step(t, b, in)
		var err error
		assert.Zero(t, testing.AllocsPerRun(5, func() { err = b.Step(t.Context(), in, out) }), name)
		assert.NoError(t, err)
	}
}

// impatient is a context that ends after it has been asked a number of times.
type impatient struct {
	context.Context
	left int
}

func (c *impatient) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func checkCancelling(t *testing.T, runtime bank.Runtime) {
	in, c := eventful(700), wirings(runtime)["predict"]
	b, out := open(t, c, in), make([]float32, len(in))
	require.ErrorIs(t, b.Step(&impatient{t.Context(), 1}, in, out), context.Canceled)
	done := 4 * int(b.Samples())
	require.True(t, done > 0 && done < len(in))
	requireIdentical(t, run(t, c, in), append(out[:done], step(t, b, in[done:])...))
}

func TestACancelledStepCanBeFinished(t *testing.T) { checkCancelling(t, onCPU) }

func checkSharing(t *testing.T, runtime bank.Runtime) {
	const callers, calls = 8, 5
	c, in := wirings(runtime)["predict"], tones(3, 4)
	b := open(t, c, nil)
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for range calls {
				assert.NoError(t, b.Step(t.Context(), in, make([]float32, len(in))))
				assert.NoError(t, b.Save(io.Discard))
			}
		})
	}
	all.Wait()
	inTurn := open(t, c, nil)
	step(t, inTurn, slices.Repeat(in, callers*calls))
	assert.Equal(t, save(t, inTurn), save(t, b))
}

func TestCallsFromManyGoroutinesTakeTurns(t *testing.T) { checkSharing(t, onCPU) }

func checkClosing(t *testing.T, runtime bank.Runtime) {
	b := open(t, wirings(runtime)["predict"], nil)
	buffer, err := b.NewBuffer(4)
	require.NoError(t, err)
	buffer[3] = 7
	require.NoError(t, b.Close())

	_, errHealth := b.Health()
	_, errBuffer := b.NewBuffer(4)
	for _, err := range []error{b.Step(t.Context(), buffer, make([]float32, 4)), b.Calibrate(buffer), b.Save(io.Discard), errHealth, errBuffer} {
		assert.ErrorIs(t, err, bank.ErrClosed)
	}
	assert.Equal(t, []float32{0, 0, 0, 7}, buffer)
}

func TestAClosedBankRefusesWork(t *testing.T) { checkClosing(t, onCPU) }

func TestCloseEndsTheThreads(t *testing.T) {
	before := runtime.NumGoroutine()
	b := open(t, bank.Config{Channels: 500, Runtime: bank.Runtime{Backend: bank.CPU, Threads: 20}}, nil)
	require.Greater(t, runtime.NumGoroutine(), before+10)
	require.NoError(t, b.Close())
	// Eventually has goroutines of its own.
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() <= before+2 }, time.Minute, time.Millisecond)
}

func TestAFilterOf64FeaturesTakesUnder24KiB(t *testing.T) {
	const filters = 4096
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	open(t, bank.Config{Channels: filters, Runtime: onCPU}, nil)
	runtime.ReadMemStats(&after)
	assert.Less(t, (after.TotalAlloc-before.TotalAlloc)/filters, uint64(24<<10))
}
