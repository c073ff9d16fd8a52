package main

import (
	"encoding/binary"
	"math"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/rffbank/rffbank/internal/job/verbs"
	"github.com/rffbank/rffbank/internal/synth"
)

// summaryRows is a power of two, so that the summary's second half starts exactly in the middle.
const summaryRows = 4096

func whiteNoise(sigma float64, seed uint64) []float64 {
	return synth.Noise{Sigma: sigma}.Series(summaryRows, seed)
}

func varianceGainDB(in, out []float64) float64 {
	return 10 * math.Log10(stat.Variance(in[summaryRows/2:], nil)/stat.Variance(out[summaryRows/2:], nil))
}

func TestTheFirstGainPrintedIsThatOfTheOutput(t *testing.T) {
	sh, reference, target := newShell(t), whiteNoise(1, 1), whiteNoise(0.1, 2)
	for i := range target {
		target[i] += 100 + reference[i]
		if i%500 == 250 {
			target[i] += 15
		}
	}
	out := sh.through("cancel --ref 0", reference, target)[0]
	first := regexp.MustCompile(`([-+][\d.]+) dB`).FindStringSubmatch(sh.must("cancel --ref 0 in.npy -o out.npy"))
	printed, err := strconv.ParseFloat(first[1], 64)
	require.NoError(t, err)
	assert.InDelta(t, varianceGainDB(target, out), printed, 0.051)
}

// pcm16 returns a 16-bit WAV file.
func pcm16(channels ...[]float64) string {
	var samples []int16
	for _, v := range synth.Interleave(channels...) {
		samples = append(samples, int16(v))
	}
	n, size := uint16(len(channels)), uint32(2*len(samples))
	var file []byte
	for _, field := range []any{
		[]byte("RIFF"), 36 + size, []byte("WAVEfmt "), uint32(16), uint16(1), n, uint32(250), 500 * uint32(n), 2 * n, uint16(16),
		[]byte("data"), size, samples,
	} {
		file, _ = binary.Append(file, binary.LittleEndian, field) // each has a fixed size
	}
	return string(file)
}

func TestTheGainIsThatOfTheSamplesAsStored(t *testing.T) {
	// What is left of the target is a third of a step of the integers.
	sh, reference, target := newShell(t), whiteNoise(1000, 1), whiteNoise(0.01, 2)
	for i := range target {
		reference[i] = math.Round(reference[i])
		target[i] = math.Round(target[i] + 0.011*reference[i])
	}
	sh.put("in.wav", pcm16(reference, target))
	sh.save("in.edf --sample-rate 256", reference, target)
	for _, format := range []string{".wav", ".edf"} {
		result := decoded[verbs.Result](sh, sh.must("cancel --ref 0 --json in"+format+" -o out"+format))
		out := sh.load("out" + format)
		assert.InDelta(t, varianceGainDB(sh.load("in" + format)[1], out[len(out)-1]), *result.HeadlineGain, 0.001, format)
	}
}

func TestQuietDoesNotHideAChannelThatCameOutWorse(t *testing.T) {
	sh, reference, echo := newShell(t), whiteNoise(1, 1), whiteNoise(0.1, 2)
	inverted := make([]float64, summaryRows)
	for i := range echo {
		echo[i] += reference[i]
		inverted[i] = -echo[i]
	}
	sh.save("train.npy", reference, echo, echo)
	sh.save("changed.npy", reference, echo, inverted)
	for line, harm := range map[string]string{
		"cancel --ref 0 --state cancel":                 "louder than the input",
		"identify --input 0 --target 1,2 --state model": "behind the target's variance",
	} {
		assert.Equal(t, reply{}, sh.try(line+" train.npy -o out.npy -q"))
		warning := "1 channel came out " + harm + ": ch2; try rffbank tune"
		r := sh.try(line + " changed.npy --freeze -o out.npy -q --json")
		assert.Equal(t, "warning: "+warning+"\n", r.stderr)
		result := decoded[verbs.Result](sh, r.stdout)
		assert.Equal(t, []string{warning}, result.Warnings)
		assert.Equal(t, []bool{false, true}, []bool{result.Channels[0].Worse, result.Channels[1].Worse})
	}
}
