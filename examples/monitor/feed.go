package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/rffbank/rffbank/bank"
)

// gateway is the one host that is always in service, and never misses a report.
const gateway = "gateway"

// feed stands in for a queue that can be read from any hour. It returns the hosts in service and their reports.
//
// A host joins every 150 hours and stays for 1200. Now and then one misses a report, and every 97th hour one has a spike.
func feed(hour int) (hosts []string, samples []bank.Sample) {
	const every, stay, spikeEvery = 150, 1200, 97
	rng := rand.New(rand.NewPCG(uint64(hour), 1))
	load := func(host int) float32 {
		day := math.Sin(2 * math.Pi * float64(hour+host) / 24)
		return float32(50 + 25*day + 8*day*day + 2*rng.NormFloat64())
	}
	hosts, samples = []string{gateway}, []bank.Sample{{Series: gateway, Value: load(0)}}

	oldest := max(hour/every-stay/every+1, 0)
	for host := oldest; host <= hour/every; host++ {
		s := bank.Sample{Series: fmt.Sprintf("web-%02d", host), Value: load(host)}
		hosts = append(hosts, s.Series)
		if hour%spikeEvery == 0 && host == oldest {
			s.Value += 40
		}
		// A missing sample lets its hour pass, so that the season stays in step. Leaving it out would stop the host's clock.
		if rng.IntN(200) == 0 {
			s.Value = float32(math.NaN())
		}
		samples = append(samples, s)
	}
	return hosts, samples
}
