package demo

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/internal/synth"
)

const (
	rows       = 6000
	sampleRate = 500
	perKind    = 16
)

var damage = synth.Damage{Impulses: 0.02, Gaps: 0.005, GapLength: 4}

// kind is a family of signals, with a generator of its members.
type kind struct {
	name, unit string
	generate   func(member int) []float64
}

// channel is one signal, before and after its damage.
type channel struct {
	heading        string
	truth, damaged []float64
}

func kinds() []kind {
	const apart = 1000
	chaos := synth.MackeyGlass(rows + perKind*apart)
	return []kind{
		{"ECG", " [mV]", func(i int) []float64 { return synth.ECG(rows, sampleRate, uint64(i)) }},
		{"EEG", " [uV]", func(i int) []float64 { return synth.EEG(rows, sampleRate, uint64(i)) }},
		{"Mackey-Glass", "", func(i int) []float64 { return chaos[i*apart:][:rows] }},
	}
}

// record returns perKind channels of each kind, and then one dead channel, as every large array has.
func record(kinds []kind) []channel {
	var channels []channel
	for _, k := range kinds {
		for i := range perKind {
			truth := k.generate(i)
			channels = append(channels, channel{fmt.Sprintf("%s %d%s", k.name, i+1, k.unit), truth, damage.Apply(truth, uint64(len(channels)))})
		}
	}
	return append(channels, channel{heading: "unplugged", damaged: make([]float64, rows)})
}

// listEach names the channels one by one. An ECG beside an EEG would otherwise pass through.
func listEach(channels []channel) string {
	var indices []string
	for i := range channels {
		indices = append(indices, "index:"+strconv.Itoa(i))
	}
	return strings.Join(indices, ",")
}

// table returns the damaged channels as CSV.
func table(channels []channel) string {
	var text strings.Builder
	text.WriteString("time")
	for _, c := range channels {
		text.WriteString("," + c.heading)
	}
	for t := range rows {
		text.WriteString("\n" + strconv.FormatFloat(float64(t)/sampleRate, 'f', -1, 64))
		for _, c := range channels {
			if text.WriteByte(','); !math.IsNaN(c.damaged[t]) {
				text.WriteString(strconv.FormatFloat(c.damaged[t], 'g', -1, 32))
			}
		}
	}
	return text.String()
}
