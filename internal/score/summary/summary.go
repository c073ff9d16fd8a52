package summary

import (
	"cmp"
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
)

// Status says whether a channel's score means anything.
type Status string

// The statuses. Only OK channels have gains.
const (
	OK        Status = "ok"
	Empty     Status = "empty"     // every sample is missing
	Flat      Status = "flat"      // every sample is the same
	Short     Status = "short"     // too few samples to learn from
	Sparse    Status = "sparse"    // long enough, but with too many gaps to score
	Stopped   Status = "stopped"   // flat or missing throughout the second half
	Trigger   Status = "trigger"   // event codes, passed through
	Auxiliary Status = "auxiliary" // not data, passed through
)

const (
	minSamples = 100
	maxGainDB  = 200 // stands for an error of exactly zero
)

// Summary is the score of a job. It marshals to JSON: a figure that does not exist is nil, never NaN.
type Summary struct {
	Job      bank.Job `json:"job"`
	Baseline string   `json:"baseline,omitempty"` // what the gains are against, in words
	Rows     int      `json:"rows"`
	// HeadlineGain is Median.RawSecondHalf: what the output shows, once the filters have learned.
	HeadlineGain *float64 `json:"headline_gain_db,omitempty"`
	Median       Gains    `json:"median"` // over the OK channels
	Total        Counts   `json:"total"`
	// Array is set by the caller, for clean --array.
	Array *Array `json:"array,omitempty"`

	Channels []Channel `json:"channels"`
}

// Channel is the score of one channel.
type Channel struct {
	Index  int    `json:"index"` // among the channels scored
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Worse is set if the output is clearly worse than the baseline.
	Worse bool `json:"worse,omitempty"`
	Gains
	Counts
}

// Gains are in dB. The raw ones are of the output as it is, and the others leave impulses out.
// The second half starts within 16 rows, or 1/32 of the length, of the middle.
type Gains struct {
	Overall       *float64 `json:"gain_db,omitempty"`
	SecondHalf    *float64 `json:"second_half_gain_db,omitempty"`
	RawOverall    *float64 `json:"raw_gain_db,omitempty"`
	RawSecondHalf *float64 `json:"raw_second_half_gain_db,omitempty"`
}

// Counts are numbers of samples, or of a filter's restarts.
type Counts struct {
	Samples  int `json:"samples"` // with the missing ones, without padding
	Missing  int `json:"missing"`
	Impulses int `json:"impulses"` // set aside from the gains
	Replaced int `json:"replaced"`
	Filled   int `json:"filled"`
	Restarts
}

// Restarts counts what a channel's filter did, which the samples do not show.
type Restarts struct {
	Resets         int `json:"resets"`
	Recalibrations int `json:"recalibrations"`
}

// ReplacedPercent returns the share of the samples that Clean replaced.
func (c Counts) ReplacedPercent() float64 {
	return 100 * float64(c.Replaced) / float64(max(c.Samples, 1))
}

func (c *Counts) add(d Counts) {
	c.Samples += d.Samples
	c.Missing += d.Missing
	c.Impulses += d.Impulses
	c.Replaced += d.Replaced
	c.Filled += d.Filled
	c.Resets += d.Resets
	c.Recalibrations += d.Recalibrations
}

// Summary returns the score of the rows so far. restarts has one element a channel, or is nil.
func (s *Scorer) Summary(restarts []Restarts) Summary {
	sum := Summary{Job: s.config.Job, Baseline: s.config.baseline(), Rows: s.tiles[0].rows, Channels: make([]Channel, len(s.config.Names))}
	s.inParallel(func(t *tile) {
		buffer := make([]span, maxSpans)
		for c := range t.channels {
			sum.Channels[t.first+c] = t.score(c, buffer)
		}
	})
	for c := range sum.Channels {
		if restarts != nil && !sum.Channels[c].Status.isPassed() {
			sum.Channels[c].Restarts = restarts[c]
		}
	}
	return sum.withTotals()
}

// Join returns one summary of the channels of several, which are of one job.
func Join(parts []Summary) Summary {
	sum := Summary{Job: parts[0].Job, Baseline: parts[0].Baseline}
	for _, part := range parts {
		sum.Rows, sum.Channels = max(sum.Rows, part.Rows), append(sum.Channels, part.Channels...)
	}
	for c := range sum.Channels {
		sum.Channels[c].Index = c
	}
	return sum.withTotals()
}

