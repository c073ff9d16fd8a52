package edf

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/recording/internal/format"
)

const (
	// advisedRecordBytes is the largest data record that the standard recommends.
	advisedRecordBytes = 61440
	// maxRateError is the share by which a rate may change, if a header cannot state it.
	maxRateError = 1e-6
)

// chooseRecords picks the samples a record, whose duration must fit 8 characters. In order of importance:
//
//	the last record is padded by less than a second,
//	the duration is exact, so that the rate stays as it is,
//	the padding is least,
//	the duration is nearest a second.
func (e *builder) chooseRecords(rows int64) (int, error) {
	rate := e.out.Selected.Rate
	advised := advisedRecordBytes / (len(e.channels) * e.header.stored().Size)
	best, bestCost, bestRate := 0, []float64{math.Inf(1)}, rate
	for n := 1; n <= advised || best == 0 && n <= 256*advised; n++ {
		exact := format.Tidy(float64(n) / rate)
		text, duration := spellDuration(exact)
		records := (rows + int64(n) - 1) / int64(n)
		if !(math.Abs(duration/exact-1) <= maxRateError) || records > maxRecords {
			continue
		}
		padding := float64(records*int64(n) - rows)
		cost := []float64{math.Floor(padding / max(rate, 1)), math.Ceil(math.Abs(duration/exact - 1)), padding, math.Abs(math.Log(exact))}
		if slices.Compare(cost, bestCost) < 0 {
			best, bestCost, bestRate = n, cost, format.Tidy(float64(n)/duration)
			e.header.duration, e.header.records = text, strconv.FormatInt(records, 10)
		}
	}
	if best == 0 {
		return 0, message.Errorf("an EDF header cannot state a rate of %g Hz; give a rounder one with --sample-rate, or write .npy", rate)
	}
	if math.Abs(bestRate/rate-1) > 1e-11 {
		e.out.Warn(fmt.Sprintf("an EDF header cannot state a rate of %v Hz, so it gives %v Hz", rate, bestRate))
	}
	if rest := int(rows % int64(best)); rest > 0 {
		e.out.Warn(fmt.Sprintf("the last sample is repeated %d times, to fill the last data record", best-rest))
	}
	return best, nil
}

// spellDuration returns the nearest number that fits a field, or NaN if none does.
func spellDuration(seconds float64) (text string, rounded float64) {
	whole := len(strconv.FormatFloat(seconds, 'f', 0, 64))
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(seconds, 'f', max(numberWidth-whole-1, 0), 64), 64)
	text = strconv.FormatFloat(rounded, 'f', -1, 64)
	if err != nil || len(text) > numberWidth {
		return "", math.NaN()
	}
	return text, rounded
}
