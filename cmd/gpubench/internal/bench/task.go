package bench

import (
	"math/rand/v2"
	"slices"

	"github.com/rffbank/rffbank/bank"
)

// task is the work that a timed bank is given, and what its output is held to.
type task struct {
	name string
	// config has everything but the Runtime.
	config func(outputs int) bank.Config
	// spoil is nil if the output should follow the input. Otherwise it changes the input, which holds the
	// wanted signals when it is called.
	spoil func(t *track)
	// unlearned gives an output that takes no learning, for a sample and the wanted value before it.
	unlearned func(sample, before float32) float32
	// untouched is the share of samples that the output need only copy.
	untouched float64
}

var (
	predicting  = task{name: "predict", config: ownPast(bank.Predict), unlearned: repeatLast}
	cleaning    = task{name: "clean", config: ownPast(bank.Clean), spoil: addImpulses, unlearned: repeatLast, untouched: 1 - 1.0/judgedRows}
	cancelling  = task{name: "cancel", config: oneReference(bank.Cancel), spoil: addInterference, unlearned: leaveAlone}
	identifying = task{name: "identify", config: oneReference(bank.Predict), spoil: addResponse, unlearned: repeatLast}
	mixed       = task{name: "mixed", config: mixedShapes, unlearned: repeatLast}
)

func repeatLast(_, before float32) float32 { return before }
func leaveAlone(sample, _ float32) float32 { return sample }

func ownPast(job bank.Job) func(int) bank.Config {
	return func(outputs int) bank.Config { return bank.Config{Channels: outputs, Job: job} }
}

// oneReference has every filter read the last channel.
func oneReference(job bank.Job) func(int) bank.Config {
	return func(outputs int) bank.Config {
		config := bank.Config{Channels: outputs + 1, Job: job}
		for target := range outputs {
			config.Filters = append(config.Filters, bank.Filter{Target: target, Inputs: []int{outputs}})
		}
		return config
	}
}

// mixedShapes gives the channels six shapes in turn. On a GPU each has a kernel of its own.
func mixedShapes(outputs int) bank.Config {
	shapes := []bank.Settings{{}, {Features: 16}, {Features: 32}, {Features: 100}, {Lags: 16}, {Algorithm: bank.RFFKLMS}}
	config := bank.Config{Channels: outputs}
	for target := range outputs {
		config.Filters = append(config.Filters, bank.Filter{Target: target, Settings: shapes[target%len(shapes)]})
	}
	return config
}

// addImpulses gives each channel one impulse in every judgedRows, at a row and with a sign of its own.
func addImpulses(t *track) {
	const height = 30
	rng := rand.New(rand.NewPCG(3, 4))
	for channel := range t.channels {
		impulse := height * float32(2*rng.IntN(2)-1)
		for row := rng.IntN(judgedRows); row < t.period; row += judgedRows {
			t.in[row*t.channels+channel] += impulse
		}
	}
}

// addInterference makes the last channel white noise, which reaches each of the others with an echo one row later.
func addInterference(t *track) {
	const height, echo = 3, -0.5
	rng := rand.New(rand.NewPCG(5, 6))
	noise := make([]float32, t.period)
	for row := range noise {
		noise[row] = height * (2*rng.Float32() - 1)
	}
	before := noise[t.period-1]
	for row, samples := range slices.Collect(slices.Chunk(t.in, t.channels)) {
		for channel := range t.filters {
			samples[channel] += noise[row] + echo*before
		}
		samples[t.filters], before = noise[row], noise[row]
	}
}

// addResponse makes the interference what is wanted, and the channels' own signals a faint noise on it.
func addResponse(t *track) {
	const faint = 0.1
	for i := range t.in {
		t.in[i] *= faint
	}
	addInterference(t)
	t.want = t.in
}
