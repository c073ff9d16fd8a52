package bank_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/rffbank/rffbank/bank"
)

// tones returns rows × channels of sine waves, a different one in each channel.
func tones(rows, channels int) []float32 {
	block := make([]float32, rows*channels)
	for i := range block {
		t, c := float64(i/channels), float64(i%channels)
		block[i] = float32(math.Sin(t * (0.1 + c/1000)))
	}
	return block
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Predict each of 100 channels from its own past.
func Example() {
	b, err := bank.New(bank.Config{Channels: 100})
	check(err)
	defer b.Close()

	in := tones(2000, 100) // samples × channels
	out := make([]float32, len(in))
	check(b.Calibrate(in[:1000*100]))
	check(b.Step(context.Background(), in, out))

	last := len(in) - 1
	fmt.Printf("predicted %.1f, saw %.1f\n", out[last], in[last])
	// Output: predicted 0.9, saw 0.9
}

// Replace an impulse and fill a gap.
func Example_clean() {
	b, err := bank.New(bank.Config{Channels: 1, Job: bank.Clean})
	check(err)
	defer b.Close()

	in := tones(3000, 1)
	in[2500], in[2600] = 40, float32(math.NaN())
	out := make([]float32, len(in))
	check(b.Calibrate(in[:1000]))
	check(b.Step(context.Background(), in, out))

	for t := range in {
		if out[t] != in[t] {
			fmt.Printf("sample %d: %v became %.2f\n", t, in[t], out[t])
		}
	}
	// Output:
	// sample 2500: 40 became -0.97
	// sample 2600: NaN became 0.68
}

// Learn how channel 1 follows from channel 0, save the model, and use it frozen where channel 1 is unknown.
func Example_identify() {
	rng := rand.New(rand.NewPCG(1, 1))
	in := make([]float32, 0, 2*3000)
	for range 3000 {
		u := rng.NormFloat64()
		in = append(in, float32(u), float32(math.Tanh(u)))
	}
	b, err := bank.New(bank.Config{
		Channels: 2,
		Filters:  []bank.Filter{{Target: 1, Inputs: []int{0}}},
		Settings: bank.Settings{Lags: 1},
	})
	check(err)
	defer b.Close()
	check(b.Calibrate(in[:2*1000]))
	check(b.Step(context.Background(), in, make([]float32, 3000)))

	var checkpoint bytes.Buffer
	check(b.Save(&checkpoint))
	model, err := bank.Load(&checkpoint, bank.LoadOptions{})
	check(err)
	defer model.Close()

	out := make([]float32, 1)
	check(model.StepBlock(context.Background(), bank.Block{In: []float32{0.5, float32(math.NaN())}, Out: out, Frozen: true}))
	fmt.Printf("tanh(0.5) is about %.2f\n", out[0])
	// Output: tanh(0.5) is about 0.46
}

// Try several settings on one channel at once: each is a filter.
func ExampleFilter() {
	b, err := bank.New(bank.Config{Channels: 1, Filters: []bank.Filter{
		{Settings: bank.Settings{Forget: 0.99}},
		{Settings: bank.Settings{Lags: 64}},
		{Settings: bank.Settings{Algorithm: bank.Linear}},
	}})
	check(err)
	defer b.Close()

	for _, f := range b.Config().Filters {
		fmt.Println(f.Algorithm, f.Features, f.Lags, f.Forget)
	}
	// Output:
	// rffccg 64 8 0.99
	// rffccg 97 64 0.999
	// linear 9 8 0.999
}
