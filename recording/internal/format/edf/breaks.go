package edf

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// longestOnset is ample for the bytes in which a record gives its start.
const longestOnset = 64

// parseOnset returns a record's start in seconds, which EDF+ keeps as its first annotation: "+12.5\x14\x14".
func parseOnset(annotations []byte) (seconds float64, ok bool) {
	text, _, _ := bytes.Cut(annotations, []byte{0x14})
	seconds, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	return seconds, err == nil
}

// readOnset returns the start of a record of a file that has annotations.
func (f *file) readOnset(record int64) (seconds float64, ok bool, err error) {
	clock := f.annotations[0]
	p := make([]byte, min(clock.samples*f.stored.Size, longestOnset))
	if _, err := f.in.ReadAt(p, f.header.size()+record*f.recordBytes()+int64(clock.first*f.stored.Size)); err != nil {
		return 0, false, err
	}
	seconds, ok = parseOnset(p)
	return seconds, ok, nil
}

// findBreaks gives each channel the rows at which a record does not start where the one before it ended.
// Starts are rounded, so a difference of under half a sample is none.
func (f *file) findBreaks(channels []format.Channel, records int64) error {
	byRate := map[int][]int64{} // by the samples in a record
	for _, t := range f.channels {
		byRate[t.samples] = nil
	}
	due := math.NaN()
	for record := range records {
		onset, ok, err := f.readOnset(record)
		if err != nil {
			return err
		}
		if !ok {
			break // The decoder names the fault, once it has given the rows before.
		}
		for samples, rows := range byRate {
			if math.Abs(onset-due) > f.duration/float64(samples)/2 {
				byRate[samples] = append(rows, record*int64(samples))
			}
		}
		due = onset + f.duration
	}
	for i, t := range f.channels {
		channels[i].Breaks = byRate[t.samples]
	}
	return nil
}
