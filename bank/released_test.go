package bank_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rffbank/rffbank/bank"
)

// releasedJobs holds checkpoints in format 1, each saved with its job's defaults after 1200 rows of two channels.
// rest.in is the next 400 rows, with impulses and gaps, and each .out file is what the reference of that release
// made of them. They are never rewritten.
const releasedJobs = "testdata/v1-jobs"

func readReleased(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(releasedJobs, name))
	require.NoError(t, err)
	return data
}

func readReleasedSamples(t *testing.T, name string) []float32 {
	t.Helper()
	data := readReleased(t, name)
	samples := make([]float32, len(data)/4)
	_, err := binary.Decode(data, binary.LittleEndian, samples)
	require.NoError(t, err)
	return samples
}

// multiplyAdd is rounded once where the compiler fuses the two, as on arm64.
//
//go:noinline
func multiplyAdd(x, y, z float64) float64 { return x*y + z }

func fusesMultiplyAdds() bool { return multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0 }

// Whatever the defaults become, a released checkpoint is the filter that it describes, also once saved again.
func TestAReleasedJobCarriesOnByItsOwnRules(t *testing.T) {
	in := readReleasedSamples(t, "rest.in")
	half := len(in) / 2
	for _, job := range []string{"clean", "cancel", "identify"} {
		t.Run(job, func(t *testing.T) {
			want := readReleasedSamples(t, job+".out")
			options := bank.LoadOptions{Runtime: bank.Runtime{Backend: bank.Reference}}
			b := load(t, readReleased(t, job+".state"), options)
			got := step(t, b, in[:half])
			savedAgain := load(t, save(t, b), options)
			got = append(got, step(t, savedAgain, in[half:])...)
			// The signals are of about unit size. A NaN matches only a NaN.
			require.Len(t, got, len(want))
			alike := len(want)
			if fusesMultiplyAdds() {
				// The roundings differ from those that made the fixture, so the paths part after a while.
				alike = 100
				assert.InDeltaSlice(t, want, got, 0.01)
			}
			assert.InDeltaSlice(t, want[:alike], got[:alike], 1e-5)
		})
	}
}
