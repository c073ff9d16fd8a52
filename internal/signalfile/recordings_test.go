package signalfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

// TestPublicRecordings reads files written by other programs. They are not part of the project;
// RFFBANK_DATA names their directory.
func TestPublicRecordings(t *testing.T) {
	dir := os.Getenv("RFFBANK_DATA")
	if dir == "" {
		t.Skip("RFFBANK_DATA is not set")
	}
	for name, c := range map[string]struct {
		rows     int64
		channels int
		rate     float64
		start    []float64
	}{
		"recordings/eeg_139ch.edf":                                {3072, 139, 512, []float64{-15, -3, -3}},
		"recordings/meg_kit_157plus3ref.npy":                      {2000, 160, 0, []float64{72, 78, 77}},
		"recordings/ptb_s0010_15lead.wav":                         {38400, 15, 1000, []float64{-0.0149, -0.0148, -0.0147}},
		"recordings/nab_aws_long.csv":                             {4730, 17, 0, []float64{0.132, 0.134, 0.134}},
		"recordings/santafe.dat":                                  {10093, 1, 0, []float64{86, 141, 95}},
		"formats/mne_duplicate_channel_labels.edf":                {2500, 3, 250, []float64{44.6, 44.8, 44.6}},
		"formats/mne_test_uneven_samp.edf":                        {11000, 2, 0, []float64{0, 0.9375, 1.8408}},
		"formats/pyedflib_test_generator_datarec_generator_2.bdf": {15000, 5, 0, []float64{31.411, 62.79, 94.108}},
		"formats/test-48000Hz-2ch-64bit-float-le-wavex.wav":       {480, 2, 48000, []float64{0, 0.046, 0.092}},
		"formats/test-8000Hz-le-3ch-5S-24bit.wav":                 {5, 3, 8000, []float64{-1, -0.5, 0}},
		"formats/f8_fortran.npy":                                  {4, 3, 0, []float64{0.5, 3.5, 6.5}},
	} {
		path := filepath.Join(dir, name)
		info, err := Describe(path, Options{})
		assert.NoError(t, err)
		assert.Equal(t, c.rows, info.Rows, name)
		assert.Len(t, info.Channels, c.channels, name)
		assert.Equal(t, c.rate, info.Rate, name)
		_, got := mustLoad(t, path, Options{Select: []string{"0"}})
		assert.InDeltaSlice(t, c.start, got[:3], 5e-4, name)
	}
}
