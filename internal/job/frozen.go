package job

import (
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

const (
	// otherUnit is the ratio of sizes that suggests another unit. Units go in thousands, and this leaves a factor of ten
	// for a signal that is itself larger or smaller.
	otherUnit = 100
	// leastSized is the fewest samples that show a channel's size.
	leastSized = 8
)

// sizeCount compares a channel's samples with the size of those that a model learned from. Zeros are the same in any unit.
type sizeCount struct {
	// learned is 0 if there is nothing to compare.
	learned              float64
	all, larger, smaller int
}

func (c *sizeCount) add(v float64) {
	ratio := math.Abs(v) / c.learned
	if !(ratio > 0) || math.IsInf(ratio, 0) {
		return
	}
	c.all++
	if ratio > otherUnit {
		c.larger++
	} else if ratio < 1.0/otherUnit {
		c.smaller++
	}
}

// verdict is empty, "larger" or "smaller". A signal may pause for most of the time, and impulses may be of any size.
func (c *sizeCount) verdict() string {
	switch {
	case c.all < leastSized:
	case 2*c.larger > c.all:
		return "larger"
	case 100*c.smaller >= 99*c.all:
		return "smaller"
	}
	return ""
}

// checkSizes refuses a frozen model a channel that seems to be in another unit, unless both state theirs.
// It looks at the first input that has enough samples.
func (m *channelModel) checkSizes() error {
	s, in := m.runner.spec, m.runner.input
	if !s.Freeze || s.SameUnits || m.sized {
		return nil
	}
	units, err := m.Units()
	if err != nil {
		return err
	}
	channels, counts := in.Info().Channels, make([]sizeCount, in.width())
	for column, c := range channels {
		o, u := m.config.Origins[column], units[column]
		calibrated := u.Scale > 0 && u != bank.Units{Scale: 1}
		if calibrated && (o.Unit == "" || c.Unit == "") && c.Classes == nil && !in.passes(column) {
			counts[column].learned = math.Abs(o.Offset+u.Centre) + u.Scale
		}
	}
	in.Preview(func(b *recording.Block) {
		for i := range b.Data {
			counts[i%b.Channels].add(b.Value(i/b.Channels, i%b.Channels))
		}
	})
	for column, c := range counts {
		if verdict := c.verdict(); verdict != "" {
			return s.checkpoint().Refusal(message.Errorf("it learned %s at a size of about %.2g, and the input's is over %d times %s, as in another unit; "+
				"convert it, or give --same-units if it is right", phrase.Quote(channels[column].Name), c.learned, otherUnit, verdict))
		}
	}
	m.sized = slices.ContainsFunc(counts, func(c sizeCount) bool { return c.all >= leastSized })
	return nil
}
