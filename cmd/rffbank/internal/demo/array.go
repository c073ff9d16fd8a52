package demo

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/synth"
)

const electrodes = 32

// fault is a kind of damage that takes an array to repair, and the electrodes that have it.
type fault struct {
	name       string
	electrodes []int
	apply      func(signal []float64, deviation float64, at int)
}

var faults = []fault{
	{"pops", []int{2, 9, 23}, func(s []float64, deviation float64, at int) { synth.Pop(s, at, 10*deviation, 20) }},
	{"gaps", []int{5, 17, 28}, func(s []float64, _ float64, at int) { synth.Hold(s[at:at+100], math.NaN()) }},
	{"noise", []int{11, 25}, func(s []float64, deviation float64, at int) { synth.Hiss(s[at:at+300], 4*deviation, uint64(at)) }},
	{"clipping", []int{14}, func(s []float64, deviation float64, _ int) { synth.Clip(s, stat.Mean(s, nil)+deviation) }},
	{"dead channel", []int{20}, func(s []float64, _ float64, _ int) { synth.Hold(s[rows/2:], 0) }},
}

// recordArray returns a row of electrodes with the faults.
func recordArray() []channel {
	var channels []channel
	for c, truth := range synth.Array(electrodes, rows, sampleRate, 1) {
		channels = append(channels, channel{fmt.Sprintf("E%d [uV]", c+1), truth, slices.Clone(truth)})
	}
	for _, f := range faults {
		for _, c := range f.electrodes {
			f.apply(channels[c].damaged, stat.StdDev(channels[c].truth, nil), 1200+c*1700%(rows-1600))
		}
	}
	return channels
}

// repair holds errors over a fault's damaged samples, in dB of the signal's variance.
type repair struct {
	Name  string  `json:"name"`
	Plain float64 `json:"cleaned_db"`
	Array float64 `json:"array_db"`
}

func measureRepairs(channels []channel, plain, array []float32) (repairs []repair) {
	for _, f := range faults {
		errorDB := func(out []float32) float64 {
			var errors []float64
			for _, c := range f.electrodes {
				truth, variance := channels[c].truth, stat.Variance(channels[c].truth, nil)
				for t, v := range synth.Channel(out, electrodes, c) {
					if channels[c].damaged[t] != truth[t] {
						errors = append(errors, (v-truth[t])*(v-truth[t])/variance)
					}
				}
			}
			return 10 * math.Log10(stat.Mean(errors, nil))
		}
		repairs = append(repairs, repair{f.name, errorDB(plain), errorDB(array)})
	}
	return repairs
}

func writeRepairs(text *strings.Builder, repairs []repair) {
	fmt.Fprintf(text, "\nAn array of %d electrodes with lasting faults. Error over the damaged samples:\n\n", electrodes)
	fmt.Fprintf(text, "%-14s%10s%16s%9s\n", "", "clean", "clean --array", "gain")
	for _, r := range repairs {
		fmt.Fprintf(text, "  %-12s%10.1f%16.1f%+9.1f\n", r.Name, r.Plain, r.Array, r.Plain-r.Array)
	}
}
