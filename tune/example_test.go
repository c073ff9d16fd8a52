package tune_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/tune"
)

// One channel is the chaotic logistic map, and the other is filtered noise. Only the first needs cosines.
func ExampleSearch() {
	var samples []float32
	rng, chaos, noise := rand.New(rand.NewPCG(1, 2)), 0.3, 0.0
	for range 2000 {
		chaos, noise = 3.9*chaos*(1-chaos), 0.8*noise+rng.NormFloat64()
		samples = append(samples, float32(chaos), float32(noise))
	}

	config := bank.Config{Channels: 2}
	choices, err := tune.Search(context.Background(), config, samples, tune.Options{Effort: 0.02})
	if err != nil {
		log.Fatal(err)
	}
	for channel, choice := range choices {
		config.Filters = append(config.Filters, bank.Filter{Target: channel, Settings: choice.Settings})
		fmt.Println(choice.Settings.Algorithm, choice.Gain > 10)
	}

	tuned, err := bank.New(config)
	if err != nil {
		log.Fatal(err)
	}
	defer tuned.Close()
	// Output:
	// rffccg true
	// linear false
}