// withTotals fills in what follows from the channels.
func (s Summary) withTotals() Summary {
	for c := range s.Channels {
		s.Total.add(s.Channels[c].Counts)
	}
	s.Median = Gains{
		Overall:       s.median(func(g Gains) *float64 { return g.Overall }),
		SecondHalf:    s.median(func(g Gains) *float64 { return g.SecondHalf }),
		RawOverall:    s.median(func(g Gains) *float64 { return g.RawOverall }),
		RawSecondHalf: s.median(func(g Gains) *float64 { return g.RawSecondHalf }),
	}
	s.HeadlineGain = s.Median.RawSecondHalf
	return s
}

func (t *tile) score(c int, buffer []span) Channel {
	ch, e, job := &t.channels[c], &t.exceptions[c], t.config.Job
	spans, width := t.spans(c, buffer)
	rows := t.config.RowsOf(c, t.rows)
	middle := (rows + width) / (2 * width)
	all, late := mergeAll(spans[:middle]), mergeAll(spans[middle:])
	all.add(&late)

	score := Channel{Index: t.first + c, Name: t.config.Names[c], Status: OK, Counts: Counts{
		Samples: rows, Missing: ch.missing + e.missing, Impulses: ch.impulses, Replaced: all.replaced, Filled: ch.filled + e.filled,
	}}
	var window span
	t.openWindow(c, &window)
	if !window.rescaled() {
		score.Impulses += e.impulses
	}
	switch {
	case ch.passed != "":
		score.Status = ch.passed
	case !ch.started:
		score.Status = Empty
	case rows < minSamples:
		score.Status = Short
	case rows-score.Missing < minSamples:
		score.Status = Sparse
	case !ch.varied:
		score.Status = Flat
	case job == bank.Clean:
	case late.raw().n == 0 && all.raw().n < minSamples && score.Missing > 0:
		score.Status = Sparse
	case late.raw().n == 0 && all.raw().n < minSamples:
		score.Status = Short
	case gain(late.raw(), job) == nil:
		score.Status = Stopped
	default:
		score.Gains = Gains{gain(all.trimmed(), job), gain(late.trimmed(), job), gain(all.raw(), job), gain(late.raw(), job)}
	}
	if score.Status == OK || score.Status == Stopped {
		score.Worse = isWorse(job, all.raw(), late.raw())
	}
	return score
}

// gain is nil if the baseline made no error to improve on.
func gain(t tally, job bank.Job) *float64 {
	before, after := t.powers(job)
	if t.n == 0 || before == 0 {
		return nil
	}
	return new(min(10*math.Log10(before/after), maxGainDB))
}

func (s Summary) median(of func(Gains) *float64) *float64 {
	var values []float64
	for _, c := range s.Channels {
		if v := of(c.Gains); v != nil {
			values = append(values, *v)
		}
	}
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return new((values[(len(values)-1)/2] + values[len(values)/2]) / 2)
}

func (s Status) isPassed() bool { return s == Trigger || s == Auxiliary }

// WorstFirst returns the channels that have no score, then the others by rising raw gain over the second half
// or, for Clean, by falling share of samples replaced, and then those that were passed through.
func (s Summary) WorstFirst() []Channel {
	merit := func(c Channel) float64 {
		switch {
		case c.Status.isPassed():
			return math.Inf(1)
		case c.Status != OK:
			return math.Inf(-1)
		case s.Job == bank.Clean:
			return -c.ReplacedPercent()
		}
		return *c.RawSecondHalf
	}
	// Channels are too large to move about while sorting.
	type entry struct {
		merit float64
		index int
	}
	order := make([]entry, len(s.Channels))
	for i, c := range s.Channels {
		order[i] = entry{merit(c), i}
	}
	slices.SortFunc(order, func(a, b entry) int { return cmp.Or(cmp.Compare(a.merit, b.merit), a.index-b.index) })
	ranked := make([]Channel, len(order))
	for rank, e := range order {
		ranked[rank] = s.Channels[e.index]
	}
	return ranked
}
